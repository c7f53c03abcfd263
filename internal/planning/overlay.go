package planning

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/state"
)

// Change is a proposed change to the fleet.
type Change struct {
	// Manifests replace the spec of each object that they name. It may be nil.
	Manifests *state.State
	// KubernetesVersion, if set, is given to every pool, MachineDeployment and control plane.
	KubernetesVersion string
}

// Overlay returns the observed State as it would be once the change is applied
// and before any controller has acted. It leaves the observed State as it is.
func Overlay(observed *fleet.Fleet, change Change) (*state.State, []string, error) {
	proposed := *observed.State
	k := &proposed.Kubernetes
	o := &overlay{fleet: observed}
	if change.Manifests != nil {
		o.apply(k, &change.Manifests.Kubernetes)
	}
	if version := change.KubernetesVersion; version != "" {
		k.MachinePools = edited(k.MachinePools, func(mp *state.MachinePool) { mp.Spec.Template.Spec.Version = version })
		k.MachineDeployments = edited(k.MachineDeployments, func(md *state.MachineDeployment) { md.Spec.Template.Spec.Version = version })
		k.ControlPlanes = edited(k.ControlPlanes, func(cp *state.ControlPlane) { cp.Spec.Version = version })
	}
	slices.Sort(o.notes)
	return &proposed, o.notes, o.err
}

type overlay struct {
	fleet *fleet.Fleet
	notes []string
	err   error
}

// apply keeps, for each kind, what controllers and webhooks fill in.
func (o *overlay) apply(k, with *state.Kubernetes) {
	k.AzureMachinePools = laid(o, k.AzureMachinePools, with.AzureMachinePools, func(next, old *state.AzureMachinePool) {
		next.Spec.ProviderID, next.Spec.ProviderIDList, next.Status = old.Spec.ProviderID, old.Spec.ProviderIDList, old.Status
		next.Spec.Location = cmp.Or(next.Spec.Location, old.Spec.Location)
		switch pin := next.Spec.Template.Image; {
		case next.Spec.Template.VMSize != "":
		case pin != nil:
			// A pin file, which changes nothing else.
			next.Spec, next.Metadata = old.Spec, old.Metadata
			next.Spec.Template.Image = pin
		default:
			o.refusePatch(&next.Object, "vmSize")
		}
	})
	k.MachinePools = laid(o, k.MachinePools, with.MachinePools, func(next, old *state.MachinePool) {
		next.Spec.ProviderIDList, next.Status = old.Spec.ProviderIDList, old.Status
		next.Spec.Replicas = cmp.Or(next.Spec.Replicas, old.Spec.Replicas)
		o.needRef(&next.Object, next.Spec.Template.Spec.InfrastructureRef)
	})
	k.Clusters = laid(o, k.Clusters, with.Clusters, func(next, old *state.Cluster) {
		next.Spec.InfrastructureRef = cmp.Or(next.Spec.InfrastructureRef, old.Spec.InfrastructureRef)
		next.Spec.ControlPlaneRef, next.Status = cmp.Or(next.Spec.ControlPlaneRef, old.Spec.ControlPlaneRef), old.Status
	})
	k.AzureClusters = laid(o, k.AzureClusters, with.AzureClusters, func(next, old *state.AzureCluster) {
		// Where a cluster lives cannot change.
		identity := next.Spec.IdentityRef
		next.Spec, next.Status = old.Spec, old.Status
		next.Spec.IdentityRef = identity
	})
	k.MachineDeployments = laid(o, k.MachineDeployments, with.MachineDeployments, func(next, _ *state.MachineDeployment) {
		o.needRef(&next.Object, next.Spec.Template.Spec.InfrastructureRef)
	})
	k.ControlPlanes = laid(o, k.ControlPlanes, with.ControlPlanes, func(next, _ *state.ControlPlane) {
		o.needRef(&next.Object, cmp.Or(next.Spec.MachineTemplate.InfrastructureRef, next.Spec.MachineTemplate.Spec.InfrastructureRef))
	})
	k.AzureMachineTemplates = laid(o, k.AzureMachineTemplates, with.AzureMachineTemplates, nil)
	k.ASOManaged = laid(o, k.ASOManaged, with.ASOManaged, nil)
	k.Identities = laid(o, k.Identities, with.Identities, nil)
}

