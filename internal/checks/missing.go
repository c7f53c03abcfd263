package checks

import (
	"time"

	"github.com/capz-doctor/capz-doctor/internal/finding"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

var missingCheck = check{codes: []string{finding.ScaleSetMissing}, pool: checkMissing}

func checkMissing(r *run, pool *fleet.Pool) {
	if !pool.Gone || !pool.Provisioned() {
		return
	}
	d := r.cause(pool, r.Add(finding.ScaleSetMissing, report.Error, "Azure confirms that scale set %s is gone", pool.ID.ScaleSet)).
		Saw("scale set "+pool.ID.String(), "GET", "404", time.Time{}).
		Then(report.MayHeal, "CAPZ creates the scale set again at its next reconcile, with new instances.").
		Look("Find out what deleted it.", pool.AzActivity().With("--offset", "7d", "-o", "table"))
	if halt := r.halt(pool.Cluster, pool); halt != nil {
		d.Then(report.DoesNotHeal, "CAPZ does not create it again until %s.", haltPhrase(halt))
	}
}
