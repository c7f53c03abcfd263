package planning

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/planning/feasibility"
	"github.com/capz-doctor/capz-doctor/internal/rules/clusterapi"
	"github.com/capz-doctor/capz-doctor/internal/rules/image"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// groupPlan is a control plane, a MachineDeployment or an AKS pool on its way through the planner.
type groupPlan struct {
	report.Plan
	// group is as proposed. before is nil where the change creates it.
	group, before *fleet.Group
	// going holds the machines that a roll replaces, or may replace.
	going []clusterapi.Machine
	pace  clusterapi.Pace
	// trigger is the known roll that an upgrade of the core meets.
	trigger *clusterapi.UpgradeRoll
	// today and next are the images of the next machine. Each is the zero Choice where it is not known.
	today, next image.Choice
	blocker     *finding.Draft
}

// planGroups predicts every group that is no scale set.
func (p *planner) planGroups() []*groupPlan {
	var plans []*groupPlan
	before := GroupsByKey(p.observed)
	for _, c := range p.fleet.Clusters {
		for _, g := range c.MachineGroups() {
			plan := p.predictGroup(g, before[GroupKey(g)], p.observed.Install.Core, p.CoreTo)
			p.accountForReads(plan)
			p.checkTemplates(plan)
			p.planImage(plan)
			plans = append(plans, plan)
		}
	}
	return plans
}

// accountForReads says what a plan rests on that was not read or is not known.
func (p *planner) accountForReads(plan *groupPlan) {
	if topologyOf(plan.group) != nil {
		p.ledger.NeedKind(state.KindClusterClass)
	}
	if plan.before == nil || plan.before.Object.Kind != state.KindKubeadmControlPlane {
		return
	}
	if _, known := clusterapi.Find(p.CoreTo); p.CoreTo != "" && !known {
		p.ledger.Uncheck("what Cluster API "+p.CoreTo+" newly holds against control-plane machines: read its release notes", "")
	}
	if plan.before.Manifest() {
		return
	}
	p.ledger.NeedKind(state.KindKubeadmConfig)
	if !p.observed.KindRead(state.KindKubeadmConfig, p.index().observedKinds[state.KindKubeadmConfig]) {
		p.ledger.Uncheck("control-plane machines against their own KubeadmConfigs", "")
	}
}

// installedGroupPlan is what happens to an observed group if nothing is touched.
func (p *planner) installedGroupPlan(g *fleet.Group) *report.Plan {
	return &p.predictGroup(g, g, p.observed.Install.Core, "").Plan
}

// predictGroup plans the step from one core to another, which is "" if the core stays.
func (p *planner) predictGroup(g, before *fleet.Group, core, coreTo string) *groupPlan {
	plan := &groupPlan{group: g, before: before, Plan: report.Plan{Verdict: report.Unchanged, Basis: report.BasisSpec}}
	switch {
	case before == nil:
		plan.Nodes, plan.Reason = new(0), "it has no machines yet"
	case g.Deleting():
		plan.Reason = "it is being deleted"
	case g.AKS != nil:
		p.predictAKS(plan)
	case g.ControlPlane != nil && g.Object.Kind != state.KindKubeadmControlPlane:
		p.predictOtherProvider(plan)
	default:
		p.predictMachines(plan, core, coreTo)
	}
	if g != before && before != nil && !g.Deleting() {
		if doubt := p.topologyDoubt(g, before); doubt != "" && (plan.Nodes == nil || *plan.Nodes > 0) {
			plan.doubt(doubt)
		}
		if g.ControlPlane != nil && controlPlaneName(before.Cluster) != "" && controlPlaneName(g.Cluster) != controlPlaneName(before.Cluster) {
			plan.doubt("the Cluster's spec.controlPlaneRef names another control plane, and it is not known what becomes of this one's machines")
		}
	}
	switch plan.Verdict {
	case report.Roll:
		plan.HeldBy = p.groupHolds(plan)
	case report.Unchanged, report.ModelOnly:
		plan.NodesReplaced = new(0)
	}
	return plan
}

