package planning

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/rules/clusterapi"
	"github.com/capz-doctor/capz-doctor/internal/state"
)

// topologyOf returns the topology that owns a group, or nil.
func topologyOf(g *fleet.Group) *state.Topology {
	if cluster := g.Cluster.Object; cluster != nil && cluster.Spec.Topology.Version != "" && ofTopology(g) {
		return &cluster.Spec.Topology
	}
	return nil
}

// wantedVersion is the group's Kubernetes version, or that of its topology, which may not have reached it yet.
func wantedVersion(g *fleet.Group) string {
	if topology := topologyOf(g); topology != nil {
		return topology.Version
	}
	return g.Version()
}

// wanted returns the object of a MachineDeployment or a control plane, with its wantedVersion.
func wanted(g *fleet.Group) state.Document {
	var document state.Document = g.ControlPlane
	if g.Deployment != nil {
		document = g.Deployment
	}
	if version := wantedVersion(g); version != g.Version() {
		return clusterapi.Follow(document, version, state.TopologyGroup{})
	}
	return document
}

// topologyDoubt says what the change does to a group's class or variables, or returns "". Patches are not evaluated.
func (p *planner) topologyDoubt(g, before *fleet.Group) string {
	if topologyOf(g) == nil || topologyOf(before) == nil {
		return ""
	}
	cluster, x := g.Cluster.Object, p.index()
	class, _ := x.proposed[classKey(p.observed, cluster)].(*state.ClusterClass)
	const why = ", and the class's patches are not evaluated, so the machines of Cluster %s may roll"
	_, own, _ := clusterapi.Entry(&cluster.Spec.Topology, cmp.Or(g.Owner(), g.Object))
	paths := slices.DeleteFunc(clusterapi.TopologyDifferences(before.Cluster.Object, cluster, class), func(path string) bool {
		return state.Within(path, "spec.topology.workers", "spec.topology.controlPlane") && !state.Within(path, own)
	})
	if len(paths) > 0 {
		return sayDiffer(clusterapi.FieldNames("", paths)) + fmt.Sprintf(why, g.Cluster.Key())
	}
	if changed := p.classChange(class); changed != "" {
		return changed + fmt.Sprintf(why, g.Cluster.Key())
	}
	for _, o := range objectsOf(g) {
		edit := cmp.Or(x.edits[keyOf(p.observed, o)], &Edit{})
		if fields := slices.DeleteFunc(slices.Clone(edit.Unsettled), clusterapi.ChangesInPlace); len(fields) > 0 {
			return sayDiffer(fields) + " by hand, which the topology reverts only if its class sets the field"
		}
	}
	return ""
}

// classChange says how the change alters a class or one of its templates, or returns "".
func (p *planner) classChange(class *state.ClusterClass) string {
	if class == nil {
		return ""
	}
	x, key := p.index(), keyOf(p.observed, &class.Object)
	if change, known := x.classChanges[key]; known {
		return change
	}
	changes := []string{p.objectChange(key)}
	for _, ref := range class.Templates() {
		changes = append(changes, p.objectChange(objectKey{ref.Kind, key.namespace, ref.Name}))
	}
	x.classChanges[key] = cmp.Or(changes...)
	return x.classChanges[key]
}

func (p *planner) objectChange(key objectKey) string {
	edit, name := p.index().edits[key], key.kind+" "+key.name
	var fields []string
	switch {
	case edit == nil || len(edit.Refusals) > 0:
	case edit.Old == nil || edit.Old.Head().Digests == nil:
		return name + " is proposed and today's was not read"
	case key.kind == state.KindClusterClass:
		fields = clusterapi.ClassDifferences(edit.Old.Head(), edit.New.Head())
	default:
		fields = clusterapi.FieldNames("", templateEdits(edit, 0))
	}
	if len(fields) == 0 {
		return ""
	}
	return "in " + name + ", " + sayDiffer(fields)
}
