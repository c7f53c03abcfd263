package capz

import (
	"slices"

	"github.com/capz-doctor/capz-doctor/internal/rules/image"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// MaxInstances bounds a replay. Azure itself allows 1,000 instances in a scale set.
const MaxInstances = 100_000

// Cohort is a run of instances of neighbouring age on one image. Counting runs
// keeps a round's cost independent of the pool's size.
type Cohort struct {
	Image image.Deployed
	Count int
	// IDs is empty where the instances are not known one by one.
	IDs []string
	// Pending marks capacity that was asked for and does not exist yet.
	Pending bool
}

// ScaleSet is a scale set between two rounds. Its cohorts are oldest first.
type ScaleSet struct {
	Model   Model
	Cohorts []Cohort
}

// Add appends a cohort, joining it to the last where they are alike.
func (s *ScaleSet) Add(c Cohort) {
	if c.Count <= 0 {
		return
	}
	if n := len(s.Cohorts); n > 0 {
		last := &s.Cohorts[n-1]
		if last.Image == c.Image && last.Pending == c.Pending && (len(last.IDs) == 0) == (len(c.IDs) == 0) {
			last.Count += c.Count
			last.IDs = append(last.IDs, c.IDs...)
			return
		}
	}
	c.IDs = slices.Clone(c.IDs)
	s.Cohorts = append(s.Cohorts, c)
}

// Nodes counts the instances that exist.
func (s ScaleSet) Nodes() int {
	n := 0
	for _, c := range s.Cohorts {
		if !c.Pending {
			n += c.Count
		}
	}
	return n
}

// Goal is what the controller works towards.
type Goal struct {
	Model Model
	// Spec is the image as written, which is what staleness is judged by.
	Spec     report.ImageSpec
	Compared release.ModelFields
	Replicas int
	Strategy
	Flexible bool
	// External: replicas are managed externally, so CAPZ neither surges nor deletes.
	External bool
	// SkipStale is the SkipMachinePoolModelReconciliation gate.
	SkipStale bool
}

// Outcome is where a replay ends.
type Outcome struct {
	Changes []string
	Endless bool
	// Removed counts the instances of the start that went, and RemovedIDs names those that have IDs.
	Removed    int
	RemovedIDs []string
	// Outdated counts those of them that were not on the wanted image.
	Outdated int
	// Undrained counts the instances that a lower capacity took, with no drain.
	Undrained   int
	Waves, Peak int
	End         ScaleSet
}

// Rolls tells a roll from a plain scale-down, which removes nodes with nothing about them changed.
func (o Outcome) Rolls() bool {
	return o.Removed > 0 && (len(o.Changes) > 0 || o.Outdated > 0)
}

// Replay runs CAPZ's loop until a round changes nothing or a state repeats. It
// takes every machine as Ready, and Azure as accepting and echoing every write.
// A Random delete policy is replayed as Oldest.
func Replay(start ScaleSet, goal Goal) Outcome {
	pool := newReplay(start, goal)
	modelChanged := len(pool.Changes) > 0
	// Instances that the replay made are alike, so their number and that of the others is the whole state.
	seen := map[int]bool{}
	for {
		before, older := pool.size(), pool.size()-pool.made()
		wrote, shrunk := pool.write(modelChanged)
		modelChanged = false
		pool.Peak = max(pool.Peak, before, pool.size())
		deleted := pool.deleteSelected()
		if deleted+shrunk > 0 {
			pool.Waves++
		}
		if !wrote && deleted == 0 {
			break
		}
		if pool.size()-pool.made() != older {
			clear(seen)
		}
		if pool.Endless = seen[pool.made()]; pool.Endless {
			break
		}
		seen[pool.made()] = true
	}
	pool.End.Model = goal.Model
	for _, c := range pool.runs {
		pool.End.Add(Cohort{Image: c.Image, Count: c.Count})
	}
	return pool.Outcome
}

// Size is the capacity: the instances that exist, and those that were asked for.
func (s ScaleSet) Size() int {
	n := 0
	for _, c := range s.Cohorts {
		n += c.Count
	}
	return n
}
