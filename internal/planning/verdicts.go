package planning

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/internal/rules/capz"
	"github.com/capz-doctor/capz-doctor/internal/rules/image"
	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// reportPool turns a pool's verdict into findings.
func (p *planner) reportPool(plan *poolPlan) {
	pool := plan.pool
	p.checkPinnedVersion(plan)
	var d *finding.Draft
	switch plan.verdict {
	case report.Unchanged:
		return
	case report.Unknown:
		// An unknown release is one gap, and not one for each pool.
		if p.Target.Known {
			p.ledger.PoolGap(pool, report.GapVerdict, "verdict", plan.why)
		}
	case report.Blocked:
		if d = plan.blocker; d == nil {
			d = p.unresolvable(plan.why).OnPool(pool)
		}
	case report.ModelOnly:
		d = p.Add(code.ModelChanges, report.Warning, "the model changes (%s), and today's nodes stay", strings.Join(plan.outcome.Changes, ", ")).OnPool(pool).
			Then(report.DoesNotHeal, "CAPZ writes the model, so new nodes differ from the old.")
	case report.EndlessRoll:
		d = p.endless(plan)
	case report.Roll:
		d = p.roll(plan)
	}
	if d != nil {
		d.Planned = plan.cause != report.CausePending
		if plan.verdict != report.Blocked {
			d.Detail = p.reason(plan)
			sawModel(d, plan)
		}
		if holds := p.heldBy(pool); len(holds) > 0 && plan.verdict != report.Blocked {
			d.Next += " For now it is held by " + strings.Join(holds, " and ") + "."
		}
		p.advisePin(d, plan)
	}
	if plan.verdict != report.Blocked {
		p.checkOS(plan)
		p.checkShrink(plan)
	}
}

func (p *planner) unresolvable(why string) *finding.Draft {
	return p.Add(code.ImageUnresolvable, report.Error, "%s resolves no image: %s", p.Target.Name, why).
		Then(report.DoesNotHeal, "Every reconcile fails before it reaches Azure, and no failure mark shows it.").
		Advise("Correct the version or the annotation, or name an image, before the change.")
}

func (p *planner) roll(plan *poolPlan) *finding.Draft {
	nodes := fmt.Sprintf("%d of %s", plan.outcome.Removed, text.Count(plan.start.Set.Nodes(), "node"))
	if plan.nodesOpen {
		nodes = "an unknown number of nodes"
	}
	var d *finding.Draft
	switch plan.cause {
	case report.CauseUpgrade:
		d = p.Add(code.UpgradeRollsNodes, report.Error, "the upgrade to %s replaces %s", p.Target.Name, nodes).
			Then(report.DoesNotHeal, "The roll starts as soon as the new controller runs.")
	case report.CauseChange:
		severity := report.Error
		if namesNewImage(plan) {
			severity = report.Warning
		}
		d = p.Add(code.ChangeRollsNodes, severity, "the proposed change replaces %s", nodes).
			Then(report.DoesNotHeal, "The roll starts as soon as the change is applied.")
	default:
		d = p.Add(code.RollPending, report.Warning, "CAPZ is already due to replace %s", nodes).
			Then(report.Heals, "The roll goes on with or without an upgrade.")
	}
	if plan.pin == nil {
		d.Do("To choose the time of the roll, pause the pool first.", remedy.PausePool(p.fleet, plan.pool), "a paused pool neither scales nor heals")
	}
	return d.OnPool(plan.pool)
}

// namesNewImage reports whether the change asks for the roll in so many words.
func namesNewImage(plan *poolPlan) bool {
	if !slices.Contains(plan.outcome.Changes, capz.FieldImage) {
		return false
	}
	if plan.pool.NamedImage() == nil {
		return !sameVersion(plan.observed.ImageRequest().KubernetesVersion, plan.pool.ImageRequest().KubernetesVersion)
	}
	return !reflect.DeepEqual(plan.observed.NamedImage(), plan.pool.NamedImage()) &&
		!image.Equivalent(plan.start.Set.Model.Image.Reference, plan.image.Deployed().Reference)
}

func sameVersion(a, b string) bool { return strings.TrimPrefix(a, "v") == strings.TrimPrefix(b, "v") }

