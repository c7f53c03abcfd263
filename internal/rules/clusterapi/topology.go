package clusterapi

import (
	"cmp"
	"slices"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

// Owned reports whether a Cluster's topology owns the object.
func Owned(o *state.Object) bool {
	_, owned := o.Metadata.Labels[state.LabelTopology]
	return owned
}

// Entry returns the topology's entry for a group that it owns, and the entry's field. It is false if there is none.
func Entry(topology *state.Topology, owner *state.Object) (entry state.TopologyGroup, field string, found bool) {
	list, name := topology.Workers.MachineDeployments, owner.Metadata.Labels[state.LabelTopologyDeployment]
	switch owner.Kind {
	case state.KindMachineDeployment:
		field = "spec.topology.workers.machineDeployments[" + name + "]"
	case state.KindMachinePool:
		list, name = topology.Workers.MachinePools, owner.Metadata.Labels[state.LabelTopologyPool]
		field = "spec.topology.workers.machinePools[" + name + "]"
	default:
		return topology.ControlPlane, "spec.topology.controlPlane", true
	}
	at := slices.IndexFunc(list, func(g state.TopologyGroup) bool { return g.Name == name })
	if at < 0 {
		return entry, field, false
	}
	return list[at], field, true
}

// Deferred reports whether an annotation keeps the topology's version from a MachineDeployment or MachinePool.
func Deferred(topology *state.Topology, name string) bool {
	for _, list := range [][]state.TopologyGroup{topology.Workers.MachineDeployments, topology.Workers.MachinePools} {
		held := false
		for _, entry := range list {
			// A hold stops its own entry and all that come after it.
			_, holds := entry.Metadata.Annotations[state.AnnotationHoldUpgradeSequence]
			_, defers := entry.Metadata.Annotations[state.AnnotationDeferUpgrade]
			if held = held || holds; entry.Name == name && (held || defers) {
				return true
			}
		}
	}
	return false
}

// Follow returns a copy of a group's object with what its topology's entry passes on to it.
func Follow(document state.Document, version string, entry state.TopologyGroup) state.Document {
	document = state.Copy(document)
	switch g := document.(type) {
	case *state.ControlPlane:
		g.Spec.Version, g.Spec.Replicas = version, cmp.Or(entry.Replicas, g.Spec.Replicas)
		g.Spec.Rollout.After = cmp.Or(entry.Rollout.After, g.Spec.Rollout.After)
	case *state.MachineDeployment:
		machine := &g.Spec.Template.Spec
		machine.Version, machine.FailureDomain = version, cmp.Or(entry.FailureDomain, machine.FailureDomain)
		g.Spec.Replicas, g.Spec.Rollout.After = cmp.Or(entry.Replicas, g.Spec.Replicas), cmp.Or(entry.Rollout.After, g.Spec.Rollout.After)
		g.Spec.Rollout.Strategy = cmp.Or(entry.Rollout.Strategy, entry.Strategy, g.Spec.Rollout.Strategy)
	case *state.MachinePool:
		g.Spec.Template.Spec.Version, g.Spec.Replicas = version, cmp.Or(entry.Replicas, g.Spec.Replicas)
	}
	return document
}
