package planning

import (
	"cmp"
	"maps"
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
	paths := slices.DeleteFunc(byHand.Paths(), func(path string) bool { return state.Within(path, free...) })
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
	for _, g := range groups {
		if g.Owner() == nil || !ofTopology(g) {
			continue
		}
		owner := keyOf(a.observed, g.Owner())
		entry, _, listed := clusterapi.Entry(topology, g.Owner())
		if !listed {
			delete(a.stored, owner)
			delete(a.stored, keyOf(a.observed, g.Object))
			continue
		}
		// The webhooks see the topology's writes too. The version may arrive a minor at a time, and is left out of that.
		write := &Edit{Old: a.stored[owner], New: clusterapi.Follow(a.stored[owner], g.Version(), entry)}
		if plane, ok := write.New.(*state.ControlPlane); ok && plane.Spec.Replicas != nil && *plane.Spec.Replicas != g.Replicas() {
			plane.Digests = plane.Digests.Without("spec.replicas")
			if a.review(write); len(write.Refusals) > 0 {
				a.proposal.Edits, entry.Replicas = append(a.proposal.Edits, write), nil
			}
		}
		a.stored[owner] = clusterapi.Follow(a.stored[owner], topology.Version, entry)
	}
	for _, document := range impliedGroups(cluster, a.classOf(cluster), groups) {
		if a.stored[a.key(document)] == nil {
			a.stored[a.key(document)] = document
		}
	}
}

// WithImpliedGroups adds the groups that a topology stands for, where files hold its Cluster and
// none of them. That is how such a cluster is kept in Git.
func WithImpliedGroups(st *state.State) *state.State {
	owned, classes := map[string]bool{}, map[string]*state.ClusterClass{}
	for document := range st.Kubernetes.All() {
		if head := document.Head(); hasMachines(document) {
			owned[head.Metadata.Namespace+"/"+namedCluster(document)] = owned[head.Metadata.Namespace+"/"+namedCluster(document)] || clusterapi.Owned(head)
		}
	}
	for _, class := range st.Kubernetes.ClusterClasses {
		classes[class.Metadata.Namespace+"/"+class.Metadata.Name] = class
	}
	var implied state.Kubernetes
	for _, cluster := range st.Kubernetes.Clusters {
		if meta, ref := cluster.Metadata, cluster.ClassRef(); st.Origin != state.OriginLive && !owned[meta.Namespace+"/"+meta.Name] {
			for _, document := range impliedGroups(cluster, classes[cmp.Or(ref.Namespace, meta.Namespace)+"/"+ref.Name], nil) {
				implied.Add(document)
			}
		}
	}
	if len(implied.ControlPlanes)+len(implied.MachineDeployments)+len(implied.MachinePools) == 0 {
		return st
	}
	implied.Merge(st.Kubernetes)
	extended := *st
	extended.Kubernetes = implied
	return extended.Sorted()
}

// impliedGroups makes an object for each entry of a topology that has no group yet. Its name is a stand-in.
func impliedGroups(cluster *state.Cluster, class *state.ClusterClass, existing []*fleet.Group) []state.Document {
	topology, name := &cluster.Spec.Topology, cluster.Metadata.Name
	class = cmp.Or(class, &state.ClusterClass{})
	if infra := cmp.Or(cluster.Spec.InfrastructureRef.Kind, class.Spec.Infrastructure.Get().Kind, "Azure"); topology.Version == "" || !strings.HasPrefix(infra, "Azure") {
		return nil
	}
	have := map[string]bool{}
	for _, g := range existing {
		_, field, _ := clusterapi.Entry(topology, cmp.Or(g.Owner(), g.Object))
		have[field] = true
	}
	var documents []state.Document
	add := func(document state.Document, group, kind, label string, entry state.TopologyGroup) {
		head := document.Head()
		*head = state.Object{APIVersion: group + strings.TrimPrefix(cluster.APIVersion, state.GroupCore), Kind: kind, Digests: state.Digests{}, Source: cluster.Source}
		head.Metadata = state.Meta{Name: name + "-" + cmp.Or(entry.Name, "control-plane"), Namespace: cluster.Metadata.Namespace,
			Labels: map[string]string{state.LabelCluster: name, state.LabelTopology: "", label: entry.Name}, Annotations: maps.Clone(entry.Metadata.Annotations)}
		if _, field, _ := clusterapi.Entry(topology, head); !have[field] {
			documents = append(documents, clusterapi.Follow(document, topology.Version, entry))
		}
	}
	plane := cmp.Or(cluster.Spec.ControlPlaneRef.Kind, strings.TrimSuffix(class.Spec.ControlPlane.Get().Kind, "Template"))
	if plane == "" && len(topology.Workers.MachinePools) == 0 {
		plane = state.KindKubeadmControlPlane
	}
	if plane != "" && !strings.HasPrefix(plane, "Azure") {
		add(&state.ControlPlane{}, state.GroupControlPlane, plane, state.LabelControlPlane, topology.ControlPlane)
	}
	for _, entry := range topology.Workers.MachineDeployments {
		md := &state.MachineDeployment{}
		md.Spec.ClusterName = name
		add(md, state.GroupCore, state.KindMachineDeployment, state.LabelTopologyDeployment, entry)
	}
	for _, entry := range topology.Workers.MachinePools {
		// CAPZ has templates for the pools of AKS alone.
		pool := &state.MachinePool{}
		pool.Spec.ClusterName, pool.Spec.Template.Spec.InfrastructureRef = name, state.Ref{Kind: state.KindManagedMachinePool, Name: name + "-" + entry.Name}
		add(pool, state.GroupCore, state.KindMachinePool, state.LabelTopologyPool, entry)
	}
	return documents
}

func hasMachines(document state.Document) bool {
	switch document.(type) {
	case *state.MachinePool, *state.MachineDeployment, *state.ControlPlane:
		return true
	}
	return false
}