// refuse keeps the first reason why the manifests cannot be planned.
func (o *overlay) refuse(manifest *state.Object, why string) {
	o.err = cmp.Or(o.err, fmt.Errorf("%s:%d: %s %s", manifest.Source.File, manifest.Source.Line, finding.Name(manifest), why))
}

func (o *overlay) refusePatch(manifest *state.Object, lacks string) {
	o.refuse(manifest, "has no "+lacks+", so it is a patch; --with takes whole manifests, such as kustomize build prints")
}

// needRef refuses a manifest that would cut its object off from its machines, and so out of the plan.
func (o *overlay) needRef(manifest *state.Object, infrastructure state.Ref) {
	if infrastructure.Name == "" {
		o.refusePatch(manifest, "infrastructureRef")
	}
}

func edited[T any](documents []*T, edit func(*T)) []*T {
	copies := make([]*T, len(documents))
	for i, document := range documents {
		copies[i] = new(*document)
		edit(copies[i])
	}
	return copies
}

// laid returns the observed documents, with each that a manifest names replaced and each new one added.
func laid[T any, P interface {
	*T
	Head() *state.Object
}](o *overlay, observed, manifests []P, keep func(next, old P)) []P {
	result := slices.Clone(observed)
	heads := make([]*state.Object, len(observed))
	for i, document := range observed {
		heads[i] = document.Head()
	}
	for _, manifest := range manifests {
		next := P(new(*manifest))
		at := o.match(heads, next.Head())
		if at < 0 {
			result = append(result, next)
			continue
		}
		if result[at] != observed[at] {
			o.refuse(next.Head(), "is proposed twice, with and without its namespace; remove one")
		}
		if keep != nil {
			keep(next, observed[at])
		}
		o.keepMetadata(next.Head(), heads[at])
		result[at] = next
	}
	return result
}

// match finds the observed object that a manifest names. One with no namespace
// may get it from kustomize or Flux, and taking it for new would hide its roll.
func (o *overlay) match(observed []*state.Object, manifest *state.Object) int {
	var elsewhere []int
	for i, old := range observed {
		switch {
		case old.Kind != manifest.Kind || old.Metadata.Name != manifest.Metadata.Name:
		case o.fleet.Namespace(old) == o.fleet.Namespace(manifest):
			return i
		case manifest.Metadata.Namespace == "":
			elsewhere = append(elsewhere, i)
		}
	}
	switch {
	case len(elsewhere) == 1:
		o.notes = append(o.notes, fmt.Sprintf("%s names no namespace, and was taken for the one in %s.", finding.Name(manifest), observed[elsewhere[0]].Metadata.Namespace))
		return elsewhere[0]
	case len(elsewhere) > 1:
		o.refuse(manifest, "names no namespace, and several have one of that name; choose with -n")
	}
	return -1
}

// keepMetadata takes the manifest's labels and annotations into the observed
// metadata. The annotations that steer images and rolls go if it lacks them.
func (o *overlay) keepMetadata(next, old *state.Object) {
	labels, annotations := map[string]string{}, map[string]string{}
	maps.Copy(labels, old.Metadata.Labels)
	maps.Copy(labels, next.Metadata.Labels)
	maps.Copy(annotations, old.Metadata.Annotations)
	for _, name := range []string{state.AnnotationRuntime, state.AnnotationWindowsVersion, state.AnnotationManagedBy} {
		if old.Annotated(name) && !next.Annotated(name) {
			delete(annotations, name)
			o.notes = append(o.notes, fmt.Sprintf("The manifest of %s lacks the annotation %s, so the plan takes it as removed.", finding.Name(next), name))
		}
	}
	maps.Copy(annotations, next.Metadata.Annotations)
	next.Metadata = old.Metadata
	next.Metadata.Labels, next.Metadata.Annotations = labels, annotations
}
