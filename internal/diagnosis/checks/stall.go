package checks

import (
	"time"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

var stallCheck = check{codes: []string{code.RollStalled}, pool: checkStall}

func checkStall(r *run, pool *fleet.Pool) {
	var old []*fleet.Instance
	var newest time.Time
	underWay := pool.Operation() != nil
	for _, i := range pool.Instances {
		underWay = underWay || i.Leaving() || inTransition(i)
		if i.Created().After(newest) {
			newest = i.Created()
		}
		if !i.Leaving() && !i.Gone && i.State() != fleet.Failed && (i.Outdated() || i.OnOtherSize()) {
			old = append(old, i)
		}
	}
	byDesign := pool.External() || r.skipsStale() && (pool.Flexible() || r.maxSurge(pool) <= 0 || pool.ScaleSet == nil)
	if len(old) == 0 || !byDesign && (underWay || !newest.IsZero() && !r.older(newest, r.StuckAfter)) {
		return
	}
	d := r.Add(code.RollStalled, report.Warning, "%d of %s %s on an older image or size",
		len(old), text.Count(len(pool.Instances), "instance"), text.ByNumber(len(old), "is", "are")).OnPool(pool)
	var ids []string
	for _, i := range old {
		ids = append(ids, i.ID)
	}
	d.Saw("scale set "+pool.ID.ScaleSet, "instances not on the model", text.List(ids, 20), newest)
	forecast, known := r.fleet.Forecast(pool, r.Installed, r.Catalogue)
	unready := forecast.Outcome.StalledBy
	switch {
	case pool.External():
		d.Severity = report.Info
		d.Then(report.DoesNotHeal, "Replicas are managed externally, so CAPZ leaves old instances by design.")
	case byDesign || r.skipsStale():
		d.Severity = report.Info
		d.Then(report.DoesNotHeal, "%s is on, so CAPZ leaves old instances by design.", release.SkipModelGate)
	case awaitsReconcile(d, pool.Halts...):
	case scaleSetFault(pool).any():
		d.AwaitsWrite = true
		d.Then(report.DoesNotHeal, "The roll goes on once the scale set's write succeeds.")
	case unready > 0:
		d.Then(report.MayHeal, "The roll waits for %s to become ready.", text.Count(unready, "machine")).Advise("Fix or replace the unready machines first.")
	case known && forecast.Outcome.Rolls():
		d.Then(report.MayHeal, "By its rules CAPZ should be replacing them, and nothing is under way.").
			Look("Read the controller's log.", remedy.ControllerLog(r.fleet))
	default:
		d.Then(report.DoesNotHeal, "Nothing is under way. CAPZ replaces only the surged number after a change of size, and in a Flexible pool.").
			Advise("When it suits you, replace the old Machines one at a time, waiting for each new Node: instances %s.", text.List(ids, 10))
	}
}
