package feasibility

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
	roll *Roll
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

// checkQuota holds the surge of all the pools that roll together against each quota that they share.
func (c *checker) checkQuota(rolls []*Roll) {
	byKey := map[string]*counter{}
	for _, roll := range rolls {
		if roll.Surge > 0 && !c.blocked(roll) {
			c.addDemand(byKey, roll)
		}
	}
	// A roll draws on two counters, and gets one finding: the worst.
	reported := map[*Roll]bool{}
	keys := slices.Sorted(maps.Keys(byKey))
	for _, check := range []func(*counter, demand) bool{c.noNodeFits, c.surgeTooLarge, c.tooManyAtOnce} {
		for _, key := range keys {
			for _, d := range byKey[key].demands {
				reported[d.roll] = reported[d.roll] || check(byKey[key], d)
			}
		}
	}
}

func (c *checker) addDemand(counters map[string]*counter, roll *Roll) {
	pool := roll.Group.Pool
	quota := c.ledger.Quota(pool.Account(), pool.Location())
	if quota == nil {
		return
	}
	sizeName, region := pool.Size(), state.Region(pool.Location())
	at := slices.IndexFunc(quota.Sizes, func(s state.Size) bool { return strings.EqualFold(s.Name, sizeName) && s.VCPUs > 0 })
	if at < 0 {
		c.ledger.PoolGap(pool, report.GapRead, "quota for "+sizeName, "Azure does not list that size in "+region)
		return
	}
	names := []string{quota.Sizes[at].Family, "cores"}
	if pool.Spot() {
		names = []string{"lowPriorityCores"}
	}
	for _, name := range names {
		usage := slices.IndexFunc(quota.Usages, func(u state.Usage) bool { return strings.EqualFold(u.Name, name) })
		if usage < 0 {
			c.ledger.PoolGap(pool, report.GapRead, "quota "+name, "Azure reports no such usage in "+region)
			continue
		}
		key := quota.Key + "/" + strings.ToLower(name)
		if counters[key] == nil {
			counters[key] = &counter{usage: quota.Usages[usage], region: region}
		}
		counters[key].demands = append(counters[key].demands, demand{roll, roll.Surge, quota.Sizes[at].VCPUs})
	}
}

func (c *checker) noNodeFits(q *counter, d demand) bool {
	if d.perNode <= q.free() {
		return false
	}
	why := fmt.Sprintf("not one surge node fits the %s quota in %s (%d vCPUs needed, %d free)", q.usage.Name, q.region, d.perNode, q.free())
	c.block(d.roll, why, c.quotaFinding(q, d, report.Error, why).
		Advise("Raise the quota, or roll with maxSurge 0 and maxUnavailable 1, which takes a node away first."))
	return true
}

func (c *checker) surgeTooLarge(q *counter, d demand) bool {
	if d.vCPUs() <= q.free() {
		return false
	}
	summary := fmt.Sprintf("its surge of %s needs %d vCPUs, and the %s quota in %s has %d free", text.Count(d.nodes, "node"), d.vCPUs(), q.usage.Name, q.region, q.free())
	c.quotaFinding(q, d, report.Error, summary).Advise("Raise the quota, or lower maxSurge to %d.", q.free()/d.perNode)
	return true
}

func (c *checker) tooManyAtOnce(q *counter, d demand) bool {
	total := 0
	for _, other := range q.demands {
		if !c.blocked(other.roll) {
			total += other.vCPUs()
		}
	}
	if total <= q.free() {
		return false
	}
	pool := d.roll.Group.Pool
	summary := fmt.Sprintf("the pools that roll together need %d vCPUs of the %s quota in %s, which has %d free; they fit one at a time",
		total, q.usage.Name, q.region, q.free())
	c.quotaFinding(q, d, report.Warning, summary).
		Then(report.MayHeal, "The pools compete for the quota, and the writes of those that lose fail until some is free.").
		Do("To stagger them, pause each pool before the change.", remedy.PausePool(c.fleet, pool), "a paused pool neither scales nor heals").
		Do("Afterwards resume one pool at a time, and wait for its roll to end.", remedy.ResumePool(c.fleet, pool), "its roll starts at once")
	return true
}

func (c *checker) quotaFinding(q *counter, d demand, severity report.Severity, summary string) *finding.Draft {
	pool := d.roll.Group.Pool
	draft := c.Add(code.QuotaInsufficient, severity, "%s", summary).OnPool(pool).
		Saw("quota "+q.usage.Name+" in "+q.region, "used / limit", fmt.Sprintf("%d / %d", q.usage.Current, q.usage.Limit), time.Time{}).
		Saw(finding.Name(pool.Object), "surge", fmt.Sprintf("%d x %s", d.nodes, pool.Size()), time.Time{}).
		Then(report.DoesNotHeal, "Azure refuses a write that exceeds the quota, and CAPZ repeats it.").
		Look("See the quota.", remedy.Az(pool.Account().Subscription, "vm", "list-usage").With("-l", q.region, "-o", "table"))
	draft.Planned = d.roll.Planned
	return draft
}
