package checks

import (
	"time"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

var missingCheck = check{codes: []string{code.ScaleSetMissing}, pool: checkMissing}

func scaleSetMissing(pool *fleet.Pool) bool { return pool.Gone && pool.Provisioned() }

func checkMissing(r *run, pool *fleet.Pool) {
	if !scaleSetMissing(pool) {
		return
	}
	d := r.Add(code.ScaleSetMissing, report.Error, "Azure confirms that scale set %s is gone", pool.ID.ScaleSet).OnPool(pool).
		Saw("scale set "+pool.ID.String(), "GET", "404", time.Time{}).
		Then(report.MayHeal, "CAPZ creates the scale set again at its next reconcile, with new instances.").
		Look("Find out what deleted it.", remedy.ShowActivity(pool))
	if len(pool.Halts) > 0 {
		d.Then(report.DoesNotHeal, "CAPZ does not create it again until %s.", haltEnds(pool.Halts...))
	}
}
