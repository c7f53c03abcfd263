package admission

import (
	"cmp"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/capz-doctor/capz-doctor/internal/rules/clusterapi"
	"github.com/capz-doctor/capz-doctor/internal/state"
)

// machines checks the machine template of a MachineDeployment or a MachinePool.
func (r *review) machines(clusterName string, machine state.MachineSpec) {
	r.version("spec.template.spec.version", machine.Version)
	strict := r.Core.Has(clusterapi.StoresV1Beta2)
	if strict && clusterName != "" && machine.ClusterName != "" && clusterName != machine.ClusterName && len(r.refusals) == 0 {
		r.refuse("spec.clusterName", "differs from spec.template.spec.clusterName", "Give both the Cluster's name.")
	}
	bootstraps := func(o *state.Object) bool {
		return o.Digests.Has("spec.template.spec.bootstrap.configRef") || o.Digests.Has("spec.template.spec.bootstrap.dataSecretName")
	}
	if (strict || r.next.Kind == state.KindMachinePool) && r.old != nil && bootstraps(r.old) && !bootstraps(r.next) {
		r.refuse("spec.template.spec.bootstrap", "has neither configRef nor dataSecretName", "Put one of them back.")
	}
}

func (r *review) deployment(md *state.MachineDeployment) {
	spec := &md.Spec
	r.machines(spec.ClusterName, spec.Template.Spec)
	if len(validation.IsValidLabelValue(md.Metadata.Name)) > 0 {
		r.refuse("metadata.name", "cannot be the value of a label", "Use a name of at most 63 characters.")
	}
	// The webhook gives the cluster's label to the selector and to the template.
	selector, template := spec.Selector.DeepCopy(), labels.Set{}
	delete(selector.MatchLabels, state.LabelCluster)
	maps.Copy(template, spec.Template.Metadata.Labels)
	template[state.LabelCluster] = spec.ClusterName
	if parsed, err := metav1.LabelSelectorAsSelector(selector); err != nil {
		r.refuse("spec.selector", "is not a valid selector", "Correct it: %v.", err)
	} else if !parsed.Matches(template) {
		r.refuse("spec.template.metadata.labels", "do not match spec.selector", "Give the template every label that the selector asks for.")
	}
	r.strategy(r.byAPI("spec.strategy", "spec.rollout.strategy"), md.Rollout().Strategy)
}

// strategy checks that of a MachineDeployment, or of its entry in a topology.
func (r *review) strategy(field string, strategy *state.Strategy) {
	if strategy == nil {
		return
	}
	if !slices.Contains([]string{"", "RollingUpdate", clusterapi.OnDelete}, strategy.Type) {
		r.refuse(field+".type", "is not a strategy", "Write RollingUpdate or OnDelete.")
	}
	surge, unavailable := clusterapi.Bounds(strategy)
	for i, bound := range []*intstr.IntOrString{surge, unavailable} {
		if _, err := intstr.GetScaledValueFromIntOrPercent(bound, 1, true); err != nil {
			r.refuse(field+".rollingUpdate."+[]string{"maxSurge", "maxUnavailable"}[i], "is neither a number nor a percentage", "Write it as 1 or as 25%%.")
		}
	}
	// Under OnDelete a maxUnavailable that is left out gets no default.
	zero := intstr.FromInt32(0)
	if r.Core.Has(clusterapi.StoresV1Beta2) && *surge == zero && *unavailable == zero && (strategy.Type != clusterapi.OnDelete || strategy.RollingUpdate.MaxUnavailable != nil) {
		r.refuse(field+".rollingUpdate", "has maxSurge and maxUnavailable both 0", "Raise one of them to 1.")
	}
}

func (r *review) controlPlane(plane *state.ControlPlane) {
	if plane.Kind != state.KindKubeadmControlPlane {
		return
	}
	r.version("spec.version", plane.Spec.Version)
	// v1beta2 has no namespace in a reference, and conversion drops it.
	if own, named := plane.Metadata.Namespace, plane.InfrastructureRef().Namespace; !r.Core.Has(clusterapi.StoresV1Beta2) && own != "" && named != "" && own != named {
		r.refuse("spec.machineTemplate.infrastructureRef.namespace", "is not the control plane's own", "Leave it out.")
	}
	replicas, rollout := *cmp.Or(plane.Spec.Replicas, new(1)), plane.Rollout()
	switch {
	case replicas <= 0:
		r.refuse("spec.replicas", "is not above 0", "Keep at least one machine, or delete the Cluster.")
	case replicas%2 == 0 && !plane.ExternalEtcd() && plane.Digests != nil:
		r.refuse("spec.replicas", "is even, and etcd runs on these machines", "Use %d or %d.", replicas-1, replicas+1)
	}
	strategy := r.byAPI("spec.rolloutStrategy", "spec.rollout.strategy")
	switch surge, _ := clusterapi.Bounds(rollout.Strategy); {
	case rollout.Strategy != nil && cmp.Or(rollout.Strategy.Type, "RollingUpdate") != "RollingUpdate":
		r.refuse(strategy+".type", "is not RollingUpdate", "Leave it out: a control plane has no other strategy.")
	case surge.IntValue() == 0 && replicas < 3:
		r.refuse(strategy+".rollingUpdate", "has maxSurge 0 with fewer than 3 replicas", "Use maxSurge 1.")
	case surge.IntValue() != 0 && surge.IntValue() != 1:
		r.refuse(strategy+".rollingUpdate.maxSurge", "is neither 0 nor 1", "Use 1: a control plane rolls one machine at a time.")
	}
	if days := rollout.Before.CertificatesExpiryDays; days != 0 && days < 7 {
		r.refuse(r.byAPI("spec.rolloutBefore", "spec.rollout.before")+".certificatesExpiryDays", "is below 7", "Use 7 or more.")
	}
	r.kubeadm(clusterapi.KubeadmField)
	r.controlPlaneKubeadm()
	if old, ok := r.Old.(*state.ControlPlane); ok {
		r.oneMinorAtATime("spec.version", old.Spec.Version, plane.Spec.Version)
		if r.hasOld() {
			r.controlPlaneUpdate(old, plane)
		}
	}
}
