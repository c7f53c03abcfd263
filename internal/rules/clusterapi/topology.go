package clusterapi

import (
	"cmp"
	"slices"
	"strings"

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

// inPlace holds the fields of a class or a topology that reach machines without replacing them, in both API versions.
var inPlace = []string{
	"metadata", "deprecatedV1Beta1Metadata", "replicas", "minReadySeconds", "readinessGates", "availabilityGates", "taints",
	"machineHealthCheck", "healthCheck", "strategy", "rollout", "rolloutAfter", "deletion",
	"nodeDrainTimeout", "nodeVolumeDetachTimeout", "nodeDeletionTimeout",
	"naming", "namingStrategy", "infrastructureNamingStrategy",
}

// ChangesInPlace reports whether a field of a class, a topology or a group replaces no machine.
// It looks only up to a value, a schema or a patch, whose own fields may have any name.
func ChangesInPlace(path string) bool {
	for field := range strings.SplitSeq(path, ".") {
		field, _, _ = strings.Cut(field, "[")
		if field == "value" || field == "schema" || field == "patches" {
			return false
		}
		if slices.Contains(inPlace, field) {
			return true
		}
	}
	return false
}

var classRenames = strings.NewReplacer(".ref.", ".templateRef.", "].template.", "].",
	".generateExtension", ".generatePatchesExtension", ".validateExtension", ".validateTopologyExtension")

// ClassDifferences returns the fields in which two ClusterClasses may make different machines.
func ClassDifferences(old, next *state.Object) []string {
	normal := func(class *state.Object) state.Digests {
		d := state.Digests{}
		for path, digest := range class.Digests {
			// The replacer does not look twice at the dot that two names share.
			if path = classRenames.Replace(classRenames.Replace(path)); digest.IsZero() && !holdsValue(path) || ChangesInPlace(path) {
				continue
			}
			if !strings.HasSuffix(path, ".templateRef.namespace") && !strings.HasSuffix(path, ".templateRef.apiVersion") {
				d[path] = digest
			}
		}
		return d
	}
	return FieldNames("", normal(old).Differences(normal(next)))
}

// holdsValue reports whether a path lies in a user's own value, where false and 0 mean something.
func holdsValue(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "."), func(field string) bool {
		return state.Within(field, "value", "default")
	})
}

// TopologyDifferences returns the paths in which two topologies differ, but for those that Follow passes on
// and those that change in place. The class, which may be nil, gives the variables' defaults.
func TopologyDifferences(old, next *state.Cluster, class *state.ClusterClass) []string {
	normal := func(c *state.Cluster) state.Digests {
		return c.Digests.Where(func(path string, digest state.Digest) bool {
			return state.Within(path, "spec.topology") && !ChangesInPlace(path) && (!digest.IsEmpty() || holdsValue(path)) &&
				!state.Within(path, "spec.topology.version", "spec.topology.class", "spec.topology.classNamespace", "spec.topology.classRef")
		})
	}
	before, after := normal(old), normal(next)
	paths := slices.DeleteFunc(before.Differences(after), func(path string) bool {
		was, had := before[path]
		is, has := after[path]
		if LastField(path) == "failureDomain" && !holdsValue(path) {
			return has
		}
		return had != has && class != nil && isDefault(class, path, was+is)
	})
	if a, b := old.ClassRef(), next.ClassRef(); a != b {
		paths = append(paths, "spec.topology."+byAPI(&next.Object, "class", "classRef"))
	}
	return paths
}

// isDefault reports whether the webhook fills in that very value, from the schema of the variable or of one of its properties.
func isDefault(class *state.ClusterClass, path string, digest state.Digest) bool {
	variable, rest, inValue := strings.Cut(path, "].value")
	if !inValue {
		variable, rest, _ = strings.Cut(path, "].")
	}
	schema := "spec.variables" + variable[max(strings.LastIndexByte(variable, '['), 0):] + "].schema.openAPIV3Schema"
	if !inValue {
		return rest == "name" && class.Digests.Has(schema+".default")
	}
	for {
		if value, ok := class.Digests[schema+".default"+rest]; ok && value == digest {
			return true
		}
		if !strings.HasPrefix(rest, ".") {
			return false
		}
		end := 1 + strings.IndexAny(rest[1:]+".", ".[")
		schema, rest = schema+".properties"+rest[:end], rest[end:]
	}
}
