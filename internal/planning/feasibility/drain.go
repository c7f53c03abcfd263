package feasibility

import (
	"cmp"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/rules/clusterapi"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// place is a node or a namespace of a workload cluster. The cluster is empty for what came from files.
type place struct{ cluster, name string }

type budget struct {
	*state.DisruptionBudget
	selector labels.Selector
}

func (b budget) name() string { return b.Metadata.Namespace + "/" + b.Metadata.Name }

// workloads indexes the pods and budgets of every workload cluster.
type workloads struct {
	onNode, inNamespace map[place][]*state.Pod
	budgets             map[place][]budget
	// budgetFiles holds the files that have budgets, and never remembers each budget's answer.
	budgetFiles map[string]bool
	never       map[*state.DisruptionBudget]string
}

func indexWorkloads(k *state.Kubernetes) *workloads {
	w := &workloads{
		onNode: map[place][]*state.Pod{}, inNamespace: map[place][]*state.Pod{}, budgets: map[place][]budget{},
		budgetFiles: map[string]bool{}, never: map[*state.DisruptionBudget]string{},
	}
	for _, pod := range k.Pods {
		node, namespace := place{pod.Cluster, pod.Spec.NodeName}, place{pod.Cluster, pod.Metadata.Namespace}
		w.onNode[node], w.inNamespace[namespace] = append(w.onNode[node], pod), append(w.inNamespace[namespace], pod)
	}
	for _, b := range k.Budgets {
		if b.Cluster == "" {
			w.budgetFiles[b.Source.File] = true
		}
		if selector, err := metav1.LabelSelectorAsSelector(b.Spec.Selector); err == nil {
			namespace := place{b.Cluster, cmp.Or(b.Metadata.Namespace, "default")}
			w.budgets[namespace] = append(w.budgets[namespace], budget{b, selector})
		}
	}
	return w
}

// covers keeps apart the clusters of several files: a pod that was saved with budgets goes by those alone.
func (w *workloads) covers(b budget, pod *state.Pod) bool {
	return (!w.budgetFiles[pod.Source.File] || pod.Source.File == b.Source.File) && b.selector.Matches(labels.Set(pod.Metadata.Labels))
}

// obstacles says, by a budget's name, why it will never let a pod be evicted.
func (w *workloads) obstacles(pod *state.Pod) map[string]string {
	namespace := place{pod.Cluster, pod.Metadata.Namespace}
	found, covering := map[string]string{}, map[string]bool{}
	for _, b := range w.budgets[namespace] {
		if !w.covers(b, pod) {
			continue
		}
		if _, asked := w.never[b.DisruptionBudget]; !asked {
			covered := slices.DeleteFunc(slices.Clone(w.inNamespace[namespace]), func(other *state.Pod) bool { return !w.covers(b, other) })
			w.never[b.DisruptionBudget] = clusterapi.NeverAllows(b.DisruptionBudget, covered)
		}
		if covering[b.name()] = true; w.never[b.DisruptionBudget] != "" && clusterapi.Guards(b.DisruptionBudget, pod) {
			found[b.name()] = w.never[b.DisruptionBudget]
		}
	}
	for name := range covering {
		if len(covering) > 1 && found[name] == "" {
			found[name] = "shares a pod with another budget, and Kubernetes evicts no pod that has two"
		}
	}
	return found
}

// checkDrains names each disruption budget that can never allow an eviction from a node that will be replaced.
func (c *checker) checkDrains(rolls []*Roll) {
	var w *workloads
	for _, roll := range rolls {
		if roll.Replaced == 0 || c.blocked(roll) {
			continue
		}
		if w == nil {
			w = indexWorkloads(&c.fleet.State.Kubernetes)
		}
		cluster, source := roll.Group.Cluster, ""
		switch {
		case c.ledger.Budgets(cluster):
			source = cluster.Key()
		case len(w.budgetFiles) == 0 || !w.hasPodsOf(cluster, roll):
			if c.fleet.Read(state.ReadBudgets, cluster.Key()).Outcome != state.Failed {
				c.ledger.Uncheck(drainsTopic, cluster.Name)
			}
			continue
		}
		if !slices.ContainsFunc(roll.Going, func(n Node) bool { return n.Name != "" }) {
			c.ledger.Uncheck(drainsTopic, cluster.Name)
		}
		c.checkDrain(roll, w, source)
	}
}

const drainsTopic = "whether PodDisruptionBudgets block the drains"

// hasPodsOf reports whether files hold pods of a cluster. Files do not say whose they are, so it goes by the nodes.
func (w *workloads) hasPodsOf(cluster *fleet.Cluster, roll *Roll) bool {
	has := func(node string) bool { return len(w.onNode[place{"", node}]) > 0 }
	return slices.ContainsFunc(roll.Going, func(n Node) bool { return has(n.Name) }) || slices.ContainsFunc(cluster.Groups, func(g *fleet.Group) bool {
		return slices.ContainsFunc(g.Instances, func(i *fleet.Instance) bool { return has(i.NodeName()) })
	})
}

func (c *checker) checkDrain(roll *Roll, w *workloads, source string) {
	whys, nodes, pods, timesOut := map[string]string{}, map[string][]string{}, map[string][]string{}, true
	for _, node := range roll.Going {
		for _, pod := range w.onNode[place{source, node.Name}] {
			if !clusterapi.Evicts(pod) {
				continue
			}
			for name, why := range w.obstacles(pod) {
				whys[name], nodes[name], pods[name] = why, append(nodes[name], node.Name), append(pods[name], pod.Metadata.Name)
				timesOut = timesOut && node.DrainTimeout
			}
		}
	}
	g := roll.Group
	for _, name := range slices.Sorted(maps.Keys(whys)) {
		blocked := slices.Compact(slices.Sorted(slices.Values(nodes[name])))
		d := c.Add(code.DrainWillBlock, report.Warning, "PodDisruptionBudget %s will block the drain of %s: it %s", name, text.Count(len(blocked), "node"), whys[name]).OnGroup(g).
			Saw("PodDisruptionBudget/"+name, "pods", text.List(slices.Sorted(slices.Values(pods[name])), 5), time.Time{}).
			Saw("PodDisruptionBudget/"+name, "nodes", text.List(blocked, 5), time.Time{}).
			Then(report.DoesNotHeal, "The roll stops at the first of these nodes, until the budget or its workload changes.").
			Look("See the budgets.", remedy.ListBudgets(c.fleet, g.Cluster)).
			Advise("Before the roll, give the workload another replica or relax the budget.")
		if timesOut {
			d.Then(report.Heals, "Each of these drains waits for its timeout. The node is then deleted with the pods still on it.")
		}
		d.Planned, d.Variant = roll.Planned, name
	}
}
