package admission

import (
	"slices"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

// managedControlPlane refuses an older version, and the removal of features that AKS must be told to turn off.
func (r *review) managedControlPlane(old, next *state.AzureCluster) {
	if next.Spec.Version != old.Spec.Version && !r.noDowngrade("spec.version", old.Spec.Version, next.Spec.Version) {
		r.noDowngrade("spec.version", old.Status.AutoUpgradeVersion, next.Spec.Version)
	}
	was, is := r.old.Digests.Under("spec"), r.next.Digests.Under("spec")
	for _, field := range []string{"aadProfile", "securityProfile.azureKeyVaultKms", "securityProfile.workloadIdentity", "securityProfile.imageCleaner", "securityProfile.defender"} {
		if was.Has(field) && !is.Has(field) {
			r.refuse("spec."+field, "cannot be removed", "Keep it. Where it has an enabled field, set that to false.")
		}
	}
	for _, field := range []string{"aadProfile.managed", "oidcIssuerProfile.enabled"} {
		if was[field] == state.True && is[field] == state.False {
			r.refuse("spec."+field, "cannot be turned off", newCluster)
		}
	}
	for _, addon := range was.Items("addonProfiles") {
		if !slices.ContainsFunc(is.Items("addonProfiles"), func(kept state.Digests) bool { return kept["name"] == addon["name"] }) {
			r.refuse("spec.addonProfiles", "cannot lose an add-on", "Keep the add-on, and set its enabled to false.")
		}
	}
	if mode := "networkPluginMode"; is.Is(mode, "overlay") && !was.Is(mode, "overlay") && was.Has("networkPolicy") {
		r.refuse("spec."+mode, "cannot become overlay in a cluster with a network policy", newCluster)
	}
}

func (r *review) managedPool(next *state.AzureManagedMachinePool) {
	if old, ok := r.Old.(*state.AzureManagedMachinePool); ok && r.LastSystemPool && old.Spec.Mode == "System" && next.Spec.Mode != "System" {
		r.refuse("spec.mode", "leaves the cluster with no System pool", "Make another pool a System pool first.")
	}
	for _, label := range r.next.Digests.Under("spec.nodeLabels").Paths() {
		if strings.HasPrefix(label, "kubernetes.azure.com") {
			r.refuse("spec.nodeLabels", "has a label with AKS's own prefix, kubernetes.azure.com", "Use another prefix.")
		}
	}
}
