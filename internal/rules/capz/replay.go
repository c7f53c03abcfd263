package capz

import (
	"cmp"
	"slices"

	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// Goal is what the controller works towards.
type Goal struct {
	Model Model
	// Spec is the image as written, which is what older releases judge staleness by.
	Spec state.ImageSpec
	// Rules is the behaviour of the controller's release.
	Rules    release.Behaviour
	Replicas int
	Strategy
	Flexible bool
	// External: replicas are managed externally, so CAPZ neither surges nor deletes.
	External bool
	// SkipStale is the SkipMachinePoolModelReconciliation gate.
	SkipStale bool
}

// Outcome is where a replay ends. Where it can end in several ways, this is the worst.
type Outcome struct {
	Changes []string
	Endless bool
	// Removed counts the instances of the start that went, and RemovedIDs names those that have IDs, sorted.
	Removed    int
	RemovedIDs []string
	// Outdated counts those of them that were not on the wanted image.
	Outdated int
	// Undrained counts the instances that a lower capacity took, with no drain.
	Undrained int
	// Exposed counts those that a write of new bootstrap data would take in the same way.
	Exposed     int
	Waves, Peak int
	// StalledBy counts the unready machines, if part of this happens only once they are Ready.
	// RemovedAtStall is how many instances have gone by then.
	StalledBy, RemovedAtStall int
	// Shuffled is true where chance decides the order of today's machines.
	Shuffled bool
	Open     Open
	End      ScaleSet
}

// Doubt is something that the replay cannot know.
type Doubt int

// The doubts. Where several apply, the last one is reported.
const (
	NoDoubt Doubt = iota
	// Chance orders the machines, under the delete policy Random or among those made in the same second.
	Chance
	// UnknownImages: nothing tells which image each instance runs.
	UnknownImages
	// FlexibleListing: Azure's list of a Flexible scale set's instances may lack their images.
	FlexibleListing
)

// Open says which parts of an Outcome depend on a doubt.
type Open struct {
	Verdict, Nodes, IDs, Waves, Peak Doubt
	// Mildest is the verdict in the best case.
	Mildest report.Verdict
}

// Rolls tells a roll from a plain scale-down, which removes nodes with nothing about them changed.
func (o Outcome) Rolls() bool {
	return o.Removed > 0 && (len(o.Changes) > 0 || o.Outdated > 0)
}

// Verdict names the outcome.
func (o Outcome) Verdict() report.Verdict {
	switch {
	case o.Endless:
		return report.EndlessRoll
	case o.Rolls():
		return report.Roll
	case len(o.Changes) > 0:
		return report.ModelOnly
	}
	return report.Unchanged
}

// Replay runs CAPZ's loop until a round changes nothing or a state repeats. It takes
// new machines as Ready at once, and Azure as accepting and echoing every write.
func Replay(start ScaleSet, goal Goal) Outcome {
	outcome := replayEveryOrder(start, goal, scenario{})
	if slices.ContainsFunc(start.Cohorts, func(c Cohort) bool { return c.ImageUnknown }) {
		outcome.allowFor(replayEveryOrder(start, goal, scenario{olderImages: true}), UnknownImages)
	}
	if goal.Flexible && goal.Rules.Staleness == release.ByScaleSetImage {
		outcome.allowFor(replayEveryOrder(start, goal, scenario{noListedImages: true}), FlexibleListing)
	}
	return outcome
}

// LostIfRefused counts the machines that CAPZ deletes as stale, and cannot replace, while Azure refuses the new model.
func LostIfRefused(start ScaleSet, goal Goal) int {
	if goal.Rules.TracksDuringOperation == release.No {
		// Such a release chooses no machines while its write fails.
		return 0
	}
	pool := newReplay(start, goal, scenario{refused: true})
	pool.arrange(order{})
	outcome := pool.finish()
	if outcome.Outdated == 0 {
		return 0
	}
	return max(min(start.Nodes(), goal.Replicas)-outcome.End.Size(), 0)
}

// replayEveryOrder replays the extremes of what chance can do: each class of machine first, and each last.
func replayEveryOrder(start ScaleSet, goal Goal, s scenario) Outcome {
	pool := newReplay(start, goal, s)
	var finite, endless []Outcome
	for _, o := range pool.orders() {
		shuffled := pool.clone()
		shuffled.arrange(o)
		outcome := shuffled.finish()
		if outcome.Waves == 0 {
			// Whether anything is chosen does not depend on the order.
			return outcome
		}
		if outcome.Endless {
			endless = append(endless, outcome)
		} else {
			finite = append(finite, outcome)
		}
	}
	// A random order ends sooner or later, even where one fixed order does not.
	endsByChance := goal.random() && len(finite) > 0 && len(endless) > 0
	if !endsByChance {
		finite = append(finite, endless...)
	}
	outcome := finite[0]
	for _, other := range finite[1:] {
		outcome.allowFor(other, Chance)
	}
	if endsByChance {
		outcome.Open.Waves = Chance
	}
	if goal.random() && goal.SkipStale && outcome.Outdated > 0 && outcome.Removed < start.Nodes() && outcome.StalledBy > 0 {
		// Stale machines get no preference here, so CAPZ may pick every other machine before the last outdated one.
		outcome.Removed, outcome.Open.Nodes, outcome.Open.IDs, outcome.Open.Waves = start.Nodes(), Chance, Chance, Chance
	}
	return outcome
}

// allowFor merges another possible outcome into o. It keeps the worse of the two, and marks what differs as open.
func (o *Outcome) allowFor(other Outcome, doubt Doubt) {
	differs := func(own, others Doubt, same bool) Doubt {
		if same {
			return max(own, others)
		}
		return max(own, others, doubt)
	}
	a, b := o.Open, other.Open
	open := Open{
		Verdict: differs(a.Verdict, b.Verdict, o.Verdict() == other.Verdict()),
		Nodes:   differs(a.Nodes, b.Nodes, o.Removed == other.Removed),
		IDs:     differs(a.IDs, b.IDs, slices.Equal(o.RemovedIDs, other.RemovedIDs)),
		Waves:   differs(a.Waves, b.Waves, o.Waves == other.Waves),
		Peak:    differs(a.Peak, b.Peak, o.Peak == other.Peak),
		Mildest: slices.MinFunc([]report.Verdict{cmp.Or(a.Mildest, o.Verdict()), cmp.Or(b.Mildest, other.Verdict())}, compareVerdicts),
	}
	stalledBy := max(o.StalledBy, other.StalledBy)
	if cmp.Or(compareVerdicts(other.Verdict(), o.Verdict()), other.Removed-o.Removed) > 0 {
		*o = other
	}
	o.Open, o.StalledBy = open, stalledBy
}

func compareVerdicts(a, b report.Verdict) int {
	mildestFirst := []report.Verdict{report.Unchanged, report.ModelOnly, report.Roll, report.EndlessRoll}
	return slices.Index(mildestFirst, a) - slices.Index(mildestFirst, b)
}
