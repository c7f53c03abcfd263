package planning

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// planPath replays each pool through every hop. A hop starts where the one before ended.
func (p *planner) planPath(plans []*poolPlan) {
	from, to := p.Installed.Release.Version, p.Target.Release.Version
	var sides []Side
	for _, step := range p.Catalogue.Path(from, to) {
		sides = append(sides, Side{Name: step.Version, Release: step, Known: true})
	}
	sides = append(sides, p.Target)
	core := p.observed.Install.Core
	for _, side := range sides {
		hop := report.Hop{Version: side.Name, Core: side.Release.ClusterAPI, MinCore: side.Release.MinCore(), Rolls: []string{}}
		var newCore string
		switch {
		case side.Name == p.Target.Name && p.CoreTo != "" && p.CoreTo != core && !release.Before(p.CoreTo, hop.MinCore):
			newCore = p.CoreTo
		case hop.MinCore != "" && (release.Before(core, hop.MinCore) || core == "" && p.servesOnlyV1beta1()):
			newCore = hop.Core
		}
		hop.Command, core = remedy.Upgrade(p.observed, side.Name, newCore).String(), cmp.Or(newCore, core)
		p.Path = append(p.Path, hop)
	}
	for _, plan := range plans {
		if plan.observed != nil {
			p.replayHops(plan, sides)
		}
	}
	p.reportPath(from, to)
}

func (p *planner) replayHops(plan *poolPlan, sides []Side) {
	// A proposed pin goes in before the first hop, and a new Kubernetes version after the last.
	s, pool := plan.start, plan.observed.WithSpecOf(plan.pool)
	var rollsAt []string
	for at, side := range sides {
		result := plan.prediction
		if len(sides) > 1 || p.Proposed != nil {
			result = p.predictTarget(s, pool, side)
		}
		hop := &p.Path[at]
		if ref := result.image.Deployed(); len(result.outcome.Changes) > 0 && result.verdict != report.Unknown &&
			finding.Undeployable(p.ledger.Image(pool.Account(), pool.Location(), ref.Reference), ref) != "" {
			result.verdict = report.Blocked
		}
		switch result.verdict {
		case report.Unknown:
			hop.Unknown = append(hop.Unknown, pool.Key())
		case report.Blocked:
			hop.Blocked = append(hop.Blocked, pool.Key())
		case report.Roll, report.EndlessRoll:
			hop.Rolls, rollsAt = append(hop.Rolls, pool.Key()), append(rollsAt, side.Name)
			fallthrough
		case report.ModelOnly:
			s = s.after(result)
		}
	}
	targetRollsNothing := plan.verdict == report.Unchanged || plan.verdict == report.ModelOnly
	if len(rollsAt) > 1 && plan.verdict != report.EndlessRoll || len(rollsAt) > 0 && targetRollsNothing {
		d := planned(p.Add(code.PathRollsNodes, report.Warning, "going one minor at a time, the pool rolls at %s", strings.Join(rollsAt, " and again at "))).OnPool(pool).
			Then(report.DoesNotHeal, "Each release on the way applies its own default image and comparison.")
		d.Advise("Pin the image before the first hop, or pause the pool until the last. plan-upgrade --to %s gives the pin.", rollsAt[0])
	}
}

func (p *planner) reportPath(from, to string) {
	switch minors := release.MinorsBetween(from, to); {
	case p.Installed.Name == "" || from == "":
		p.ledger.Uncheck("the upgrade path, since the installed release is not known: name it with --from", "")
	case release.Before(to, from):
		planned(p.Add(code.UpgradeIsDowngrade, report.Warning, "%s is older than the installed %s", p.Target.Name, p.Installed.Name)).
			Then(report.DoesNotHeal, "clusterctl applies it all the same, and objects that were stored in newer forms may not load.").
			Advise("Check --to and --from. Cluster API does not support downgrades.")
	case minors > 1:
		d := planned(p.Add(code.UpgradeSkipsMinor, report.Warning, "%s to %s crosses %d minor releases, and CAPZ supports one at a time", p.Installed.Name, p.Target.Name, minors)).
			Then(report.DoesNotHeal, "clusterctl does not refuse the jump, but ASO may fail to start after it.")
		for _, hop := range p.Path {
			risk := "no pool rolls here"
			if touched := slices.Concat(hop.Rolls, hop.Blocked, hop.Unknown); len(touched) > 0 {
				risk = fmt.Sprintf("%d rolling, %d blocked, %d unknown: %s", len(hop.Rolls), len(hop.Blocked), len(hop.Unknown), text.List(touched, 5))
			}
			d.Do("Upgrade to "+hop.Version+", and wait until the fleet has settled.", remedy.Command(hop.Command), risk)
		}
	}
}

// servesOnlyV1beta1 reports whether the live cluster gave v1beta1 objects, which a reader takes only where v1beta2 is not served.
func (p *planner) servesOnlyV1beta1() bool {
	return p.observed.Live() && slices.ContainsFunc(p.observed.Clusters, func(c *fleet.Cluster) bool {
		return c.Object != nil && strings.HasSuffix(c.Object.APIVersion, "/v1beta1")
	})
}

func (p *planner) checkCore() {
	needed, core := p.Target.Release.MinCore(), p.observed.Install.Core
	_, unparsed := release.Parse(core)
	switch {
	case needed == "":
		return
	case unparsed != nil && p.servesOnlyV1beta1():
		core = "older than that"
	case unparsed != nil && !release.Before(p.CoreTo, needed):
		p.ledger.Uncheck("the Cluster API core, which must be "+needed+" or later", "")
		return
	case unparsed == nil && !release.Before(core, needed) && !release.Before(p.CoreTo, needed):
		return
	}
	d := planned(p.Add(code.CoreTooOld, report.Warning, "%s needs Cluster API %s or later, and the installed core is %s", p.Target.Name, needed, cmp.Or(core, "not known"))).
		Saw("Cluster API core", "version", cmp.Or(core, "not known"), time.Time{}).
		Then(report.DoesNotHeal, "It reads the %s API, and does not start on a core that lacks it. clusterctl does not object.", p.Target.Release.CoreAPI)
	if release.Before(p.CoreTo, needed) {
		d.Severity, d.Summary = report.Error, fmt.Sprintf("%s needs Cluster API %s or later, and --core-to is %s", p.Target.Name, needed, p.CoreTo)
	}
	d.Advise("Upgrade the core first, or in the same command, with a clusterctl of the new core's version.")
}
