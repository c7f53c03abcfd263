package admission

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/state"
)

// freezesBootstrapExtension is the first CAPZ release that refuses an edit of a pool's disableVMBootstrapExtension.
const freezesBootstrapExtension = "v1.25.0"

func (r *review) scaleSet(pool *state.AzureMachinePool) {
	spec := r.next.Digests.Under("spec")
	isZero := func(bound *intstr.IntOrString) bool { return bound != nil && *bound == intstr.FromInt32(0) }
	// The CRD makes maxUnavailable 0 where it is left out.
	if s := pool.Spec.Strategy; s != nil && s.RollingUpdate != nil && isZero(s.RollingUpdate.MaxSurge) &&
		(s.RollingUpdate.MaxUnavailable == nil || isZero(s.RollingUpdate.MaxUnavailable)) {
		r.refuse("spec.strategy.rollingUpdate", "has maxSurge and maxUnavailable both 0", "Raise one of them to 1.")
	}
	r.networkInterfaces("spec.template")
	const timeout = "template.terminateNotificationTimeout"
	allowed := !spec.Has(timeout)
	for minutes := 5; minutes <= 15; minutes++ {
		allowed = allowed || spec.Is(timeout, strconv.Itoa(minutes))
	}
	if !allowed {
		r.refuse("spec."+timeout, "is not from 5 to 15", "Give it in minutes, from 5 to 15.")
	}
	if len(pool.Spec.UserAssignedIdentities) > 0 && pool.Spec.Identity != "UserAssigned" {
		r.refuse("spec.identity", "is not UserAssigned, although userAssignedIdentities is set", "Set it to UserAssigned.")
	}
	if a, _, ok := step(r.PoolVersion, r.PoolVersion); ok && a.Major == 1 && a.Minor < 26 && pool.Spec.OrchestrationMode == "Flexible" {
		r.refuse("spec.orchestrationMode", "is Flexible, which needs Kubernetes 1.26", "Upgrade the pool first, or keep it Uniform.")
	}
	if order, known := release.Compare(r.CAPZ, freezesBootstrapExtension); known && order >= 0 && r.hasOld() {
		const extension = "spec.template.disableVMBootstrapExtension"
		if was, is := r.old.Digests[extension], r.next.Digests[extension]; !was.IsEmpty() && !is.IsEmpty() && was != is {
			r.refuse(extension, immutableWhy, newPool)
		}
	}
}

func (r *review) networkInterfaces(field string) {
	if vm := r.next.Digests.Under(field); vm.Has("networkInterfaces[0]") && !vm["subnetName"].IsEmpty() {
		r.refuse(field+".networkInterfaces", "is set together with subnetName", "Name the subnet inside networkInterfaces.")
	}
}

func (r *review) azureCluster(next *state.AzureCluster) {
	old, ok := r.Old.(*state.AzureCluster)
	if !ok {
		return
	}
	if next.Kind == state.KindManagedControlPlane {
		if next.Spec.Version != old.Spec.Version && !r.noDowngrade("spec.version", old.Spec.Version, next.Spec.Version) {
			r.noDowngrade("spec.version", old.Status.AutoUpgradeVersion, next.Spec.Version)
		}
		if r.hasOld() {
			r.managedControlPlane()
		}
		return
	}
	if r.hasOld() {
		r.subnets(old)
	}
}

// managedControlPlane refuses to undo what AKS cannot turn off, or not that way.
func (r *review) managedControlPlane() {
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

// subnets pairs the subnets by name, as the webhook does.
func (r *review) subnets(old *state.AzureCluster) {
	subnet := func(i int) string { return fmt.Sprintf("spec.networkSpec.subnets[%d]", i) }
	frozen := []string{"routeTable.name", "natGateway.name", "securityGroup.name"}
	if r.old.Digests.Is("spec.networkSpec.vnet.tags.sigs.k8s.io_cluster-api-provider-azure_cluster_"+old.Metadata.Name, "owned") {
		frozen = append(frozen, "cidrBlocks")
	}
	for i := 0; r.next.Digests.Has(subnet(i)); i++ {
		is := r.next.Digests.Under(subnet(i))
		at := slices.IndexFunc(old.Spec.NetworkSpec.Subnets, func(s state.Subnet) bool { return s.Name != "" && is.Is("name", s.Name) })
		for _, path := range overwritten(r.old.Digests.Under(subnet(at)).Only(frozen...), is) {
			field, _, _ := strings.Cut(path, "[")
			r.refuse(subnet(i)+"."+field, immutableWhy, "Keep today's value, and add another subnet.")
		}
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
