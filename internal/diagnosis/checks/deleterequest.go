package checks

import (
	"cmp"
	"strings"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

var deleteRequestCheck = check{codes: []string{code.DeleteRequestPending}, instance: checkDeleteRequest}

func checkDeleteRequest(r *run, i *fleet.Instance) {
	holder := i.DeleteRequestedOn()
	if i.Pool == nil || i.Gone || holder == nil {
		return
	}
	value := holder.Metadata.Annotations[state.AnnotationDeleteMachine]
	since := timeIn(value)
	d := r.Add(code.DeleteRequestPending, report.Info, "has the delete-machine annotation, and is not being deleted").OnInstance(i).Began(since).
		Saw(finding.Name(holder), "annotation "+state.AnnotationDeleteMachine, cmp.Or(value, "present"), since)
	if r.older(since, grace) || since.IsZero() && i.Pool.External() {
		d.Severity = report.Warning
	}
	spared := r.whySpared(i)
	switch effect := r.Installed.Behaviour.DeleteAnnotation; {
	case i.Pool.External():
		d.Then(report.DoesNotHeal, "CAPZ has not deleted it, because %s.", spared).
			Advise("Give the pool one owner of its replicas: an autoscaler that works through Cluster API needs the pool without the replicas-managed-by annotation.")
	case awaitsReconcile(d, i.Pool.Halts...):
	case spared != "":
		d.Then(report.MayHeal, "CAPZ has not deleted it, because %s.", spared).AwaitsWrite = true
	case effect == release.AnnotationDeletes:
		d.Then(report.Heals, "CAPZ drains and deletes it at its next reconcile.")
	default:
		d.Then(report.MayHeal, "This release may keep it until a scale-in finds more ready machines than desired, or longer%s.",
			r.fixedIn(func(b release.Behaviour) bool { return b.DeleteAnnotation == release.AnnotationDeletes }))
	}
	// CAPZ copies the annotation to its own object and deletes by that copy, so the Machine's must go first.
	const risk = "low; a pending scale-in then takes another machine"
	if i.Machine != nil && i.Machine.Annotated(state.AnnotationDeleteMachine) {
		d.Do("If it should stay, remove the annotation from the Machine.", remedy.RemoveAnnotation(r.fleet, &i.Machine.Object, state.AnnotationDeleteMachine), risk)
	}
	if i.AMPM != nil {
		d.Do("If it should stay, remove CAPZ's copy of the annotation too.", remedy.RemoveAnnotation(r.fleet, &i.AMPM.Object, state.AnnotationDeleteMachine), risk)
	}
}

// timeIn reads the time that the cluster autoscaler writes as the annotation's value, or gives the zero time.
func timeIn(value string) time.Time {
	value, _, _ = strings.Cut(value, " m=")
	at, _ := time.Parse("2006-01-02 15:04:05 -0700 MST", value)
	return at
}
