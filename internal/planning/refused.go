package planning

import (
	"fmt"

	"github.com/capz-doctor/capz-doctor/internal/rules/capz"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/text"
)

// lostNodes says how many nodes CAPZ deletes as stale although it cannot replace them.
func lostNodes(plan *poolPlan) string {
	if len(plan.outcome.Changes) == 0 {
		return ""
	}
	lost := capz.LostIfRefused(plan.start.Set, plan.goal)
	if lost == 0 {
		return ""
	}
	verb := "would"
	if plan.goal.Rules.TracksDuringOperation == release.Unknown {
		verb = "may"
	}
	return fmt.Sprintf("with maxUnavailable %d, %s %s be lost and not replaced", plan.goal.MaxUnavailable, text.Count(lost, "node"), verb)
}
