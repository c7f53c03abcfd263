package checks

import (
	"time"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

var missingCheck = check{codes: []string{code.ScaleSetMissing}, pool: checkMissing}

func checkMissing(r *run, pool *fleet.Pool) {
	if !pool.Gone || !pool.Provisioned() {
		return
	}
	d := r.cause(pool, r.Add(code.ScaleSetMissing, report.Error, "Azure confirms that scale set %s is gone", pool.ID.ScaleSet)).
		Saw("scale set "+pool.ID.String(), "GET", "404", time.Time{}).
		Then(report.MayHeal, "CAPZ creates the scale set again at its next reconcile, with new instances.").
		Look("Find out what deleted it.", remedy.ShowActivity(pool))
	if halt := r.halt(pool.Cluster, pool); halt != nil {
		d.Then(report.DoesNotHeal, "CAPZ does not create it again until %s.", haltPhrase(halt))
	}
}
