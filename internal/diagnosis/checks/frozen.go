package checks

import (
	"cmp"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

var frozenCheck = check{codes: []string{code.PoolFrozen}, pool: checkFrozen}

func checkFrozen(r *run, pool *fleet.Pool) {
	if !pool.Frozen() {
		return
	}
	amp, mark := pool.Object, pool.Status().FailureMark
	d := r.Add(code.PoolFrozen, report.Error, "the AzureMachinePool has a failure mark, so nothing in the pool reconciles").OnPool(pool)
	d.Detail = text.Clip(cmp.Or(mark.FailureMessage, mark.FailureReason), 300)
	sawMark(d, amp, mark)
	d.Then(report.DoesNotHeal, "CAPZ skips the pool and its machines for as long as the mark is set. Nothing clears it.")
	d.Look("First make sure that the region offers the pool's vmSize, and correct the spec if not.",
		remedy.ListSizes(pool.ID.Subscription, pool.Location(), pool.Size()))
	d.Do("Clear the mark on the AzureMachinePool.", remedy.ClearMark(r.fleet, amp), "pending changes start at once, a roll included: see plan-upgrade")
	if pool.HasMP {
		d.Do("Then clear its copy on the MachinePool.", remedy.ClearMark(r.fleet, pool.MachinePool), "low; it changes only the status")
	}
}
