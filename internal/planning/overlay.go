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
	o := &overlay{fleet: observed, byName: map[string][]*state.Object{}, documents: map[*state.Object]state.Document{}}
	proposed := *observed.State
	proposed.Kubernetes = state.Kubernetes{}
	for document := range observed.State.Kubernetes.All() {
		if head := document.Head(); state.KindNamed(head.Kind).Proposed {
			o.byName[finding.Name(head)] = append(o.byName[finding.Name(head)], head)
			o.documents[head] = document
		} else {
			proposed.Kubernetes.Add(document)
		}
	}
	if change.Manifests != nil {
		for manifest := range change.Manifests.Kubernetes.All() {
			if state.KindNamed(manifest.Head().Kind).Proposed {
				o.apply(state.Copy(manifest))
			}
		}
	}
	for _, document := range o.documents {
		proposed.Kubernetes.Add(withVersion(document, change.KubernetesVersion))
	}
	slices.Sort(o.notes)
	return proposed.Sorted(), o.notes, o.err
}

type overlay struct {
	fleet *fleet.Fleet
	// byName holds the observed objects of every namespace, by "Kind/name".
	byName map[string][]*state.Object
	// documents maps each observed or new object to its document after the change.
	documents map[*state.Object]state.Document
	notes     []string
	err       error
}

func (o *overlay) apply(manifest state.Document) {
	head := manifest.Head()
	old := o.match(head)
	if old == nil {
		o.documents[head] = manifest
		return
	}
	if o.documents[old].Head() != old {
		o.refuse(head, "is proposed twice, with and without its namespace; remove one")
	}
	o.keepFilledIn(manifest, o.documents[old])
	o.keepMetadata(head, old)
	o.documents[old] = manifest
}

// keepFilledIn copies what controllers and webhooks have filled in.
func (o *overlay) keepFilledIn(manifest, observed state.Document) {
	switch next := manifest.(type) {
	case *state.AzureMachinePool:
		old := observed.(*state.AzureMachinePool)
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
	case *state.MachinePool:
		old := observed.(*state.MachinePool)
		next.Spec.ProviderIDList, next.Status = old.Spec.ProviderIDList, old.Status
		next.Spec.Replicas = cmp.Or(next.Spec.Replicas, old.Spec.Replicas)
		o.needRef(&next.Object, next.Spec.Template.Spec.InfrastructureRef)
	case *state.Cluster:
		old := observed.(*state.Cluster)
		next.Spec.InfrastructureRef = cmp.Or(next.Spec.InfrastructureRef, old.Spec.InfrastructureRef)
		next.Spec.ControlPlaneRef, next.Status = cmp.Or(next.Spec.ControlPlaneRef, old.Spec.ControlPlaneRef), old.Status
	case *state.AzureCluster:
		// Where a cluster lives cannot change.
		old, identity := observed.(*state.AzureCluster), next.Spec.IdentityRef
		next.Spec, next.Status = old.Spec, old.Status
		next.Spec.IdentityRef = identity
	case *state.MachineDeployment:
		o.needRef(&next.Object, next.Spec.Template.Spec.InfrastructureRef)
	case *state.ControlPlane:
		o.needRef(&next.Object, cmp.Or(next.Spec.MachineTemplate.InfrastructureRef, next.Spec.MachineTemplate.Spec.InfrastructureRef))
	}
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

// withVersion gives a Kubernetes version, if there is one, to a copy of any document that has machines.
func withVersion(document state.Document, version string) state.Document {
	if version == "" {
		return document
	}
	document = state.Copy(document)
	switch next := document.(type) {
	case *state.MachinePool:
		next.Spec.Template.Spec.Version = version
	case *state.MachineDeployment:
		next.Spec.Template.Spec.Version = version
	case *state.ControlPlane:
		next.Spec.Version = version
	}
	return document
}

// match finds the observed object that a manifest names. One with no namespace
// may get it from kustomize or Flux, and taking it for new would hide its roll.
func (o *overlay) match(manifest *state.Object) *state.Object {
	named := o.byName[finding.Name(manifest)]
	for _, old := range named {
		if o.fleet.Namespace(old) == o.fleet.Namespace(manifest) {
			return old
		}
	}
	if manifest.Metadata.Namespace != "" || len(named) == 0 {
		return nil
	}
	if len(named) > 1 {
		o.refuse(manifest, "names no namespace, and several have one of that name; choose with -n")
	}
	o.notes = append(o.notes, fmt.Sprintf("%s names no namespace, and was taken for the one in %s.", finding.Name(manifest), named[0].Metadata.Namespace))
	return named[0]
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
