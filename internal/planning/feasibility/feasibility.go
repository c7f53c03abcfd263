// Package feasibility says whether a predicted roll can finish. Every kind of
// group goes through the same checks. They add findings and name what blocks a
// roll; the verdict is the planner's.
package feasibility

import (
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/rules/image"
)

// Roll is what a plan asks of one group. It may ask for nothing.
type Roll struct {
	// Group is as proposed, so it has the size of the new machines.
	Group *fleet.Group
	// Planned is false where all this would happen without the upgrade or the change.
	Planned bool
	// Writes is true where Azure will be asked for a new model or a new machine.
	Writes bool
	// Image is empty where it is not known in full. NewImage is true if it is not today's.
	Image    image.Deployed
	NewImage bool
	// Surge counts the machines that the peak has beyond today's.
	Surge int
	// IfRefused says what a refused write costs besides, such as nodes that are deleted all the same.
	IfRefused string
}

// Obstacle is what keeps a roll from starting.
type Obstacle struct {
	Why     string
	Finding *finding.Draft
}

type checker struct {
	*finding.List
	fleet     *fleet.Fleet
	ledger    *fleet.Ledger
	obstacles map[*Roll]*Obstacle
}

// Check holds the rolls, which run at the same time, against what Azure offers. It returns the first obstacle of each that is blocked.
func Check(f *fleet.Fleet, ledger *fleet.Ledger, list *finding.List, rolls []*Roll) map[*Roll]*Obstacle {
	c := &checker{List: list, fleet: f, ledger: ledger, obstacles: map[*Roll]*Obstacle{}}
	for _, roll := range rolls {
		c.checkImage(roll)
	}
	c.checkQuota(rolls)
	return c.obstacles
}

func (c *checker) blocked(roll *Roll) bool { return c.obstacles[roll] != nil }

func (c *checker) block(roll *Roll, why string, d *finding.Draft) {
	if !c.blocked(roll) {
		c.obstacles[roll] = &Obstacle{Why: why, Finding: d}
	}
}
