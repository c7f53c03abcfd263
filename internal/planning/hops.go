package planning

import (
	"slices"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/planning/runbook"
	"github.com/capz-doctor/capz-doctor/internal/rules/image"
	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// replayHops returns what each hop does to a pool, and where the last leaves it. A hop starts where the one before ended.
func (p *planner) replayHops(s start, pool *fleet.Pool, hops []hop) ([]prediction, start) {
	results := make([]prediction, len(hops))
	for at, h := range hops {
		result := p.predictTarget(s, pool, h.Side)
		if !h.newCAPZ && result.verdict != report.EndlessRoll {
			// The core alone starts no roll in a pool, and ends none.
			results[at].verdict = report.Unchanged
			continue
		}
		if ref := result.image.Deployed(); len(result.outcome.Changes) > 0 && result.verdict != report.Unknown &&
			finding.Undeployable(p.ledger.Image(pool.Account(), pool.Location(), ref.Reference), ref) != "" {
			result.verdict = report.Blocked
		}
		if results[at] = result; result.replaces() || result.verdict == report.ModelOnly {
			s = s.after(result)
		}
	}
	return results, s
}

// beforeHops is the pool during the hops. Its proposed AzureMachinePool goes in first if that alone
// rolls nothing, as a pin does. The rest of a change follows the last hop.
func (p *planner) beforeHops(plan *poolPlan) *fleet.Pool {
	if p.Proposed == nil {
		return plan.observed
	}
	early := plan.observed.WithSpecOf(plan.pool)
	if alone := p.predictInstalled(plan.start, early); alone.verdict != report.Unchanged && !plan.today.covers(alone) {
		return plan.observed
	}
	return early
}

// planHops follows one pool along the path and through the change, and counts every replacement.
func (p *planner) planHops(plan *poolPlan, hops []hop) {
	pool, described := p.beforeHops(plan), p.Plans[plan.pool.Key()]
	results, end := p.replayHops(plan.start, pool, hops)
	pin := p.pinForHops(plan, pool, hops, results)
	p.addFirstSteps(plan, pool, pin, results)
	var rollsAt []string
	total := 0
	for at, result := range results {
		switch hop := &p.Path[at]; {
		case !hops[at].newCAPZ:
		case result.verdict == report.Unknown:
			hop.Unknown = append(hop.Unknown, pool.Key())
		case result.verdict == report.Blocked:
			hop.Blocked = append(hop.Blocked, pool.Key())
		case result.replaces():
			hop.Rolls, rollsAt, total = append(hop.Rolls, pool.Key()), append(rollsAt, hop.Version), total+result.outcome.Removed
		}
	}
	if len(rollsAt) == 0 {
		return
	}
	if pin != nil {
		described.Pin, described.PinCommand = pin, remedy.PinCommand(p.fleet, pool, *pin).String()
	}
	if last := p.predictTarget(end, plan.pool, p.Target); p.Proposed != nil && last.replaces() {
		rollsAt, total = append(rollsAt, "the change"), total+last.outcome.Removed
	}
	if plan.verdict == report.EndlessRoll || len(rollsAt) == 1 && plan.verdict != report.Unchanged && plan.verdict != report.ModelOnly {
		return
	}
	described.Replacements = &total
	d := planned(p.Add(code.PathRollsNodes, report.Warning, "on the way, the pool rolls at %s: %s in all", strings.Join(rollsAt, " and again at "), text.Count(total, "replacement"))).
		OnPool(pool).Then(report.DoesNotHeal, "Each release on the way applies its own default image and comparison.")
	if pin == nil {
		p.advisePause(d, pool, "Pause the pool before the first hop.")
		return
	}
	d.Do("Pin today's image before the first hop, which saves the rolls at the hops.", remedy.PinCommand(p.fleet, pool, *pin),
		"a pin stops following the Kubernetes version: remove it when that changes")
}

// pinForHops returns a pin with which no hop changes the pool, or nil if none is needed or none does that.
func (p *planner) pinForHops(plan *poolPlan, pool *fleet.Pool, hops []hop, results []prediction) *report.Pin {
	changes := func(result prediction) bool { return result.verdict != report.Unchanged }
	at := slices.IndexFunc(results, changes)
	if at < 0 {
		return nil
	}
	// A roll that is due anyway needs no pin, unless it would never end.
	if plan.today.replaces() && plan.today.covers(results[at]) && plan.verdict != report.EndlessRoll && results[at].verdict != report.EndlessRoll {
		return nil
	}
	first := &poolPlan{pool: pool, observed: plan.observed, start: plan.start, prediction: results[at], today: plan.today}
	if p.offerPin(first, hops[at].Side); first.pin == nil {
		return nil
	}
	if pinned, _ := p.replayHops(plan.start, pool.WithImage(new(plan.start.Set.Model.Image.ReadBack())), hops); slices.ContainsFunc(pinned, changes) {
		return nil
	}
	return first.pin
}

// addFirstSteps records what the runbook must do to a pool before the first hop, and the rolls that remain.
func (p *planner) addFirstSteps(plan *poolPlan, pool *fleet.Pool, pin *report.Pin, results []prediction) {
	today := plan.start.Set.Model.Image
	steps := &p.Procedure
	if first := results[0].verdict; plan.today.verdict == report.EndlessRoll && (first == report.Unchanged || first == report.Roll) {
		steps.Hops[0].Cures = append(steps.Hops[0].Cures, "the endless roll of "+pool.Key())
	}
	if named := pool.NamedImage(); pin == nil && plan.observed.NamedImage() == nil && named != nil && image.IsLatest(today, *named) {
		// The proposed change is itself a pin.
		pin = &report.Pin{Image: named.ForReport()}
	} else if p.edited(pool.Object) {
		steps.First = append(steps.First, pool.Key())
	}
	if pin != nil {
		moves := plan.pool.ImageRequest() != plan.observed.ImageRequest()
		if plan.pool.NamedImage() != nil {
			moves = !image.Same(plan.image.Deployed(), today)
		}
		steps.Pins = append(steps.Pins, runbook.Pin{Pool: plan.observed, Pin: *pin, Temporary: moves, StopsRoll: slices.ContainsFunc(results, prediction.replaces)})
		return
	}
	for at, result := range results {
		if result.verdict == report.Roll {
			steps.Hops[at].Rolls = append(steps.Hops[at].Rolls, &pool.Group)
		}
	}
}

// planCoreHops follows a control plane or a deployment through the hops that move the core. The path adds some that --core-to does not name.
func (p *planner) planCoreHops(plan *groupPlan, hops []hop) {
	g, core := plan.before, p.observed.Install.Core
	for at, h := range hops {
		if !h.newCore {
			continue
		}
		result := p.predictGroup(g, g, core, h.core)
		core = h.core
		if result.Verdict == report.Unknown {
			p.Path[at].Unknown = append(p.Path[at].Unknown, g.Key())
		}
		if result.Verdict != report.Roll || result.Cause != report.CauseUpgrade {
			continue
		}
		p.Path[at].Rolls, p.Procedure.Hops[at].Rolls = append(p.Path[at].Rolls, g.Key()), append(p.Procedure.Hops[at].Rolls, g)
		again := plan.Verdict == report.Roll && plan.Cause == report.CauseChange
		if plan.Verdict == report.Roll && plan.Cause == report.CauseUpgrade {
			return
		}
		d := planned(p.Add(code.PathRollsNodes, report.Warning, "on the way, it rolls at Cluster API %s", h.core)).OnGroup(g).
			Then(report.DoesNotHeal, "The roll starts as soon as the new core runs.").
			Advise("Plan with --core-to %s to see why, and which release avoids it.", h.core)
		if d.Detail = result.Reason; again && result.NodesReplaced != nil && plan.NodesReplaced != nil {
			plan.Replacements = new(*result.NodesReplaced + *plan.NodesReplaced)
			d.Summary += " and again at the change: " + text.Count(*plan.Replacements, "replacement") + " in all"
		}
		// Its new machines match, so later hops leave it alone.
		return
	}
}
