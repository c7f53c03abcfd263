package capz

import (
	"fmt"

	"github.com/capz-doctor/capz-doctor/internal/rules/image"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
)

// Endless says why a roll never ends, and what would end it. Both cures can be needed.
type Endless struct {
	Reason string
	// ByBudget is true where maxUnavailable must go to 0, and ByPolicy where the delete policy must be Oldest.
	ByBudget, ByPolicy bool
}

// ExplainEndless explains a replay whose outcome was endless.
func ExplainEndless(start ScaleSet, goal Goal) Endless {
	endless := Endless{ByBudget: !goal.SkipStale && goal.MaxUnavailable > 0}
	outdated := image.NeverLatest(goal.Spec) + ", so every new machine looks outdated, and "
	switch {
	case goal.SkipStale:
		endless.Reason = "with " + release.SkipModelGate + " the delete policy Newest always takes the new machine"
	case endless.ByBudget:
		endless.Reason = outdated + fmt.Sprintf("with maxUnavailable %d it is replaced in turn", goal.MaxUnavailable)
		goal.MaxSurge, goal.MaxUnavailable = max(goal.MaxSurge, 1), 0
	default:
		endless.Reason = outdated + "the delete policy Newest takes it before the old ones"
	}
	endless.ByPolicy = Replay(start, goal).Endless
	return endless
}
