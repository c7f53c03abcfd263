package fleet

import (
	"cmp"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/rules/image"
	"github.com/capz-doctor/capz-doctor/internal/state"
)

// Coverage says how much of a list is known.
type Coverage int

// The degrees of coverage.
const (
	// Unread: the list is missing, or known to be short.
	Unread Coverage = iota
	// Unproven: it is short of a scale set's capacity while that is changing, so it proves no absence.
	Unproven
	// Complete: what it lacks is gone.
	Complete
)

// Pool is an AzureMachinePool with its MachinePool and its scale set.
type Pool struct {
	Cluster         *Cluster
	Namespace, Name string
	// AMP and MP are never nil: one that is missing is empty, and its Has field is false.
	AMP           *state.AzureMachinePool
	MP            *state.MachinePool
	HasAMP, HasMP bool

	// ID names the scale set. Its subscription and group are empty if nothing tells them.
	ID state.ResourceID
	// ScaleSet is nil where it is unread or Gone.
	ScaleSet *state.ScaleSet
	Gone     bool
	// Listing covers the scale set's instances.
	Listing Coverage
	// AMPMsRead and MachinesRead say whether an instance without such an object really has none.
	AMPMsRead, MachinesRead bool

	Instances []*Instance
	// StrayNodes name the scale set, and match no instance.
	StrayNodes []*state.Node
	Operations []*Operation
	// Unwatched says why the controller's flags exclude the pool, or is "".
	Unwatched string
}

// Key is "namespace/name".
func (p *Pool) Key() string { return p.Namespace + "/" + p.Name }

// Located reports whether the scale set's full ID is known.
func (p *Pool) Located() bool { return p.ID.Subscription != "" && p.ID.ResourceGroup != "" }

// Account says whom to ask about the scale set.
func (p *Pool) Account() state.Account {
	account := p.Cluster.Account
	account.Subscription = cmp.Or(p.ID.Subscription, account.Subscription)
	return account
}

// Location is the scale set's region.
func (p *Pool) Location() string {
	if p.AMP.Spec.Location == "" && p.ScaleSet != nil {
		return p.ScaleSet.Location
	}
	return cmp.Or(p.AMP.Spec.Location, p.Cluster.Location)
}

// Replicas is the MachinePool's count, which defaults to 1.
func (p *Pool) Replicas() int {
	if p.MP.Spec.Replicas == nil {
		return 1
	}
	return max(*p.MP.Spec.Replicas, 0)
}

// Flexible reports whether the pool uses Flexible orchestration.
func (p *Pool) Flexible() bool {
	if p.AMP.Spec.OrchestrationMode == "" && p.ScaleSet != nil {
		return strings.EqualFold(p.ScaleSet.Properties.OrchestrationMode, "Flexible")
	}
	return p.AMP.Spec.OrchestrationMode == "Flexible"
}

// External reports whether something else owns the replica count. Any value but "false" counts.
func (p *Pool) External() bool {
	value, ok := p.MP.Metadata.Annotations[state.AnnotationManagedBy]
	return ok && value != "false"
}

// Paused reports whether CAPZ skips the pool. An annotation on the MachinePool does not make it.
func (p *Pool) Paused() bool {
	return p.Cluster.Paused() || p.AMP.Annotated(state.AnnotationPaused) || p.Unwatched != ""
}

// Frozen reports whether a failure mark stops the pool and all its machines from reconciling.
func (p *Pool) Frozen() bool { return p.AMP.Status.Marked() }

// Deleting reports whether the pool, or its cluster, is being deleted.
func (p *Pool) Deleting() bool { return p.AMP.Deleting() || p.MP.Deleting() || p.Cluster.Deleting() }

// Provisioned reports whether CAPZ has recorded a scale set for the pool.
func (p *Pool) Provisioned() bool {
	return p.AMP.Spec.ProviderID != "" || len(p.AMP.Spec.ProviderIDList) > 0 || p.AMP.Status.Ready || len(p.Instances) > 0
}

// Manifest reports whether the AzureMachinePool shows no sign of having been in a cluster.
func (p *Pool) Manifest() bool {
	meta, status := p.AMP.Metadata, p.AMP.Status
	return meta.UID == "" && meta.CreationTimestamp.IsZero() && !p.Provisioned() &&
		status.Image == nil && len(status.Conditions)+len(status.Futures) == 0
}

// Operation returns the scale set's own long-running operation, or nil.
func (p *Pool) Operation() *Operation {
	for _, op := range p.Operations {
		if op.ServiceName == "scalesets" {
			return op
		}
	}
	return nil
}

// ImageRequest is what the pool's default image depends on.
func (p *Pool) ImageRequest() image.Request {
	return ImageRequest(p.MP.Spec.Template.Spec.Version, p.AMP.Spec.Template, p.AMP.Metadata.Annotations)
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

// ModelImage is the image in the live scale set's model, if that was read.
func (p *Pool) ModelImage() (image.Deployed, bool) {
	if p.ScaleSet == nil {
		return image.Deployed{}, false
	}
	ref := p.ScaleSet.Properties.Profile.StorageProfile.Image
	return image.Deployed{Reference: ref, HasPlan: p.ScaleSet.Plan != nil}, ref.String() != ""
}

// scaleSetName is CAPZ's naming: Windows host names are short, so long pool names are cut.
func scaleSetName(amp *state.AzureMachinePool, name string) string {
	if amp.Spec.Template.OSDisk.OSType == "Windows" && len(name) > 9 {
		return "win-" + name[len(name)-5:]
	}
	return name
}