func controlPlaneName(c *fleet.Cluster) string {
	return cmp.Or(c.Object, &state.Cluster{}).Spec.ControlPlaneRef.Name
}

// doubt makes the verdict unknown, unless the plan itself is sure to start a roll. Then only the count may be open.
func (plan *groupPlan) doubt(why string) {
	switch {
	case plan.Verdict == report.Unknown:
	case plan.Verdict != report.Roll || plan.Cause == report.CausePending:
		plan.Plan = report.Plan{Verdict: report.Unknown, Basis: plan.Basis, Nodes: plan.Nodes, Reason: why}
	case plan.NodesReplaced != nil && *plan.NodesReplaced < *plan.Nodes:
		plan.NodesReplaced, plan.Waves, plan.Replaced = nil, nil, nil
		fallthrough
	default:
		plan.Notes = append(plan.Notes, "Besides, "+why+".")
	}
}

func (plan *groupPlan) block(why string, d *finding.Draft) {
	if plan.Verdict != report.Blocked {
		plan.Verdict, plan.Reason, plan.blocker = report.Blocked, why, d
		plan.NodesReplaced, plan.Waves, plan.PeakInstances, plan.Replaced, plan.HeldBy = nil, nil, nil, nil, nil
		if plan.Cause == "" {
			plan.Cause = report.CauseChange
		}
	}
}

// predictOtherProvider knows no rules, so only a spec that stays as it is passes.
func (p *planner) predictOtherProvider(plan *groupPlan) {
	g := plan.group
	plan.Nodes, plan.Reason = new(countOf(plan.before)), "its spec stays as it is"
	fields := p.editedFields(plan, g.Object)
	if !clusterapi.SameVersion(wantedVersion(g), plan.before.Version()) {
		fields = append(fields, "spec.version")
	}
	if fields = slices.Compact(slices.Sorted(slices.Values(fields))); len(fields) > 0 {
		plan.doubt(fmt.Sprintf("%s, and the rules of %s are not known", sayDiffer(fields), g.Object.Kind))
		plan.Fields = fields
	}
}

// editOf returns the edit that the change makes to one of a planned group's objects, if it is accepted.
func (p *planner) editOf(plan *groupPlan, o *state.Object) *Edit {
	edit := p.index().edits[keyOf(p.observed, o)]
	if edit == nil || plan.group == plan.before || len(edit.Refusals) > 0 || clusterapi.Owned(o) {
		return nil
	}
	return edit
}

func (p *planner) editedFields(plan *groupPlan, o *state.Object) []string {
	if edit := p.editOf(plan, o); edit != nil {
		return clusterapi.FieldNames("", edit.Paths())
	}
	return nil
}

// sayDiffer gives "a differs" or "a, b differ".
func sayDiffer(fields []string) string {
	return text.List(fields, 3) + text.ByNumber(len(fields), " differs", " differ")
}

// finishGroup settles the verdict, and puts the group in the report.
func (p *planner) finishGroup(plan *groupPlan, obstacle *feasibility.Obstacle) {
	if obstacle != nil {
		plan.block(obstacle.Why, obstacle.Finding)
	}
	for _, o := range objectsOf(plan.group) {
		if edit := p.index().edits[keyOf(p.observed, o)]; edit != nil && len(edit.Refusals) > 0 {
			plan.Notes = append(plan.Notes, "The proposed "+o.Kind+" will be refused, so this is the plan of today's.")
			break
		}
	}
	p.reportGroup(plan)
	described := fleet.DescribeGroup(plan.group)
	described.CurrentImage, described.CurrentLabel = plan.CurrentImage, plan.CurrentLabel
	described.TargetImage, described.TargetLabel = plan.TargetImage, plan.TargetLabel
	described.Plan = &plan.Plan
	p.Groups = append(p.Groups, described)
}
