package planning

import (
	"fmt"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/rules/image"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// checkAvailability asks whether the target image can be deployed, and blocks a pool that would move to one that cannot.
func (p *planner) checkAvailability(plan *poolPlan) {
	pool, w := plan.pool, plan.wish
	if w.unknown != "" || w.rejected != "" || !complete(w.deployed.Reference) || pool.Deleting() {
		return
	}
	fact := p.ledger.Image(pool.Account(), pool.Location(), w.deployed.Reference)
	d := p.Unavailable(fact, w.deployed, pool.Account(), pool.Location())
	if d == nil {
		return
	}
	moves := plan.start.uncreated || !image.Same(plan.start.set.Model.Image, w.deployed)
	d.OnPool(pool).Planned = moves && plan.cause != report.CausePending
	problem := finding.Undeployable(fact, w.deployed)
	if problem == "" || plan.verdict == report.Unknown || !moves && plan.verdict == report.Unchanged {
		return
	}
	d.Then(report.DoesNotHeal, "Azure refuses every write to the scale set, so the pool can neither roll nor grow.")
	if lost := p.lostNodes(plan); lost != "" {
		d.Summary += "; " + lost
	}
	plan.blocker = d
	plan.verdict, plan.why = report.Blocked, fmt.Sprintf("in %s, the image %s %s", state.Region(pool.Location()), image.Label(w.deployed.Reference), problem)
}

// lostNodes says how many nodes CAPZ deletes as stale although it cannot replace them.
func (p *planner) lostNodes(plan *poolPlan) string {
	goal := plan.goal
	lost := min(goal.MaxUnavailable, goal.Replicas, plan.outcome.Removed)
	if lost <= 0 || goal.External || goal.SkipStale {
		return ""
	}
	nodes := fmt.Sprintf("with maxUnavailable %d, %s", goal.MaxUnavailable, text.Count(lost, "node"))
	switch p.Target.Release.Behaviour.TracksDuringOperation {
	case release.No:
		// Such a release chooses no machines while its write fails.
		return ""
	case release.Yes:
		return nodes + " would be lost and not replaced"
	}
	return nodes + " may be lost and not replaced"
}

// complete reports whether a reference names one image: a Marketplace one may still lack its version.
func complete(ref report.Image) bool {
	return ref.String() != "" && (ref.Publisher == "" || ref.Version != "")
}
