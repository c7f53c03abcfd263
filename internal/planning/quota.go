package planning

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// demand is what one pool's surge asks of one quota counter.
type demand struct {
	plan *poolPlan
	// perNode is in vCPUs.
	nodes, perNode int
}

func (d demand) vCPUs() int { return d.nodes * d.perNode }

// counter is one quota of one subscription and region, with all that draws on it.
type counter struct {
	usage   state.Usage
	region  string
	demands []demand
}

func (c *counter) free() int { return max(c.usage.Limit-c.usage.Current, 0) }

// total leaves out the pools that are blocked, since they never get their surge.
func (c *counter) total() int {
	total := 0
	for _, d := range c.demands {
		if d.plan.verdict != report.Blocked {
			total += d.vCPUs()
		}
	}
	return total
}

// checkQuota holds the surge of all the pools that roll together against each quota that they share.
func (p *planner) checkQuota(plans []*poolPlan) {
	byKey := map[string]*counter{}
	for _, plan := range plans {
		p.addDemand(byKey, plan)
	}
	var counters []*counter
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		counters = append(counters, byKey[key])
	}
	reported := map[*poolPlan]bool{}
	each := func(short func(*counter, demand) bool, add func(*counter, demand)) {
		for _, c := range counters {
			for _, d := range c.demands {
				if !reported[d.plan] && short(c, d) {
					reported[d.plan] = true
					add(c, d)
				}
			}
		}
	}
	each(func(c *counter, d demand) bool { return d.perNode > c.free() }, func(c *counter, d demand) {
		d.plan.verdict = report.Blocked
		d.plan.why = fmt.Sprintf("not one surge node fits the %s quota in %s (%d vCPUs needed, %d free)", c.usage.Name, c.region, d.perNode, c.free())
		d.plan.blocker = p.quotaFinding(c, d, report.Error, d.plan.why).Advise("Raise the quota, or roll with maxSurge 0 and maxUnavailable 1, which takes a node away first.")
	})
	each(func(c *counter, d demand) bool { return d.vCPUs() > c.free() }, func(c *counter, d demand) {
		summary := fmt.Sprintf("its surge of %s needs %d vCPUs, and the %s quota in %s has %d free", text.Count(d.nodes, "node"), d.vCPUs(), c.usage.Name, c.region, c.free())
		p.quotaFinding(c, d, report.Error, summary).Advise("Raise the quota, or lower maxSurge to %d.", c.free()/d.perNode)
	})
	each(func(c *counter, _ demand) bool { return c.total() > c.free() }, p.adviseStagger)
}

func (p *planner) addDemand(counters map[string]*counter, plan *poolPlan) {
	pool := plan.pool
	// Pending capacity and surge nodes that exist are in Azure's usage already.
	nodes := plan.outcome.Peak - plan.start.set.Size()
	if !plan.replaces() || nodes <= 0 {
		return
	}
	quota := p.ledger.Quota(pool.Account(), pool.Location())
	if quota == nil {
		return
	}
	sizeName, region := pool.Size(), state.Region(pool.Location())
	at := slices.IndexFunc(quota.Sizes, func(s state.Size) bool { return strings.EqualFold(s.Name, sizeName) && s.VCPUs > 0 })
	if at < 0 {
		p.ledger.PoolGap(pool, report.GapRead, "quota for "+sizeName, "Azure does not list that size in "+region)
		return
	}
	names := []string{quota.Sizes[at].Family, "cores"}
	if pool.Spot() {
		names = []string{"lowPriorityCores"}
	}
	for _, name := range names {
		usage := slices.IndexFunc(quota.Usages, func(u state.Usage) bool { return strings.EqualFold(u.Name, name) })
		if usage < 0 {
			p.ledger.PoolGap(pool, report.GapRead, "quota "+name, "Azure reports no such usage in "+region)
			continue
		}
		key := quota.Key + "/" + strings.ToLower(name)
		if counters[key] == nil {
			counters[key] = &counter{usage: quota.Usages[usage], region: region}
		}
		counters[key].demands = append(counters[key].demands, demand{plan, nodes, quota.Sizes[at].VCPUs})
	}
}

func (p *planner) quotaFinding(c *counter, d demand, severity report.Severity, summary string) *finding.Draft {
	pool := d.plan.pool
	draft := p.Add(code.QuotaInsufficient, severity, "%s", summary).OnPool(pool).
		Saw("quota "+c.usage.Name+" in "+c.region, "used / limit", fmt.Sprintf("%d / %d", c.usage.Current, c.usage.Limit), time.Time{}).
		Saw(finding.Name(pool.Object), "surge", fmt.Sprintf("%d x %s", d.nodes, pool.Size()), time.Time{}).
		Then(report.DoesNotHeal, "Azure refuses a write that exceeds the quota, and CAPZ repeats it.").
		Look("See the quota.", remedy.Az(pool.Account().Subscription, "vm", "list-usage").With("-l", c.region, "-o", "table"))
	draft.Planned = d.plan.cause != report.CausePending
	return draft
}

func (p *planner) adviseStagger(c *counter, d demand) {
	summary := fmt.Sprintf("the pools that roll together need %d vCPUs of the %s quota in %s, which has %d free; they fit one at a time",
		c.total(), c.usage.Name, c.region, c.free())
	p.quotaFinding(c, d, report.Warning, summary).
		Then(report.MayHeal, "The pools compete for the quota, and the writes of those that lose fail until some is free.").
		Do("To stagger them, pause each pool before the change.", remedy.PausePool(p.fleet, d.plan.pool), "a paused pool neither scales nor heals").
		Do("Afterwards resume one pool at a time, and wait for its roll to end.", remedy.ResumePool(p.fleet, d.plan.pool), "its roll starts at once")
}
