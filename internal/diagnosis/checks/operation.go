package checks

import (
	"cmp"
	"fmt"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

var operationCheck = check{
	codes: []string{code.OperationOpen, code.OperationStuck, code.OperationStale},
	cluster: func(r *run, c *fleet.Cluster) {
		for _, op := range c.Operations {
			r.judgeOperation(op, c, nil, func(d *finding.Draft) { d.InCluster(c).On(op.Holder) })
		}
	},
	pool: func(r *run, pool *fleet.Pool) {
		for _, op := range pool.Operations {
			r.judgeOperation(op, pool.Cluster, pool, func(d *finding.Draft) { d.OnPool(pool) })
		}
	},
	instance: func(r *run, i *fleet.Instance) {
		for _, op := range i.Operations {
			r.judgeOperation(op, i.Cluster, i.Pool, func(d *finding.Draft) { d.OnInstance(i) })
		}
	},
}

// staleAfter is how long CAPZ may take to notice that an operation has ended.
const staleAfter = 10 * time.Minute

func (r *run) judgeOperation(op *fleet.Operation, c *fleet.Cluster, pool *fleet.Pool, place func(*finding.Draft)) {
	onScaleSet := pool != nil && op == pool.Operation()
	what := op.ServiceName + " " + op.Type + " of " + op.Name
	if onScaleSet {
		what = "scale set " + op.Type
	}
	var d *finding.Draft
	switch {
	case op.Ended() && r.older(cmp.Or(op.Azure.EndTime, op.Started), staleAfter):
		d = r.staleOperation(op, what)
	case op.Ended():
		d = r.Add(code.OperationOpen, report.Info, "%s has just ended in Azure (%s)", what, op.Azure.Status).
			Then(report.Heals, "CAPZ sees that at its next poll, and goes on.")
	case r.older(op.Started, r.StuckAfter):
		d = r.Add(code.OperationStuck, report.Error, "%s open %s", what, r.openFor(op)).
			Then(report.MayHeal, "CAPZ only polls it, and does nothing else for the %s until it ends.", op.Holder.Kind)
	default:
		d = r.Add(code.OperationOpen, report.Info, "%s open %s", what, r.openFor(op)).
			Then(report.Heals, "CAPZ polls it, and goes on when it ends.")
	}
	place(d)
	d.Variant = op.ServiceName + "/" + op.Name
	d.Saw(finding.Name(op.Holder), "status.longRunningOperationStates", op.Type+" "+op.ServiceName+" "+op.Name, op.Started)
	if op.Azure != nil {
		d.Saw("operation "+op.ID, "status", op.Azure.Status, cmp.Or(op.Azure.EndTime, op.Azure.StartTime))
		d.AzureError = finding.Innermost(op.Azure.Error)
	}
	if onScaleSet {
		r.cause(pool, d)
		if !op.Ended() {
			r.describeHoldUp(d, pool)
		}
	}
	// No one polls while CAPZ is halted, which explains a held operation but not one that Azure says still runs.
	if (op.Azure == nil || op.Ended()) && r.awaitsReconcile(d, c, pool) {
		d.Remedy = nil
		return
	}
	if d.Code == code.OperationStuck {
		if !onScaleSet {
			d.Look("See what the controller says of it.", remedy.ControllerLog(r.fleet))
		}
		d.Advise("Do not clear longRunningOperationStates: that cancels nothing in Azure.")
	}
}

func (r *run) openFor(op *fleet.Operation) string {
	switch {
	case op.Started.IsZero():
		return "for an unknown time"
	case op.EstimatedFrom != "":
		return fmt.Sprintf("for about %s (estimated from %s; no status from Azure)", r.age(op.Started), op.EstimatedFrom)
	}
	return fmt.Sprintf("for %s (Azure: since %s)", r.age(op.Started), op.Started.UTC().Format("15:04:05Z"))
}

func (r *run) staleOperation(op *fleet.Operation, what string) *finding.Draft {
	d := r.Add(code.OperationStale, report.Warning, "%s ended %s ago in Azure (%s), yet the %s still holds it",
		what, r.age(cmp.Or(op.Azure.EndTime, op.Started)), op.Azure.Status, op.Holder.Kind).
		Then(report.MayHeal, "CAPZ should have seen that within a minute. Until it does, it starts nothing new here.")
	if op.Failed() && r.Installed.Behaviour.ForgetsFailedOperation == release.No {
		d.Then(report.DoesNotHeal, "This release never drops an operation that failed%s.",
			r.fixedIn(func(b release.Behaviour) bool { return b.ForgetsFailedOperation == release.Yes }))
	}
	return d.Look("Check that the controller reconciles and can sign in.", remedy.ControllerLog(r.fleet)).
		Do("As a last resort, drop the stored operations.",
			remedy.ForgetOperations(r.fleet, op.Holder),
			"CAPZ forgets every operation on this object, and may send its write again")
}

// describeHoldUp says what an open write to a scale set waits on, and what waits on it.
func (r *run) describeHoldUp(d *finding.Draft, pool *fleet.Pool) {
	switch r.Installed.Behaviour.TracksDuringOperation {
	case release.No:
		d.Next = fmt.Sprintf("CAPZ only polls, and neither creates nor deletes Machines until it ends%s.",
			r.fixedIn(func(b release.Behaviour) bool { return b.TracksDuringOperation == release.Yes }))
	case release.Yes:
		d.Next = "CAPZ records new instances, but scale-in, rolls, the clean-up of Failed instances and any new write wait until it ends."
	default:
		d.Next = "Scale-in, rolls, the clean-up of Failed instances and any new write wait until it ends. Older releases create no Machines either."
	}
	if d.Code != code.OperationStuck {
		return
	}
	var waitingOn []string
	for _, i := range pool.Instances {
		if inTransition(i) {
			waitingOn = append(waitingOn, i.ID)
		}
	}
	if len(waitingOn) > 0 {
		d.Summary += ", waiting on " + text.ByNumber(len(waitingOn), "instance ", "instances ") + text.List(waitingOn, 5)
		return
	}
	d.Look("No instance is seen to hold it up. List them in Azure.", remedy.ListInstances(pool))
}

func inTransition(i *fleet.Instance) bool {
	return i.State() == fleet.Creating || i.State() == fleet.Updating
}
