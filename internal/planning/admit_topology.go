package planning

import (
	"cmp"
	"slices"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/rules/clusterapi"
	"github.com/capz-doctor/capz-doctor/internal/state"
)

func classKey(f *fleet.Fleet, cluster *state.Cluster) objectKey {
	ref := cluster.ClassRef()
	return objectKey{state.KindClusterClass, cmp.Or(ref.Namespace, f.Namespace(&cluster.Object)), ref.Name}
}

func (a *admitter) classOf(cluster *state.Cluster) *state.ClusterClass {
	class, _ := a.stored[classKey(a.observed, cluster)].(*state.ClusterClass)
	return class
}

// usersOf returns the Clusters that use a class once the change is in.
func (a *admitter) usersOf(class objectKey) []*state.Cluster {
	return slices.DeleteFunc(slices.Clone(a.proposal.State.Kubernetes.Clusters), func(c *state.Cluster) bool { return classKey(a.observed, c) != class })
}

// topologyOf returns the topology that owns an observed object, if its Cluster was read.
func (a *admitter) topologyOf(document state.Document) *state.Topology {
	if document == nil || document.Head().Kind == state.KindCluster || !clusterapi.Owned(document.Head()) {
		return nil
	}
	c := a.clusters[a.key(document).namespace+"/"+namedCluster(document)]
	if c == nil || c.Object == nil || c.Object.Spec.Topology.Version == "" {
		return nil
	}
	return &c.Object.Spec.Topology
}

// upgrading names the groups that a topology's version has yet to reach.
func upgrading(c *fleet.Cluster) []string {
	var names []string
	behind := func(version string) bool {
		return version != "" && !clusterapi.SameVersion(version, c.Object.Spec.Topology.Version)
	}
	for _, g := range c.Groups {
		if ofTopology(g) && (behind(g.Version()) || g.ControlPlane != nil && behind(g.CoreStatus().Version) ||
			g.Pool == nil && slices.ContainsFunc(g.Instances, func(i *fleet.Instance) bool { return i.Machine != nil && behind(i.Machine.Spec.Version) })) {
			names = append(names, g.Name)
		}
	}
	return names
}

// revert keeps, of an edit to an object that a topology owns, only what the topology does not set.
func (a *admitter) revert(edit *Edit, topology *state.Topology) {
	kept := state.Copy(edit.Old)
	a.stored[a.key(kept)] = kept
	if edit.Manifest == nil {
		return
	}
	old := edit.Old.Head()
	kept.Head().Metadata, kept.Head().Source = edit.New.Head().Metadata, edit.New.Head().Source
	entry, _, _ := clusterapi.Entry(topology, old)
	free := []string{"spec.paused"}
	keepReplicas := func(kept **int, written *int) {
		if entry.Replicas == nil {
			*kept, free = cmp.Or(written, *kept), append(free, "spec.replicas")
		}
	}
	keepAfter := func(kept *state.Rollout, written state.Rollout) {
		if entry.Rollout.After.IsZero() {
			kept.After, free = written.After, append(free, "spec.rolloutAfter", "spec.rollout.after")
		}
	}
	switch g := kept.(type) {
	case *state.MachineDeployment:
		written := edit.New.(*state.MachineDeployment)
		g.Spec.Paused = written.Spec.Paused
		keepReplicas(&g.Spec.Replicas, written.Spec.Replicas)
		keepAfter(&g.Spec.Rollout, written.Rollout())
	case *state.ControlPlane:
		written := edit.New.(*state.ControlPlane)
		keepReplicas(&g.Spec.Replicas, written.Spec.Replicas)
		keepAfter(&g.Spec.Rollout, written.Rollout())
	case *state.MachinePool:
		keepReplicas(&g.Spec.Replicas, edit.New.(*state.MachinePool).Spec.Replicas)
	}
	// The manifest is taken as written, since --kubernetes-version goes through the topology.
	byHand := Edit{Old: edit.Old, New: edit.Manifest}
	paths := slices.DeleteFunc(byHand.Paths(), func(path string) bool {
		// What a manifest leaves out is the topology's, and applying it does not remove that.
		_, written := edit.Manifest.Head().Digests[path]
		return state.Within(path, free...) || !written && !edit.Manifest.Head().Stored()
	})
	for _, field := range clusterapi.FieldNames("", paths) {
		// A field that the object lacks is not one that the class sets.
		if list, _, _ := strings.Cut(field, "["); old.Digests.Has(list) {
			edit.Reverted = append(edit.Reverted, field)
		} else {
			edit.Unsettled = append(edit.Unsettled, field)
		}
	}
}

// followTopology gives a proposed topology to the groups that it owns, and adds and drops groups as it does.
func (a *admitter) followTopology(cluster *state.Cluster) {
	key, topology := a.key(cluster), &cluster.Spec.Topology
	var groups []*fleet.Group
	if c := a.clusters[key.namespace+"/"+key.name]; c != nil {
		groups = c.Groups
	}
	have := map[string]bool{}
	for _, g := range groups {
		if g.Owner() == nil {
			continue
		}
		owner := keyOf(a.observed, g.Owner())
		entry, field, listed := clusterapi.Entry(topology, g.Owner())
		if have[field] = true; !ofTopology(g) {
			continue
		}
		if !listed {
			delete(a.stored, owner)
			delete(a.stored, keyOf(a.observed, g.Object))
			continue
		}
		// The webhooks see the topology's writes too. The version may arrive a minor at a time, and is left out of that.
		write := &Edit{Old: a.stored[owner], New: clusterapi.Follow(a.stored[owner], g.Version(), entry)}
		if plane, ok := write.New.(*state.ControlPlane); ok && plane.Spec.Replicas != nil && *plane.Spec.Replicas != g.Replicas() {
			setReplicas(plane, *plane.Spec.Replicas)
			if a.review(write); len(write.Refusals) > 0 {
				a.proposal.Edits, entry.Replicas = append(a.proposal.Edits, write), nil
			}
		}
		a.stored[owner] = clusterapi.Follow(a.stored[owner], topology.Version, entry)
	}
	for field, document := range impliedGroups(cluster, a.classOf(cluster), nil) {
		if !have[field] && a.stored[a.key(document)] == nil {
			a.stored[a.key(document)] = document
		}
	}
}
