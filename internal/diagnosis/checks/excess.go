package checks

import (
	"slices"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/rules/capz"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// sayIfExcess corrects what follows for an unready machine that the installed release deletes as excess.
func (r *run) sayIfExcess(d *finding.Draft, i *fleet.Instance) {
	pool := i.Pool
	if pool == nil || !r.Catalogue.RulesOf(r.Installed).Behaviour.Selection.CountsUnready() || r.whySpared(i) != "" {
		return
	}
	outcome, done := r.outcomes[pool]
	if !done {
		forecast, _ := r.fleet.Forecast(pool, r.Installed, r.Catalogue)
		outcome, r.outcomes[pool] = forecast.Outcome, forecast.Outcome
	}
	_, taken := slices.BinarySearch(outcome.RemovedIDs, i.ID)
	switch {
	case taken && outcome.StalledBy == 0 && outcome.Open.IDs == capz.NoDoubt:
		d.Then(report.Heals, "This release deletes unready machines first when a pool has too many, so CAPZ removes it.")
	case outcome.Removed > 0 && outcome.StalledBy == 0:
		d.Then(report.MayHeal, "This release deletes unready machines first when a pool has too many, so CAPZ may remove it.")
	}
}
