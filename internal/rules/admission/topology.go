package admission

import (
	"cmp"
	"slices"

	"github.com/capz-doctor/capz-doctor/internal/rules/clusterapi"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/text"
)

const topologyVersion = "spec.topology.version"

func (r *review) cluster(next *state.Cluster) {
	topology := &next.Spec.Topology
	r.version(topologyVersion, topology.Version)
	r.workers("machineDeployments", topology.Workers.MachineDeployments)
	r.workers("machinePools", topology.Workers.MachinePools)
	old, ok := r.Old.(*state.Cluster)
	if !ok {
		return
	}
	from, to := old.Spec.Topology.Version, topology.Version
	switch {
	case from != "" && to == "":
		r.refuse("spec.topology", "cannot be removed, nor lack its version", "Put it back.")
	case from == "" && to != "" && !next.Annotated(state.AnnotationSkipClassNameCheck):
		r.refuse("spec.topology", "cannot be put on a Cluster that exists", "Make a new Cluster from the class.")
	case from == "" || clusterapi.SameVersion(from, to) || next.Annotated(state.AnnotationSkipVersionCheck):
	case r.noDowngrade(topologyVersion, from, to):
	case len(r.Upgrading) > 0 && r.Core.Has(clusterapi.GuardsRunningUpgrade):
		r.refuse(topologyVersion, "cannot change while "+from+" has yet to reach "+text.List(r.Upgrading, 3), "Let that upgrade finish first.")
	case !r.chainsUpgrades():
		r.oneMinorAtATime(topologyVersion, from, to)
	}
}

// chainsUpgrades reports whether the class takes a Cluster through several minors by itself.
func (r *review) chainsUpgrades() bool {
	return r.Class != nil && (r.Class.Digests.Has("spec.kubernetesVersions") || r.Class.Digests.Has("spec.upgrade.external"))
}

func (r *review) workers(list string, entries []state.TopologyGroup) {
	seen := map[string]bool{}
	for _, entry := range entries {
		field := "spec.topology.workers." + list + "[" + entry.Name + "]"
		if seen[entry.Name] {
			r.refuse(field, "is listed twice", "Give each entry a name of its own.")
		}
		seen[entry.Name] = true
		r.strategy(field+r.byAPI(".strategy", ".rollout.strategy"), cmp.Or(entry.Rollout.Strategy, entry.Strategy))
		if r.Class == nil {
			continue
		}
		classes := r.Class.Spec.Workers.MachineDeployments
		if list == "machinePools" {
			classes = r.Class.Spec.Workers.MachinePools
		}
		if !slices.ContainsFunc(classes, func(c state.WorkerClass) bool { return c.Class == entry.Class }) {
			r.refuse(field+".class", "is not a class of ClusterClass "+r.Class.Metadata.Name, "Name one of its classes, or add this one to it.")
		}
	}
}