func (p *planner) endless(plan *poolPlan) *finding.Draft {
	d := p.Add(code.RollEndless, report.Error, "nodes are replaced without end").OnPool(plan.pool).
		Then(report.DoesNotHeal, "CAPZ goes on creating and deleting machines until the spec changes.")
	endless := capz.ExplainEndless(plan.start.Set, plan.goal)
	if endless.ByBudget {
		d.StopChurn(p.fleet, plan.pool, plan.goal.MaxSurge)
	}
	if endless.ByPolicy {
		d.Do("Let the old machines go first.", remedy.Patch(p.fleet, plan.pool.Object, `{"spec":{"strategy":{"rollingUpdate":{"deletePolicy":"Oldest"}}}}`),
			"the pool then rolls once, completely")
	}
	return d
}

func sawModel(d *finding.Draft, plan *poolPlan) {
	for _, field := range plan.outcome.Changes {
		d.Saw("scale set "+plan.pool.ID.ScaleSet+" (by "+string(plan.start.Basis)+")", field, plan.start.Set.Model.Describe(field), time.Time{}).
			Saw(finding.Name(plan.pool.Object), field+" afterwards", plan.goal.Model.Describe(field), time.Time{})
	}
}

func (p *planner) checkOS(plan *poolPlan) {
	if !plan.start.known() || !plan.image.Complete() && plan.verdict == report.Unknown {
		return
	}
	if d := p.osChange(plan.start.Set.Model.Image, plan.image); d != nil {
		d.OnPool(plan.pool).Planned = plan.cause != report.CausePending
	}
}

// osChange adds os-changes if the next image is for another OS release than today's, and otherwise returns nil.
func (p *planner) osChange(today image.Deployed, next image.Choice) *finding.Draft {
	from, to := image.OSOf(today.Reference), image.OSOf(next.Deployed().Reference)
	if !from.Differs(to) {
		return nil
	}
	severity, verb := report.Warning, "changes"
	if to.Older(from) {
		severity, verb = report.Error, "goes BACK"
	}
	d := p.Add(code.OSChanges, severity, "the OS %s from %s to %s", verb, from, to).
		Saw("image today", "reference", today.Reference.String(), time.Time{}).
		Saw("image afterwards", "reference", next.Deployed().Reference.String(), time.Time{}).
		Then(report.DoesNotHeal, "Every new node runs %s.", to).
		Advise("Test the workloads and node agents on %s, or name an image of the OS that you want.", to)
	if to.Older(from) {
		d.Detail = next.Rule
	}
	return d
}

func (p *planner) checkShrink(plan *poolPlan) {
	pool, capacity := plan.pool, plan.start.Set.Size()
	if !plan.goal.External || plan.outcome.Undrained == 0 || plan.verdict == report.Unknown {
		return
	}
	d := p.Add(code.PoolShrinks, report.Error, "the model's write carries %d replicas, so Azure deletes %s with no drain",
		pool.Replicas(), text.Count(plan.outcome.Undrained, "node")).OnPool(pool).
		Saw("scale set "+pool.ID.ScaleSet, "sku.capacity", strconv.Itoa(capacity), time.Time{}).
		Saw(finding.Name(pool.MachinePool), "spec.replicas", strconv.Itoa(pool.Replicas()), time.Time{}).
		Then(report.DoesNotHeal, "CAPZ copies the capacity to the MachinePool only after its write.").
		Do("Bring the MachinePool up to the capacity first, and keep Git from setting replicas.",
			remedy.Patch(p.fleet, pool.MachinePool, fmt.Sprintf(`{"spec":{"replicas":%d}}`, capacity)), "low; Azure has that many already")
	d.Planned = plan.cause != report.CausePending
}

// checkPinnedVersion reports the trap of a forgotten pin.
func (p *planner) checkPinnedVersion(plan *poolPlan) {
	pool, before := plan.pool, plan.observed
	d := p.VersionMismatch(pool.NamedImage(), pool.Object, pool.ImageRequest().KubernetesVersion)
	if d == nil {
		return
	}
	d.OnPool(pool)
	if before == nil || !sameVersion(before.ImageRequest().KubernetesVersion, pool.ImageRequest().KubernetesVersion) ||
		!reflect.DeepEqual(before.NamedImage(), pool.NamedImage()) && !image.Same(plan.start.Set.Model.Image, plan.image.Deployed()) {
		planned(d).Severity = report.Error
	}
}
