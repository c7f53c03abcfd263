package clusterapi

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/text"
)

// Evicts reports whether a drain has to get a pod past its disruption budgets.
func Evicts(pod *state.Pod) bool {
	leftAlone := pod.Owner("DaemonSet") != "" || pod.Annotated(state.AnnotationMirrorPod) ||
		slices.Contains([]string{"skip", "wait-completed"}, pod.Metadata.Labels["cluster.x-k8s.io/drain"])
	// Kubernetes asks no budget about a pod that is not running.
	return !leftAlone && !pod.Deleting() && !finished(pod) && pod.Status.Phase != "Pending"
}

func finished(pod *state.Pod) bool {
	return pod.Status.Phase == "Succeeded" || pod.Status.Phase == "Failed"
}

// Guards reports whether a budget that allows no disruption keeps a pod that it covers.
func Guards(budget *state.DisruptionBudget, pod *state.Pod) bool {
	return pod.Ready() || budget.Spec.UnhealthyPodEvictionPolicy != "AlwaysAllow"
}

// NeverAllows says why a budget allows no eviction even with all its pods healthy, or returns "".
// A budget that is at zero only because a pod is down allows one again when the pod is back.
func NeverAllows(budget *state.DisruptionBudget, covered []*state.Pod) string {
	expected := len(slices.DeleteFunc(slices.Clone(covered), func(pod *state.Pod) bool { return pod.Deleting() || finished(pod) }))
	if budget.Status != nil && budget.Status.ExpectedPods > 0 {
		expected = budget.Status.ExpectedPods
	}
	// Kubernetes rounds both percentages up.
	if bound := budget.Spec.MaxUnavailable; bound != nil {
		if n, err := intstr.GetScaledValueFromIntOrPercent(bound, expected, true); err == nil && n <= 0 {
			return "has maxUnavailable " + bound.String()
		}
	}
	if bound := budget.Spec.MinAvailable; bound != nil {
		if n, err := intstr.GetScaledValueFromIntOrPercent(bound, expected, true); err == nil && n >= expected {
			return fmt.Sprintf("has minAvailable %s, and covers %s", bound, text.Count(expected, "pod"))
		}
	}
	return ""
}
