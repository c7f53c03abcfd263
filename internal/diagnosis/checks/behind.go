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
	cause := r.has(pool, code.OperationStuck, code.OperationStale, code.OperationOpen)
	stuck := cause.Code == code.OperationStuck
	untracked := i.AMPM == nil && pool.AMPMsRead
	// A MachinePool from a manifest has no list to be on.
	listKept := pool.KeepsIDList()
	unlisted := !i.OnList && listKept
	if !untracked && !unlisted && (!stuck || !inTransition(i)) {
		return
	}
	severity := report.Info
	switch since := cmp.Or(i.Created(), pool.Operation().Started); {
	case stuck:
		severity = cause.Severity
	case r.older(since, grace):
		severity = report.Warning
	}
	d := r.Add(code.InstanceBehindOperation, severity, "%s", roleBehind(i, stuck)).OnInstance(i)
	sawInstance(d, i)
	if untracked {
		d.Saw("AzureMachinePoolMachines of "+pool.Name, "spec.providerID", "none matches", time.Time{})
	}
	if unlisted {
		d.Saw(finding.Name(pool.MachinePool), "spec.providerIDList", "lacks it", time.Time{})
	}
	d.AzureError = finding.InstanceError(i)
	d.Then(cause.Heals, "%s", cause.Next)
	// A pause explains the wait, unless Azure itself says that the operation is stuck.
	if cause.Cause != nil || !stuck {
		r.awaitsReconcile(d, i.Cluster, pool)
	}
	d.Cause = cause

	taint, tainted := i.StartupTaint()
	switch alreadyAdvised := r.explained[i]; {
	case d.Severity == report.Info || alreadyAdvised:
	case i.Serving() && tainted && taint.Key == fleet.TaintClusterAPI:
		d.Do("Use the healthy nodes now, in WORKLOAD cluster "+i.Cluster.Name+".",
			remedy.LiftTaint(r.fleet, i, taint),
			"Cluster API has not yet synced their labels")
	case stuck && inTransition(i) && !i.Serving():
		d.Look("Look at what holds the operation up.", remedy.ShowVM(i))
		r.replace(d, i)
	case inTransition(i):
		d.Look("See what Azure is doing to it.", remedy.ShowVM(i))
	case cause.Cause == nil:
		d.Advise("Leave the instances that only wait: CAPZ takes them in when the operation ends.")
	}
	// A healthy instance that never joins is still a fault of its own.
	r.explained[i] = r.explained[i] || inTransition(i) || i.Serving()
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
