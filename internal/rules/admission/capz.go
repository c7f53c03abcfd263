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
	// Only its digest is kept, so each allowed value is tried.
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
	if release.Before(r.PoolVersion, "v1.26.0") && pool.Spec.OrchestrationMode == "Flexible" {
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
		r.managedControlPlane(old, next)
	} else if r.hasOld() {
		r.subnets(old)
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
