package planning

import (
	"cmp"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/rules/clusterapi"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// checkVersions reports the Kubernetes versions that will not work with their control plane, or with the core that the plan ends on.
func (p *planner) checkVersions(core string) {
	observed := GroupsByKey(p.observed)
	rolls := map[string]bool{}
	for _, g := range p.Groups {
		rolls[g.Namespace+"/"+g.Kind+"/"+g.Name] = g.Plan != nil && g.Plan.Verdict == report.Roll
	}
	install := p.observed.Install
	checksToday := clusterapi.GateOn(clusterapi.PreflightGate, install.Core, install.CoreGates)
	// A core that is not known is taken for a supported one, and all of those run the checks.
	checks := clusterapi.GateOn(clusterapi.PreflightGate, cmp.Or(core, p.Catalogue.Newest().ClusterAPI), clusterapi.ChosenGates(install.CoreGates, install.Core))
	for _, c := range p.fleet.Clusters {
		reported, plane := map[string]bool{}, controlPlaneVersion(c)
		for _, g := range c.Groups {
			if g.Deleting() {
				continue
			}
			was := observed[GroupKey(g)]
			moves := was == nil || !sameVersion(was.Version(), g.Version())
			if g.AKS == nil && (moves || core != install.Core) && !reported[g.Version()] {
				reported[g.Version()] = p.checkSupport(g, core, moves)
			}
			skew := skewOf(g, plane, checks)
			isNew := was == nil || skew != skewOf(was, controlPlaneVersion(was.Cluster), checksToday || install.Core == "" && checks)
			if stalls := skew.Check != "" && g.Replicas() > 0 && (moves || rolls[g.Namespace+"/"+g.Object.Kind+"/"+g.Name]); skew.Why != "" && (isNew || stalls) {
				p.reportSkew(g, skew, stalls)
			}
		}
	}
}

// controlPlaneVersion is the version that a cluster's control plane asks for, or "".
func controlPlaneVersion(c *fleet.Cluster) string {
	if g := c.ControlPlane(); g != nil {
		return g.Version()
	}
	for _, managed := range c.ASOManaged {
		if managed.Spec.Version != "" {
			return managed.Spec.Version
		}
	}
	if c.Infra != nil {
		return c.Infra.Spec.Version
	}
	return ""
}

func skewOf(g *fleet.Group, plane string, preflightChecks bool) clusterapi.Skew {
	if !preflightChecks {
		return clusterapi.SkewOf(g.Version(), plane, nil)
	}
	return clusterapi.SkewOf(g.Version(), plane, g.Deployment)
}

func (p *planner) reportSkew(g *fleet.Group, skew clusterapi.Skew, stalls bool) {
	d := planned(p.Add(code.VersionUnsupported, report.Warning, "%s", skew.Why)).OnGroup(g).
		Saw(finding.Name(g.Object), "version", g.Version(), time.Time{}).
		Then(report.DoesNotHeal, "Kubernetes does not support that, and new nodes may fail to join.").
		Advise("Move the control plane first, one minor at a time, and let the workers follow before it moves again.")
	d.Variant = "skew"
	switch {
	case stalls:
		d.Severity = report.Error
		d.Then(report.DoesNotHeal, "The rollout makes no machine: its MachineSet fails the preflight check %s.", skew.Check)
	case skew.Check != "":
		d.Then(report.DoesNotHeal, "The group can neither grow nor replace a machine: its MachineSet fails the preflight check %s.", skew.Check)
	}
}

// checkSupport reports whether it added a finding. moves is true where the version is new to the group.
func (p *planner) checkSupport(g *fleet.Group, core string, moves bool) bool {
	switch support := clusterapi.Supports(core, g.Version()); {
	case g.Version() == "" || support.Known && support.Supported:
	case !support.Known:
		p.ledger.Uncheck("whether the Cluster API core supports the Kubernetes version", g.Version())
	default:
		d := p.Add(code.VersionUnsupported, report.Warning, "Cluster API %s supports Kubernetes %s, and not %s", core, support.Range, g.Version()).OnGroup(g).
			Then(report.DoesNotHeal, "Nothing refuses it, but machines may fail to join, and control planes to upgrade.").
			Advise("Keep to that range, or plan a core that supports the version with --core-to.")
		today := clusterapi.Supports(p.observed.Install.Core, g.Version())
		d.Variant, d.Planned = "core", moves || today.Supported || !today.Known
		return true
	}
	return false
}
