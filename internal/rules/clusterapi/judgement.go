package clusterapi

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

// Machine is one of a group's machines, with the objects that show what it was made from.
type Machine struct {
	// Object is nil for a machine that is only counted. It is taken to match the group's spec of today.
	Object *state.Machine
	// Infra and Config are nil where they were not read.
	Infra  *state.AzureMachine
	Config *state.KubeadmConfig
}

func (m Machine) created() time.Time {
	if m.Object == nil {
		return time.Time{}
	}
	return m.Object.Metadata.CreationTimestamp
}

// version is the machine's own Kubernetes version, or else its group's.
func (m Machine) version(group string) string {
	if m.Object == nil {
		return group
	}
	return cmp.Or(m.Object.Spec.Version, group)
}

// clonedFrom returns the template of the AzureMachine. It is false where the annotations do not say.
func (m Machine) clonedFrom() (template state.Ref, known bool) {
	if m.Infra == nil {
		return state.Ref{}, false
	}
	annotations := m.Infra.Metadata.Annotations
	template.Name = annotations[state.AnnotationClonedFromName]
	template.Kind, template.APIGroup, _ = strings.Cut(annotations[state.AnnotationClonedFromGroupKind], ".")
	return template, m.Infra.Annotated(state.AnnotationClonedFromName) && m.Infra.Annotated(state.AnnotationClonedFromGroupKind)
}

// The fields that stand for a machine which the controller calls outdated, for a reason that was not read.
const (
	// ByCondition is the Machine's own condition.
	ByCondition = "status.conditions[UpToDate]"
	// ByCount is the group's count, which does not say which machines.
	ByCount = "status.upToDateReplicas"
)

// Judgement says which of a group's machines a spec makes outdated.
type Judgement struct {
	// Fields holds, for each machine in order, the fields that make it outdated.
	Fields [][]string
	// Doubt says why a machine that is not outdated here may be so in truth.
	Doubt string
	// FirstMayStay is true where the machine that ran kubeadm init, if it still exists, is counted although it stays.
	FirstMayStay bool
}

// Outdated counts the machines that will be replaced.
func (j Judgement) Outdated() int {
	count := 0
	for _, fields := range j.Fields {
		if len(fields) > 0 {
			count++
		}
	}
	return count
}

// AllFields returns each field that makes some machine outdated.
func (j Judgement) AllFields() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(j.Fields...))))
}

// Covers reports whether every reason that another judgement has against a machine is in this one too.
func (j Judgement) Covers(other Judgement) bool {
	for i, fields := range other.Fields {
		if slices.ContainsFunc(fields, func(field string) bool { return !slices.Contains(j.Fields[i], field) }) {
			return false
		}
	}
	return true
}

// Agrees reports whether two judgements replace the same machines.
func (j Judgement) Agrees(other Judgement) bool {
	return (j.Doubt == "") == (other.Doubt == "") &&
		slices.EqualFunc(j.Fields, other.Fields, func(a, b []string) bool { return (len(a) == 0) == (len(b) == 0) })
}

// addReported adds the machines that the controller calls outdated, although today's spec gives no reason.
// Its count is used only where the evidence is partial, since it lags behind a machine that is just being made.
func (j *Judgement) addReported(today Judgement, machines []Machine, status *state.CoreStatus, partial bool) {
	reported, _ := Reported(status)
	unexplained := reported - today.Outdated()
	for i, m := range machines {
		if m.Object == nil || len(today.Fields[i]) > 0 {
			continue
		}
		upToDate := m.Object.Status.Condition("UpToDate").Status
		if upToDate == "False" {
			j.Fields[i] = append(j.Fields[i], ByCondition)
		}
		// Machines that speak for themselves make the count needless.
		partial = partial && upToDate != "False" && upToDate != "True"
	}
	for i := range machines {
		if partial && unexplained > 0 && len(today.Fields[i]) == 0 {
			j.Fields[i], unexplained = append(j.Fields[i], ByCount), unexplained-1
		}
	}
}

// Reported returns the number of machines that a group's status calls outdated.
func Reported(status *state.CoreStatus) (outdated int, known bool) {
	if status.Condition("RollingOut").Status == "False" {
		return 0, true
	}
	current := cmp.Or(status.UpToDateReplicas, status.UpdatedReplicas)
	if current == nil || status.Replicas == nil {
		return 0, false
	}
	return max(*status.Replicas-*current, 0), true
}

// SameVersion compares Kubernetes versions as text, once the webhooks have added a missing "v".
func SameVersion(a, b string) bool { return strings.TrimPrefix(a, "v") == strings.TrimPrefix(b, "v") }

// sameTemplate ignores the version of the API, and a group that a hand-written reference leaves out.
func sameTemplate(a, b state.Ref) bool {
	return a.Name == b.Name && a.Kind == b.Kind && (a.Group() == b.Group() || a.Group() == "" || b.Group() == "")
}

// RolloutAfterField is the field that forces a roll, in an object's API version.
func RolloutAfterField(o *state.Object) string {
	return o.FieldName("spec.rolloutAfter", "spec.rollout.after")
}

// undated is the doubt of a rule that needs the dates of Machines which were not read.
const undated = "whether a machine is due depends on its dates, and the Machines were not read"

// lacksDetail is the doubt of a group from a snapshot of format 1, or of a topology whose templates were not read.
const lacksDetail = "the input holds too little of today's spec to compare; take a new snapshot, or add the class's templates"
