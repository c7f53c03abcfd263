package capz

import (
	"fmt"
	"slices"

	"github.com/capz-doctor/capz-doctor/internal/rules/image"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
)

// Endless says why a roll never ends, and what would end it. Both cures can be needed.
type Endless struct {
	Reason string
	// ByBudget is true where maxUnavailable must go to 0, and ByPolicy where the delete policy must be Oldest.
	ByBudget, ByPolicy bool
	// ByUnready is true where the roll ends once the unready machines are gone.
	ByUnready bool
}

// ExplainEndless explains a replay whose outcome was endless.
func ExplainEndless(start ScaleSet, goal Goal) Endless {
	healthy := start
	healthy.Cohorts = slices.Clone(start.Cohorts)
	for i, c := range start.Cohorts {
		if c.Health == Unready {
			healthy.Cohorts[i].Health = Ready
		}
	}
	if !Replay(healthy, goal).Endless {
		return Endless{ByUnready: true, Reason: "CAPZ surges for an outdated machine that is not Ready, and deletes Ready ones in its place for as long as that lasts"}
	}
	endless := Endless{ByBudget: !goal.SkipStale && goal.MaxUnavailable > 0}
	outdated := image.NeverLatest(goal.Spec)
	if goal.Rules.Staleness == release.ByScaleSetImage {
		outdated = "Azure's list of a Flexible scale set's instances seems to lack their images"
	}
	outdated += ", so every new machine looks outdated, and "
	switch {
	case goal.SkipStale:
		endless.Reason = "with " + release.SkipModelGate + " the delete policy Newest always takes the new machine"
	case endless.ByBudget:
		endless.Reason = outdated + fmt.Sprintf("with maxUnavailable %d it is replaced in turn", goal.MaxUnavailable)
		goal.MaxSurge, goal.MaxUnavailable = max(goal.MaxSurge, 1), 0
	default:
		endless.Reason = outdated + "the delete policy Newest takes it before the old ones"
	}
	endless.ByPolicy = Replay(healthy, goal).Endless
	return endless
}

// EndedBy returns the nearest release after version under whose rules an endless roll ends.
func EndedBy(catalogue release.Catalogue, version string, start ScaleSet, goal Goal) (string, bool) {
	tried := goal.Rules
	fix, found := catalogue.FirstAfter(version, func(r release.Release) bool {
		if r.Behaviour == tried {
			return false
		}
		tried, goal.Rules = r.Behaviour, r.Behaviour
		return !Replay(start, goal).Endless
	})
	return fix.Version, found
}
