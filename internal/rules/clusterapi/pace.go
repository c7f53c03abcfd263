package clusterapi

import (
	"cmp"
	"strconv"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

// The strategies. Under OnDelete a Machine is replaced only when something deletes it.
const (
	RollingUpdate = "RollingUpdate"
	OnDelete      = "OnDelete"
)

// Pace is a rollout's strategy in whole numbers.
type Pace struct {
	Surge, Unavailable int
	OnDelete           bool
}

// Bounds returns maxSurge and maxUnavailable, with the webhooks' defaults.
func Bounds(strategy *state.Strategy) (surge, unavailable *intstr.IntOrString) {
	rolling := cmp.Or(cmp.Or(strategy, &state.Strategy{}).RollingUpdate, &state.RollingUpdate{})
	return cmp.Or(rolling.MaxSurge, new(intstr.FromInt32(1))), cmp.Or(rolling.MaxUnavailable, new(intstr.FromInt32(0)))
}

// DeploymentPace scales percentages, up for the surge and down for the unavailable. The webhook refuses any that do not parse.
func DeploymentPace(strategy *state.Strategy, replicas int) Pace {
	if strategy != nil && strategy.Type == OnDelete {
		return Pace{OnDelete: true}
	}
	maxSurge, maxUnavailable := Bounds(strategy)
	surge, _ := intstr.GetScaledValueFromIntOrPercent(maxSurge, replicas, true)
	unavailable, _ := intstr.GetScaledValueFromIntOrPercent(maxUnavailable, replicas, false)
	if surge <= 0 {
		return Pace{Unavailable: max(unavailable, 1)}
	}
	return Pace{Surge: surge, Unavailable: max(unavailable, 0)}
}

// ControlPlanePace is always one machine at a time. The new one comes first unless maxSurge is 0.
func ControlPlanePace(strategy *state.Strategy) Pace {
	if surge, _ := Bounds(strategy); surge.IntValue() == 0 {
		return Pace{Unavailable: 1}
	}
	return Pace{Surge: 1}
}

// Waves estimates the rounds that it takes to replace some machines.
func (p Pace) Waves(outdated int) int {
	atOnce := max(p.Surge+p.Unavailable, 1)
	return (outdated + atOnce - 1) / atOnce
}

// Peak is the most machines that exist at one time.
func (p Pace) Peak(today, replicas, outdated int) int {
	return max(today, replicas+min(p.Surge, outdated))
}

// DefaultReplicas is what the webhook gives a group that names no replicas:
// today's count within the autoscaler's bounds, and 1 without them. A control plane has no bounds.
func DefaultReplicas(group *state.Object, today *int) int {
	least, errLeast := strconv.Atoi(group.Metadata.Annotations[state.AnnotationMinSize])
	most, errMost := strconv.Atoi(group.Metadata.Annotations[state.AnnotationMaxSize])
	if errLeast != nil || errMost != nil || group.Kind == state.KindKubeadmControlPlane {
		return 1
	}
	return max(min(*cmp.Or(today, &least), most), least)
}
