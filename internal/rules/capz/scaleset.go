package capz

import (
	"time"

	"github.com/capz-doctor/capz-doctor/internal/rules/image"
)

// MaxInstances bounds a replay. Azure itself allows 1,000 instances in a scale set.
const MaxInstances = 100_000

// Health is how CAPZ's strategy sees a machine.
type Health int

// The states that the strategy tells apart.
const (
	Ready Health = iota
	Unready
	// FailedOrDeleting machines go before all others.
	FailedOrDeleting
)

// NotYetCreated is the creation time of a machine that CAPZ has still to create.
var NotYetCreated = time.Unix(1<<40, 0)

// Cohort is one instance, or several that are not known one by one.
type Cohort struct {
	// ID is empty unless the cohort is one known instance.
	ID    string
	Count int
	Image image.Deployed
	// ImageUnknown is true where Image is the model's only because nothing tells otherwise.
	ImageUnknown bool
	// Created is the machine's creation time, by which the delete policy sorts.
	Created time.Time
	Health  Health
	// Annotated is true where the machine, or its Machine, has the delete-machine annotation.
	Annotated bool
	// Pending marks capacity that was asked for and does not exist yet.
	Pending bool
}

// ScaleSet is a scale set between two rounds. Its cohorts are oldest first.
type ScaleSet struct {
	Model   Model
	Cohorts []Cohort
	// LastReplicas is the pool's status.lastReconciledReplicas, or 0 where it has none.
	LastReplicas int
}

// Add appends a cohort, unless it is empty.
func (s *ScaleSet) Add(c Cohort) {
	if c.Count > 0 {
		s.Cohorts = append(s.Cohorts, c)
	}
}

// Size is the capacity: the instances that exist, and those that were asked for.
func (s ScaleSet) Size() int { return s.count(func(Cohort) bool { return true }) }

// Nodes counts the instances that exist.
func (s ScaleSet) Nodes() int { return s.count(func(c Cohort) bool { return !c.Pending }) }

func (s ScaleSet) count(match func(Cohort) bool) int {
	n := 0
	for _, c := range s.Cohorts {
		if match(c) {
			n += c.Count
		}
	}
	return n
}
