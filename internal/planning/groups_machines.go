package planning

import (
	"cmp"
	"slices"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/rules/clusterapi"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// judged is what one pair of an installed and a target core makes of a group.
type judged struct {
	// today is with nothing touched, upgraded with the target core alone, and after with the change as well.
	today, upgraded, after clusterapi.Judgement
	trigger                *clusterapi.UpgradeRoll
	// later holds the fields in which only later machines differ.
	later []string
}

// predictMachines plans a MachineDeployment or a KubeadmControlPlane by Cluster API's rules.
func (p *planner) predictMachines(plan *groupPlan, core, coreTo string) {
	machines, ids := p.machinesOf(plan.before)
	all := p.judgeUnderEachCore(plan, machines, core, coreTo)
	// Any that finds a roll stands for the rest.
	j := slices.MaxFunc(all, func(a, b judged) int { return a.after.Outdated() - b.after.Outdated() })
	plan.Nodes, plan.Basis = new(len(machines)), basisOf(plan.before, ids)
	switch {
	case j.after.Outdated() > 0:
		p.describeGroupRoll(plan, j, machines, ids)
	case len(machines) == 0:
		plan.Reason = "it has no machines"
	case len(j.later) > 0:
		plan.Verdict, plan.Cause, plan.Fields = report.ModelOnly, report.CauseChange, j.later
		plan.Reason = sayDiffer(j.later) + ", which Cluster API does not hold against today's machines"
	default:
		plan.Reason = "every machine is up to date"
	}
	if after := rolloutOf(plan.group).After; after.After(p.observed.Now) {
		plan.Notes = append(plan.Notes, "A roll of every machine is scheduled for "+after.Format(time.RFC3339)+".")
	}
	if j.after.Doubt != "" {
		plan.doubt(j.after.Doubt)
	}
	if slices.ContainsFunc(all, func(other judged) bool { return !other.after.Agrees(j.after) }) {
		if slices.ContainsFunc(all, func(other judged) bool { return other.after.Outdated() == 0 }) {
			// Not even the roll itself is sure.
			plan.Verdict = report.Unchanged
		}
		about := cmp.Or(text.List(j.after.AllFields(), 3), "its KubeadmConfigs")
		plan.doubt("releases differ on " + about + ", and " + p.unknownCore())
		plan.NodesReplaced, plan.Waves, plan.Replaced = nil, nil, nil
	}
}

func (p *planner) unknownCore() string {
	installed := p.observed.Install.Core
	if _, known := clusterapi.Find(installed); known {
		installed = p.CoreTo
	}
	if installed == "" {
		return "the installed Cluster API was not found; add its Provider or Deployment to the input"
	}
	return "the rules of Cluster API " + installed + " are not known"
}

func (p *planner) judgeUnderEachCore(plan *groupPlan, machines []clusterapi.Machine, core, coreTo string) []judged {
	before, traits := plan.before, clusterapi.DeploymentTraits
	if before.ControlPlane != nil {
		traits = clusterapi.ControlPlaneTraits
	}
	floor := clusterapi.OldestWriter(before.Object, before.CoreStatus())
	for _, set := range before.MachineSets {
		floor = cmp.Or(floor, clusterapi.OldestWriter(&set.Object, &set.Status))
	}
	var all []judged
	for _, from := range clusterapi.Candidates(core, floor, traits) {
		targets := []clusterapi.Core{from}
		if coreTo != "" && coreTo != core {
			targets = clusterapi.Candidates(coreTo, cmp.Or(core, floor), traits)
		}
		for _, to := range targets {
			all = append(all, p.judge(plan, machines, from, to))
		}
	}
	// The controller's own count rules out the releases that would count otherwise.
	reported, known := clusterapi.Reported(before.CoreStatus())
	fitting := slices.DeleteFunc(slices.Clone(all), func(j judged) bool { return j.today.Outdated() != reported })
	if known && len(fitting) > 0 {
		return fitting
	}
	return all
}

func (p *planner) judge(plan *groupPlan, machines []clusterapi.Machine, from, to clusterapi.Core) judged {
	var j judged
	before, today, next := plan.before, wanted(plan.before), wanted(plan.group)
	var judge func(want state.Document, from, to clusterapi.Core) clusterapi.Judgement
	if before.Deployment != nil {
		d := clusterapi.Deployment{Today: before.Deployment, Sets: before.MachineSets, Machines: machines, Now: p.observed.Now}
		judge = func(want state.Document, _, to clusterapi.Core) clusterapi.Judgement {
			return d.Judge(want.(*state.MachineDeployment), to)
		}
		j.later = p.bootstrapEdits(plan, to)
	} else {
		_, known := clusterapi.Find(p.observed.Install.Core)
		c := clusterapi.ControlPlane{Today: before.ControlPlane, Machines: machines, Now: p.observed.Now, CoreUnknown: !known}
		judge = func(want state.Document, from, to clusterapi.Core) clusterapi.Judgement {
			judgement := c.Judge(want.(*state.ControlPlane), to)
			j.trigger = c.Upgrade(&judgement, from, to)
			return judgement
		}
		if plan.group.ControlPlane != before.ControlPlane {
			j.later = c.LaterFields(plan.group.ControlPlane, to)
		}
	}
	j.today = judge(today, from, from)
	if j.upgraded = j.today; from != to {
		j.upgraded = judge(today, from, to)
	}
	if j.after = j.upgraded; next != today {
		j.after = judge(next, from, to)
	}
	return j
}

func (p *planner) describeGroupRoll(plan *groupPlan, j judged, machines []clusterapi.Machine, ids []string) {
	g, outdated := plan.group, j.after.Outdated()
	plan.Verdict, plan.Fields, plan.NodesReplaced = report.Roll, j.after.AllFields(), &outdated
	plan.Reason = groupReason(plan.Fields)
	switch {
	case !j.upgraded.Covers(j.after):
		plan.Cause = report.CauseChange
	case !j.today.Covers(j.after):
		plan.Cause, plan.trigger = report.CauseUpgrade, j.trigger
	case waitsForPerson(plan.before) && !waitsForPerson(g):
		plan.Cause, plan.Reason = report.CauseChange, "the change releases a roll that was held: "+plan.Reason
	case !clusterapi.SameVersion(wantedVersion(plan.before), wantedVersion(g)) || templatesOf(plan.before)[0].Name != templatesOf(g)[0].Name:
		// The same machines go, but they are replaced with something else.
		plan.Cause = report.CauseChange
	default:
		plan.Cause = report.CausePending
	}
	for i, fields := range j.after.Fields {
		if len(fields) > 0 {
			plan.going, plan.Replaced = append(plan.going, machines[i]), append(plan.Replaced, ids[i])
		}
	}
	if slices.Sort(plan.Replaced); plan.Replaced[0] == "" || slices.Contains(plan.Fields, clusterapi.ByCount) && outdated < len(machines) {
		plan.Replaced = nil
	}
	if plan.pace = clusterapi.ControlPlanePace(rolloutOf(g).Strategy); g.Deployment != nil {
		plan.pace = clusterapi.DeploymentPace(rolloutOf(g).Strategy, g.Replicas())
	}
	if !waitsForPerson(g) {
		plan.Waves, plan.PeakInstances = new(plan.pace.Waves(outdated)), new(plan.pace.Peak(len(machines), g.Replicas(), outdated))
	}
	if j.after.FirstMayStay {
		plan.Notes = append(plan.Notes, "If the machine that ran kubeadm init still exists, it stays. The KubeadmConfigs that tell were not read.")
	}
	if p.observed.Install.CoreGates["InPlaceUpdates"] {
		plan.Notes = append(plan.Notes, "InPlaceUpdates is on, so a runtime extension may update these machines in place instead.")
	}
}

func groupReason(fields []string) string {
	var causes, plain []string
	for _, field := range fields {
		switch field {
		case clusterapi.ByCondition, clusterapi.ByCount:
			causes = append(causes, "the controller reports outdated machines")
		case "spec.rolloutAfter", "spec.rollout.after":
			causes = append(causes, field+" has passed")
		case "spec.rolloutBefore", "spec.rollout.before":
			causes = append(causes, "certificates expire within the days of "+field)
		default:
			plain = append(plain, field)
		}
	}
	if len(plain) > 0 {
		causes = slices.Insert(causes, 0, sayDiffer(plain))
	}
	return text.List(causes, len(causes))
}

func basisOf(g *fleet.Group, ids []string) report.Basis {
	if g.Manifest() && !slices.ContainsFunc(ids, func(id string) bool { return id != "" }) {
		return report.BasisSpec
	}
	return report.BasisStatus
}

func rolloutOf(g *fleet.Group) state.Rollout {
	switch {
	case g.Deployment != nil:
		return g.Deployment.Rollout()
	case g.ControlPlane != nil:
		return g.ControlPlane.Rollout()
	}
	return state.Rollout{}
}

// waitsForPerson reports whether a roll of the group makes no progress until someone acts.
func waitsForPerson(g *fleet.Group) bool {
	strategy := rolloutOf(g).Strategy
	return g.Paused() || g.Deployment != nil && strategy != nil && strategy.Type == clusterapi.OnDelete
}
