package planning

import (
	"github.com/capz-doctor/capz-doctor/internal/planning/feasibility"
	"github.com/capz-doctor/capz-doctor/internal/rules/image"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// rollOf says what a pool's prediction asks of Azure.
func (p *planner) rollOf(plan *poolPlan) *feasibility.Roll {
	roll := &feasibility.Roll{Group: &plan.pool.Group, Planned: plan.cause != report.CausePending, IfRefused: lostNodes(plan)}
	if next := plan.image.Deployed(); plan.image.Complete() && !plan.pool.Deleting() {
		roll.Image, roll.NewImage = next, plan.start.Uncreated || !image.Same(plan.start.Set.Model.Image, next)
	}
	roll.Writes = plan.verdict != report.Unknown && (roll.NewImage || plan.verdict != report.Unchanged)
	if plan.replaces() {
		// Pending capacity and surge nodes that exist are in Azure's usage already.
		roll.Surge = plan.outcome.Peak - plan.start.Set.Size()
	}
	return roll
}
