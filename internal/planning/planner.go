// Package planning predicts what a provider upgrade or a proposed change does
// to a fleet, by replaying CAPZ's rules, and verifies the prediction afterwards.
package planning

import (
	"cmp"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/planning/feasibility"
	"github.com/capz-doctor/capz-doctor/internal/planning/runbook"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// Side is one end of an upgrade.
type Side struct {
	// Name is the version or tag as the user knows it, or "" where it was not detected.
	Name string
	// Release has the behaviour. Its Version differs from Name where another release is assumed.
	Release release.Release
	// Known is false where nothing is known of its behaviour.
	Known bool
}

// place is the side's version on the upgrade path: its own, or else the release that it is taken for.
func (s Side) place() string { return cmp.Or(release.Base(s.Name), s.Release.Version) }

// Options are the inputs besides the fleet.
type Options struct {
	Catalogue         release.Catalogue
	Installed, Target Side
	// Upgrade is false where only a change is planned, so the controller stays as it is.
	Upgrade bool
	// SameRelease is true where the target is the installed release.
	SameRelease bool
	// Gates are the target's feature gates, or nil where they were not given.
	Gates  map[string]bool
	CoreTo string
	// Proposed is the fleet as it would be after the proposed change, or nil.
	Proposed *fleet.Fleet
	// Edits are the objects in scope that the proposed change writes.
	Edits []*Edit
}

// Result is what a plan adds to a report, besides findings and gaps.
type Result struct {
	// Plans is by the pool's key.
	Plans  map[string]*report.Plan
	Groups []report.MachineGroup
	Path   []report.Hop
	Notes  []string
	// Procedure is what the runbook needs besides the report.
	Procedure runbook.Procedure
}

type planner struct {
	*finding.List
	Options
	Result
	// observed is today's fleet, and fleet the one with the proposed change.
	observed, fleet *fleet.Fleet
	ledger          *fleet.Ledger
	// drifted is true once a conclusion has rested on unmodelled source.
	drifted       bool
	editedObjects map[*state.Object]bool
	// groupIndex is made when index is first called.
	groupIndex *groupIndex
}

// poolPlan is one pool on its way through the planner.
type poolPlan struct {
	pool, observed *fleet.Pool
	start          start
	prediction
	// today is what the installed release does if nothing is touched.
	today prediction
	cause report.Cause
	pin   *report.Pin
	// blocker is the finding about a look-up that blocks the pool.
	blocker *finding.Draft
	notes   []string
}

// conclude settles the verdict: the replay's, unless something keeps the roll from starting.
func (plan *poolPlan) conclude(obstacle *feasibility.Obstacle) {
	if obstacle != nil {
		plan.verdict, plan.why, plan.blocker = report.Blocked, obstacle.Why, obstacle.Finding
	}
}

// Run plans every pool, machine group and hop, and adds its findings to list.
func Run(f *fleet.Fleet, ledger *fleet.Ledger, list *finding.List, options Options) Result {
	p := newPlanner(f, ledger, list, options)
	if options.Upgrade {
		ledger.NeedUpgradeKinds()
	}
	observed := poolsByKey(f)
	var plans []*poolPlan
	var rolls []*feasibility.Roll
	for _, pool := range p.fleet.Pools {
		plan := p.planPool(pool, observed[pool.Key()])
		plans, rolls = append(plans, plan), append(rolls, p.rollOf(plan))
	}
	groups := p.planGroups()
	for _, plan := range groups {
		rolls = append(rolls, groupRollOf(plan))
	}
	obstacles := feasibility.Check(p.fleet, ledger, list, rolls)
	for i, plan := range plans {
		p.offerPin(plan, p.Target)
		plan.conclude(obstacles[rolls[i]])
		p.reportPool(plan)
		p.Plans[plan.pool.Key()] = p.describe(plan)
	}
	for i, plan := range groups {
		p.finishGroup(plan, obstacles[rolls[len(plans)+i]])
	}
	p.reportEdits()
	p.checkAzureMachines()
	p.planUpgrade(plans, groups)
	p.checkRelease()
	return p.Result
}

func newPlanner(f *fleet.Fleet, ledger *fleet.Ledger, list *finding.List, options Options) *planner {
	return &planner{
		List: list, Options: options, Result: Result{Plans: map[string]*report.Plan{}},
		observed: f, fleet: cmp.Or(options.Proposed, f), ledger: ledger,
	}
}

func poolsByKey(f *fleet.Fleet) map[string]*fleet.Pool {
	pools := make(map[string]*fleet.Pool, len(f.Pools))
	for _, pool := range f.Pools {
		pools[pool.Key()] = pool
	}
	return pools
}

// planPool predicts three times, to tell what is already due from what the upgrade and the change each add.
func (p *planner) planPool(pool, observed *fleet.Pool) *poolPlan {
	plan := &poolPlan{pool: pool, observed: observed, start: p.startOf(observed)}
	plan.prediction = p.predictTarget(plan.start, pool, p.Target)
	if observed == nil {
		plan.cause = report.CauseChange
		return plan
	}
	plan.today = p.predictInstalled(plan.start, observed)
	switch {
	case plan.today.covers(plan.prediction):
		plan.cause = report.CausePending
	case p.Proposed != nil && !p.predictTarget(plan.start, observed, p.Target).covers(plan.prediction):
		plan.cause = report.CauseChange
	case p.SameRelease && p.Proposed != nil && p.Gates != nil && plan.today.goal.SkipStale != plan.goal.SkipStale:
		// With the release kept, new gates are part of the proposed change.
		plan.cause = report.CauseChange
	case p.SameRelease:
		plan.cause = report.CausePending
	default:
		plan.cause = report.CauseUpgrade
	}
	return plan
}

// planned marks a finding as one that the upgrade or the change causes.
func planned(d *finding.Draft) *finding.Draft {
	d.Planned = true
	return d
}
