package decode

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/text"
)

func sanitizeObject(value object) {
	meta := &value.Head().Metadata
	meta.Annotations = keptAnnotations(meta.Annotations)
	normalize(&meta.CreationTimestamp, &meta.DeletionTimestamp)
	switch o := value.(type) {
	case *state.Cluster:
		sanitizeCore(&o.Status)
	case *state.MachinePool:
		sanitizeCore(&o.Status)
	case *state.Machine:
		sanitizeCore(&o.Status)
		// Machines' conditions are the bulk of a large State, and decoding leaves the slice with room to spare.
		o.Status.Conditions = slices.Clone(o.Status.Conditions)
		o.Status.Deprecated.V1Beta1.Conditions = slices.Clone(o.Status.Deprecated.V1Beta1.Conditions)
	case *state.AzureCluster:
		sanitizeStatus(&o.Status.FailureMark, o.Status.Conditions)
	case *state.AzureMachinePool:
		sanitizeStatus(&o.Status.FailureMark, o.Status.Conditions)
	case *state.AzureMachinePoolMachine:
		sanitizeStatus(&o.Status.FailureMark, o.Status.Conditions)
	case *state.AzureMachine:
		sanitizeStatus(&o.Status.FailureMark, o.Status.Conditions)
	case *state.AzureMachineTemplate:
		o.Spec.Template.Metadata.Annotations = keptAnnotations(o.Spec.Template.Metadata.Annotations)
	case *state.Deployment:
		for i := range o.Spec.Template.Spec.Containers {
			container := &o.Spec.Template.Spec.Containers[i]
			container.Args = keptArgs(container.Args)
		}
		if o.Status != nil {
			sanitizeConditions(o.Status.Conditions)
		}
	case *state.Node:
		o.Cluster = ""
		sanitizeConditions(o.Status.Conditions)
	}
}

func sanitizeCore(status *state.CoreStatus) {
	sanitizeStatus(&status.FailureMark, status.Conditions)
	sanitizeStatus(&status.Deprecated.V1Beta1.FailureMark, status.Deprecated.V1Beta1.Conditions)
	sanitizeConditions(status.V1Beta2.Conditions)
}

func sanitizeStatus(mark *state.FailureMark, conditions state.Conditions) {
	mark.FailureReason, mark.FailureMessage = text.Redact(mark.FailureReason), text.Redact(mark.FailureMessage)
	sanitizeConditions(conditions)
}

func sanitizeConditions(conditions state.Conditions) {
	for i := range conditions {
		condition := &conditions[i]
		condition.Reason, condition.Message = text.Redact(condition.Reason), text.Redact(condition.Message)
		normalize(&condition.LastTransitionTime)
	}
}

func keptAnnotations(annotations map[string]string) map[string]string {
	maps.DeleteFunc(annotations, func(name, _ string) bool {
		switch name {
		case state.AnnotationPaused, state.AnnotationManagedBy, state.AnnotationDeleteMachine,
			state.AnnotationRuntime, state.AnnotationWindowsVersion:
			return false
		}
		return !strings.HasPrefix(name, state.AnnotationPreDrainHook) && !strings.HasPrefix(name, state.AnnotationPreTerminateHook)
	})
	if len(annotations) == 0 {
		return nil
	}
	for name, value := range annotations {
		annotations[name] = text.Redact(value)
	}
	return annotations
}

func keptArgs(args []string) []string {
	var kept []string
	for i := 0; i < len(args); i++ {
		name, _, joined := strings.Cut(args[i], "=")
		switch {
		case name != "--feature-gates" && name != "--namespace" && name != "--watch-filter":
		case joined:
			kept = append(kept, args[i])
		case i+1 < len(args) && !strings.HasPrefix(args[i+1], "--"):
			i++
			kept = append(kept, name+"="+args[i])
		}
	}
	return kept
}

// SanitizeScaleSet prepares a scale set that did not come through Parse for a State.
func SanitizeScaleSet(set *state.ScaleSet) {
	set.Source = state.Source{}
	normalize(&set.Properties.TimeCreated)
}

// SanitizeVM prepares a VM that did not come through Parse for a State.
func SanitizeVM(vm *state.VM) {
	vm.Source = state.Source{}
	normalize(&vm.Properties.TimeCreated)
	SanitizeView(vm.Properties.InstanceView)
}

// SanitizeView redacts the messages of an instance view, which may be nil.
func SanitizeView(view *state.InstanceView) {
	if view == nil {
		return
	}
	sanitizeStatuses(view.Statuses)
	for _, extension := range view.Extensions {
		sanitizeStatuses(extension.Statuses)
	}
}

func sanitizeStatuses(statuses []state.Status) {
	for i := range statuses {
		statuses[i].Message = text.Redact(statuses[i].Message)
		normalize(&statuses[i].Time)
	}
}

// SanitizeOperation prepares an operation that did not come through Parse for a State.
func SanitizeOperation(operation *state.Operation) {
	operation.Source = state.Source{}
	normalize(&operation.StartTime, &operation.EndTime)
	if operation.Error != nil {
		sanitizeError(operation.Error)
	}
}

func sanitizeError(e *state.Error) {
	e.Message, e.Target = text.Redact(e.Message), text.Redact(e.Target)
	for i := range e.Details {
		sanitizeError(&e.Details[i])
	}
}

// normalize makes one instant equal in every spelling: ARM prints seven decimals, and az may print six.
func normalize(times ...*time.Time) {
	for _, t := range times {
		*t = t.UTC().Truncate(time.Microsecond)
	}
}
