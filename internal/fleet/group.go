package fleet

import (
	"slices"

	"github.com/capz-doctor/capz-doctor/internal/rules/capz"
	"github.com/capz-doctor/capz-doctor/internal/rules/image"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// GroupKind is the sort of owner that a group has, in the words of the report.
type GroupKind string

// The kinds of group.
const (
	ScaleSetPool GroupKind = "pool"
	Deployment   GroupKind = "deployment"
	ControlPlane GroupKind = "control plane"
)

// Group is a set of machines with one owner.
type Group struct {
	Cluster         *Cluster
	Kind            GroupKind
	Namespace, Name string
	// Object stands for the group in findings and commands. It is never nil.
	Object    *state.Object
	Instances []*Instance
	// Pool is set for a scale set, and holds what only that has.
	Pool *Pool

	// TemplateName names the AzureMachineTemplate of a deployment or control plane. Template is nil where it was not read.
	TemplateName string
	Template     *state.AzureMachineTemplate

	replicas *int
	version  string
	// counted is true where Instances is known to hold them all.
	counted bool
}

// Key is "namespace/name". Groups of different kinds can share it.
func (g *Group) Key() string { return g.Namespace + "/" + g.Name }

// Version is the Kubernetes version that the group asks for.
func (g *Group) Version() string { return g.version }

// Replicas is the count that the group asks for, which defaults to 1.
func (g *Group) Replicas() int {
	if g.replicas == nil {
		return 1
	}
	return max(*g.replicas, 0)
}

// Desired is Replicas, if the object that holds the count was read.
func (g *Group) Desired() (count int, known bool) {
	return g.Replicas(), g.Pool == nil || g.Pool.HasMP
}

// Usable counts the instances on which new pods can land.
func (g *Group) Usable() (count int, known bool) {
	for _, i := range g.Instances {
		if i.Usable() {
			count++
		}
	}
	return count, g.counted
}

// Paused reports whether the group's controller has been told to skip it.
func (g *Group) Paused() bool {
	if g.Pool != nil {
		return slices.ContainsFunc(g.Pool.Halts, capz.Halt.Pause)
	}
	return g.Cluster.Paused() || g.Object.Annotated(state.AnnotationPaused)
}

// Rolling reports whether the group has an instance that its controller calls outdated.
func (g *Group) Rolling() bool {
	return slices.ContainsFunc(g.Instances, func(i *Instance) bool {
		if g.Pool != nil {
			return i.Outdated()
		}
		return i.Machine != nil && i.Machine.Status.Condition("UpToDate").Status == "False"
	})
}

// Deleting reports whether the group, or its cluster, is being deleted.
func (g *Group) Deleting() bool {
	return g.Object.Deleting() || g.Cluster.Deleting() || g.Pool != nil && g.Pool.MachinePool.Deleting()
}

// VMSpec describes the group's next VM. It is empty where the template was not read.
func (g *Group) VMSpec() state.VMSpec {
	switch {
	case g.Pool != nil:
		return g.Pool.amp.Spec.Template
	case g.Template != nil:
		return g.Template.Spec.Template.Spec.VMSpec
	}
	return state.VMSpec{}
}

// VMIdentity is the managed identity of the group's next VM.
func (g *Group) VMIdentity() state.VMIdentity {
	switch {
	case g.Pool != nil:
		return g.Pool.amp.Spec.VMIdentity
	case g.Template != nil:
		return g.Template.Spec.Template.Spec.VMIdentity
	}
	return state.VMIdentity{}
}

// NamedImage is the image that the spec names, or nil for CAPZ's default.
func (g *Group) NamedImage() *report.ImageSpec { return g.VMSpec().Image }

// Size is the VM size that the spec names.
func (g *Group) Size() string { return g.VMSpec().VMSize }

// Spot reports whether the group's VMs are Spot VMs.
func (g *Group) Spot() bool {
	if g.Pool != nil && g.Pool.ScaleSet != nil {
		return capz.Spot(g.VMSpec(), g.Pool.ScaleSet.Properties.Profile.Priority)
	}
	return capz.Spot(g.VMSpec(), "")
}

// ImageRequest is what the default image of the group's next VM depends on.
func (g *Group) ImageRequest() image.Request {
	annotations := g.Object.Metadata.Annotations
	if g.Template != nil {
		annotations = g.Template.Spec.Template.Metadata.Annotations
	}
	return ImageRequest(g.version, g.VMSpec(), annotations)
}

// ImageRequest is what a VM's default image depends on.
func ImageRequest(version string, spec state.VMSpec, annotations map[string]string) image.Request {
	if spec.OSDisk.OSType != "Windows" {
		return image.Request{KubernetesVersion: version}
	}
	return image.Request{
		KubernetesVersion:    version,
		Windows:              true,
		Runtime:              annotations[state.AnnotationRuntime],
		WindowsServerVersion: annotations[state.AnnotationWindowsVersion],
	}
}

// MachineGroups returns the groups that are not scale sets.
func (c *Cluster) MachineGroups() []*Group {
	return slices.DeleteFunc(slices.Clone(c.Groups), func(g *Group) bool { return g.Pool != nil })
}
