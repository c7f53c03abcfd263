package planning

import (
	"time"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/rules/image"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// planGroups says what the next machine of each MachineDeployment and control plane gets.
func (p *planner) planGroups() {
	key := func(g *fleet.Group) string { return g.Cluster.Namespace + "/" + finding.Name(g.Object) }
	observed := map[string]*fleet.Group{}
	for _, c := range p.observed.Clusters {
		for _, group := range c.MachineGroups() {
			observed[key(group)] = group
		}
	}
	for _, c := range p.fleet.Clusters {
		for _, group := range c.MachineGroups() {
			if group.AKS == nil {
				p.planGroup(group, observed[key(group)])
			}
		}
	}
}

// nextImage is the zero Choice where the image is not known. The error is one with which CAPZ fails.
func (p *planner) nextImage(side Side, group *fleet.Group) (image.Choice, error) {
	if group == nil || group.Template == nil {
		return image.Choice{}, nil
	}
	choice, err := p.ledger.NextImage(side.Release, group)
	if image.Rejected(err) {
		return image.Choice{}, err
	}
	return choice, nil
}

func (p *planner) planGroup(group, before *fleet.Group) {
	c := group.Cluster
	place := func(d *finding.Draft) *finding.Draft { return d.InCluster(c).On(group.Object) }
	today, rejectedToday := p.nextImage(p.Installed, before)
	next, rejected := p.nextImage(p.Target, group)
	rolls := before != nil && (!sameVersion(before.Version(), group.Version()) || before.TemplateName != group.TemplateName)
	if rolls {
		place(p.groupRoll(group, before, today, next))
	}
	if group.Template == nil {
		if p.observed.Read(state.ReadKind, state.KindAzureMachineTemplate).Outcome != state.Failed {
			p.ledger.Uncheck("the image of AzureMachineTemplates that were not read", group.TemplateName)
		}
		return
	}
	named := group.Template.Spec.Template.Spec.Image
	described := fleet.DescribeGroup(group)
	described.CurrentImage, described.CurrentLabel = imageAndLabel(today.Deployed())
	described.TargetImage, described.TargetLabel = imageAndLabel(next.Deployed())
	p.Groups = append(p.Groups, described)

	if d := p.VersionMismatch(named, &group.Template.Object, group.Version()); d != nil {
		if place(d); rolls {
			planned(d).Severity = report.Error
		}
	}
	if rejected != nil {
		place(p.unresolvable(rejected.Error())).Planned = rejectedToday == nil
		return
	}
	changes, decided := image.Differ(today, next)
	if next.Complete() {
		if d := p.Unavailable(p.ledger.Image(c.Account, c.Location, next.Deployed().Reference), next.Deployed(), c.Account, c.Location); d != nil {
			d.InCluster(c).On(&group.Template.Object).Planned = changes || before == nil
		}
	}
	if !decided && named == nil && before != nil && (!p.SameRelease || rolls) {
		p.ledger.Uncheck("whether the default image changes for the next machine", group.Object.Metadata.Name)
	}
	if !changes {
		return
	}
	if d := p.osChange(today.Deployed(), next); d != nil {
		planned(place(d))
	}
	if !rolls && named == nil {
		planned(place(p.Add(code.FutureMachinesChange, report.Warning, "nothing rolls, but the next machine gets %s instead of %s", described.TargetLabel, described.CurrentLabel))).
			Saw(finding.Name(&group.Template.Object), "spec.template.spec.image", "unset", time.Time{}).
			Then(report.DoesNotHeal, "Existing VMs stay. The next scale-up, remediation or rollout uses the new default, so the group becomes mixed.").
			Advise("Pinning needs a new template, which would roll it. Check the new image now, and pin at the next planned rollout.")
	}
}

// groupRoll reports Cluster API's own rollout, which any new version or template starts.
func (p *planner) groupRoll(group, before *fleet.Group, today, next image.Choice) *finding.Draft {
	severity, what := report.Warning, "version "+group.Version()
	if sameVersion(before.Version(), group.Version()) {
		what = "template " + group.TemplateName
		if differ, _ := image.Differ(today, next); !differ || group.Template.Spec.Template.Spec.Image == nil {
			severity = report.Error
		}
	}
	return planned(p.Add(code.ChangeRollsNodes, severity, "the proposed %s replaces every machine", what)).
		Then(report.DoesNotHeal, "Cluster API rolls it out by the %s's own strategy.", group.Object.Kind).
		Advise("Make sure that the rollout is meant.")
}

// checkTopologies reports a new version in a Cluster's topology, which Cluster API passes on to all its machines.
func (p *planner) checkTopologies() {
	today := map[string]string{}
	for _, c := range p.observed.Clusters {
		if c.Object != nil {
			today[c.Key()] = c.Object.Spec.Topology.Version
		}
	}
	for _, c := range p.fleet.Clusters {
		if c.Object == nil {
			continue
		}
		if from, to := today[c.Key()], c.Object.Spec.Topology.Version; from != "" && to != "" && !sameVersion(from, to) {
			planned(p.Add(code.ChangeRollsNodes, report.Warning, "the proposed topology version %s replaces every machine of the topology", to)).
				InCluster(c).On(&c.Object.Object).
				Then(report.DoesNotHeal, "Cluster API rolls the control plane, and then the workers.").
				Advise("Plan with --kubernetes-version %s to see the images that they get.", to)
		}
	}
}

// checkAzureMachines finds existing machines whose default image the target rejects: it is resolved at every reconcile.
func (p *planner) checkAzureMachines() {
	for _, c := range p.fleet.Clusters {
		for _, i := range c.Machines {
			spec := i.AzureMachine.Spec.VMSpec
			if spec.Image != nil || i.Leaving() {
				continue
			}
			if i.Machine == nil {
				p.ledger.Uncheck("the default image of AzureMachines whose Machine was not read", c.Name)
				continue
			}
			request := fleet.ImageRequest(i.Machine.Spec.Version, spec, i.AzureMachine.Metadata.Annotations)
			if _, err := image.Next(p.Target.Release, nil, request); image.Rejected(err) {
				_, errToday := image.Next(p.Installed.Release, nil, request)
				p.unresolvable(err.Error()).OnInstance(i).Planned = !image.Rejected(errToday)
			}
		}
	}
}
