package planning

import (
	"fmt"

	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/text"
)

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
