package checks

import (
	"cmp"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

var behindCheck = check{codes: []string{code.InstanceBehindOperation}, instance: checkBehind}

func checkBehind(r *run, i *fleet.Instance) {
	pool := i.Pool
	if pool == nil || pool.Operation() == nil || i.Gone || i.VM == nil && i.AMPM == nil {
		return
	}
	op := pool.Operation()
	stuck := r.operationCode(op) == code.OperationStuck
	untracked := i.AMPM == nil && pool.AMPMsRead
	// A MachinePool from a manifest has no list to be on.
	unlisted := !i.OnList && pool.KeepsIDList()
	if !untracked && !unlisted && (!stuck || !inTransition(i)) {
		return
	}
	severity := report.Info
	switch since := cmp.Or(i.Created(), op.Started); {
	case stuck:
		severity = report.Error
	case r.older(since, grace):
		severity = report.Warning
	}
	d := r.Add(code.InstanceBehindOperation, severity, "%s", roleBehind(i, stuck)).OnInstance(i).Began(op.Started)
	sawInstance(d, i)
	if untracked {
		d.Saw("AzureMachinePoolMachines of "+pool.Name, "spec.providerID", "none matches", time.Time{})
	}
	if unlisted {
		d.Saw(finding.Name(pool.MachinePool), "spec.providerIDList", "lacks it", time.Time{})
	}
	d.AzureError = finding.InstanceError(i)
	unpolled := r.sayWhatFollows(d, op, pool.Halts, true)
	if !stuck {
		awaitsReconcile(d, pool.Halts...)
	}

	taint, tainted := i.StartupTaint()
	switch {
	case d.Severity == report.Info || i.State() == fleet.Failed:
		// A Failed instance gets its remedy from instance-failed.
	case i.Serving() && tainted && taint.Key == fleet.TaintClusterAPI:
		d.Do("Use the healthy nodes now, in WORKLOAD cluster "+i.Cluster.Name+".",
			remedy.LiftTaint(r.fleet, i, taint),
			"Cluster API has not yet synced their labels")
	case stuck && inTransition(i) && !i.Serving():
		d.Look("Look at what holds the operation up.", remedy.ShowVM(i))
		r.replace(d, i)
	case inTransition(i):
		d.Look("See what Azure is doing to it.", remedy.ShowVM(i))
	case !unpolled:
		d.Advise("Leave the instances that only wait: CAPZ takes them in when the operation ends.")
	}
}

func roleBehind(i *fleet.Instance, stuck bool) string {
	switch {
	case i.State() == fleet.Failed:
		return "Failed, and waiting for the operation"
	case inTransition(i) && i.Serving():
		return "still " + i.State() + ", but serving: do not delete"
	case inTransition(i) && stuck:
		return "LIKELY CAUSE: still " + i.State()
	case inTransition(i):
		return "still " + i.State()
	case i.Serving():
		return "healthy, waiting: do not delete"
	}
	return "waiting for the operation: do not delete"
}
