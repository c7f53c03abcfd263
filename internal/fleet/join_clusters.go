package fleet

import (
	"cmp"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

func (j *joiner) joinClusters() {
	for _, object := range sortedObjects(j.k.Clusters) {
		ref := object.Spec.InfrastructureRef
		// The manifest of a topology has no reference yet, and may well be Azure's.
		if !strings.HasPrefix(ref.Kind, "Azure") && (ref.Kind != "" || object.Spec.Topology.Version == "") {
			continue
		}
		c := j.cluster(j.Namespace(&object.Object), object.Metadata.Name)
		for _, ref := range []state.Ref{ref, object.Spec.ControlPlaneRef} {
			j.referredBy[reference{ref.Kind, name{c.Namespace, ref.Name}}] = c
		}
	}
	identities := index(j, j.k.Identities)
	for _, infra := range sortedObjects(j.k.AzureClusters) {
		key := j.nameOf(&infra.Object)
		c := j.referredBy[reference{infra.Kind, key}]
		if c == nil {
			if c = j.cluster(key.namespace, cmp.Or(clusterNameOf(&infra.Object), key.name)); c.Infra != nil {
				continue
			}
		}
		spec := infra.Spec
		c.Infra, c.Location = infra, spec.Location
		c.Account = state.Account{Cloud: spec.AzureEnvironment, Subscription: spec.SubscriptionID}
		if identity := identities[name{cmp.Or(spec.IdentityRef.Namespace, key.namespace), spec.IdentityRef.Name}]; identity != nil {
			c.Identity, c.Account.Tenant = identity, identity.Spec.TenantID
		}
		c.ResourceGroup = cmp.Or(spec.ResourceGroup, key.name)
		if infra.Kind == state.KindManagedControlPlane {
			c.ResourceGroup = cmp.Or(spec.NodeResourceGroupName, "MC_"+spec.ResourceGroupName+"_"+key.name+"_"+spec.Location)
		}
		c.Operations = j.operations(&infra.Object, &infra.Status)
	}
}

// noteContexts gives each cluster the context that the user named for it. A bare name that two clusters share names neither.
func (j *joiner) noteContexts() {
	sharing := map[string]int{}
	for _, c := range j.clusters {
		sharing[c.Name]++
	}
	for _, c := range j.clusters {
		c.NameShared, c.WorkloadContext = sharing[c.Name] > 1, j.State.WorkloadContexts[c.Key()]
		if !c.NameShared {
			c.WorkloadContext = cmp.Or(c.WorkloadContext, j.State.WorkloadContexts[c.Name])
		}
	}
}
