package kube

import (
	"context"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

// ReadBudgets adds each workload cluster's PodDisruptionBudgets, and the Pods
// that they cover, to st, with one Read each.
func (r *Reader) ReadBudgets(ctx context.Context, st *state.State, workloads []Workload) {
	r.readWorkloads(ctx, st, workloads, state.ReadBudgets, func(c *client) result { return c.listBudgets(ctx) })
}

// listBudgets lists Pods only in the namespaces that have a budget.
func (c *client) listBudgets(ctx context.Context) result {
	objects, failed := c.list(ctx, listing{Kind: budgets, version: "v1"})
	if failed != nil {
		return listResult(budgets, objects, failed)
	}
	selectors := map[string][]labels.Selector{}
	for _, budget := range objects.Budgets {
		// Kubernetes, too, lets a selector that does not parse match nothing.
		if selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector); err == nil && isDNSLabel(budget.Metadata.Namespace) {
			selectors[budget.Metadata.Namespace] = append(selectors[budget.Metadata.Namespace], selector)
		}
	}
	for _, namespace := range slices.Sorted(maps.Keys(selectors)) {
		found, failed := c.list(ctx, listing{Kind: pods, version: "v1", namespace: namespace})
		if failed != nil {
			return listResult(pods, state.Kubernetes{}, failed)
		}
		for _, pod := range found.Pods {
			if slices.ContainsFunc(selectors[namespace], func(s labels.Selector) bool { return s.Matches(labels.Set(pod.Metadata.Labels)) }) {
				objects.Pods = append(objects.Pods, pod)
			}
		}
	}
	return listResult(budgets, objects, nil)
}
