package planning

import (
	"fmt"

	"github.com/capz-doctor/capz-doctor/internal/planning/feasibility"
	"github.com/capz-doctor/capz-doctor/internal/rules/image"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// rollOf says what a pool's prediction asks of Azure.
func (p *planner) rollOf(plan *poolPlan) *feasibility.Roll {
	roll := &feasibility.Roll{Group: &plan.pool.Group, Planned: plan.cause != report.CausePending, IfRefused: p.lostNodes(plan)}
	if w := plan.wish; w.unknown == "" && w.rejected == "" && complete(w.deployed.Reference) && !plan.pool.Deleting() {
		roll.Image, roll.NewImage = w.deployed, plan.start.uncreated || !image.Same(plan.start.set.Model.Image, w.deployed)
	}
	roll.Writes = plan.verdict != report.Unknown && (roll.NewImage || plan.verdict != report.Unchanged)
	if plan.replaces() {
		// Pending capacity and surge nodes that exist are in Azure's usage already.
		roll.Surge = plan.outcome.Peak - plan.start.set.Size()
	}
	return roll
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
