// Package checks finds what is wrong with a fleet now. Each check is a pure
// function of the joined State, in a file of its own and in the one list below.
package checks

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

const (
	// DefaultStuckAfter is how long an operation, a join or a deletion may take.
	DefaultStuckAfter = 30 * time.Minute
	// grace is how long a state that ordinary scaling passes through stays info.
	grace = 15 * time.Minute
)

// Options are the inputs besides the fleet.
type Options struct {
	Catalogue release.Catalogue
	// Installed may have any behaviour unknown.
	Installed  release.Release
	StuckAfter time.Duration
}

// check looks at each thing for which it has a function. Only the deleting
// ones see what is being deleted, and they see nothing else.
type check struct {
	codes    []string
	fleet    func(*run)
	cluster  func(*run, *fleet.Cluster)
	pool     func(*run, *fleet.Pool)
	instance func(*run, *fleet.Instance)
	// withoutAMP is set where pool can judge one whose AzureMachinePool was not read.
	withoutAMP bool

	deletingCluster  func(*run, *fleet.Cluster)
	deletingPool     func(*run, *fleet.Pool)
	deletingInstance func(*run, *fleet.Instance)
}

// all is in order of cause: a check may refer to the findings of those before it.
var all = []check{
	controllerCheck, pauseCheck, frozenCheck, clusterRequestCheck, missingCheck, operationCheck, scaleSetCheck,
	failedCheck, machineCheck, requestCheck, behindCheck, untrackedCheck, markCheck, stoppedCheck,
	providerIDCheck, joinCheck, orphanCheck, nodeCheck, deletionCheck, deleteRequestCheck,
	neverMatchesCheck, stallCheck, imageCheck,
}

// run is one pass over a fleet.
type run struct {
	*finding.List
	Options
	fleet  *fleet.Fleet
	ledger *fleet.Ledger

	controllerDown *finding.Draft
	pausedClusters map[*fleet.Cluster]*finding.Draft
	// clusterFaults holds the failing request of each cluster's infrastructure.
	clusterFaults map[*fleet.Cluster]*finding.Draft
	// machineFaults holds each AzureMachine's machine-failed.
	machineFaults map[*fleet.Instance]*finding.Draft
	// causes holds each pool's findings that others may follow from.
	causes map[*fleet.Pool][]*finding.Draft
	// explained holds the instances whose trouble a finding already accounts for.
	explained map[*fleet.Instance]bool
	drafts    []*finding.Draft
}

// Run adds the findings of every check to list.
func Run(f *fleet.Fleet, ledger *fleet.Ledger, list *finding.List, options Options) {
	options.StuckAfter = cmp.Or(options.StuckAfter, DefaultStuckAfter)
	r := &run{
		List: list, Options: options, fleet: f, ledger: ledger, pausedClusters: map[*fleet.Cluster]*finding.Draft{},
		causes: map[*fleet.Pool][]*finding.Draft{}, explained: map[*fleet.Instance]bool{},
		clusterFaults: map[*fleet.Cluster]*finding.Draft{}, machineFaults: map[*fleet.Instance]*finding.Draft{},
	}
	ledger.NeedHealth()
	for _, c := range all {
		if c.fleet != nil {
			c.fleet(r)
		}
		for _, cluster := range f.Clusters {
			r.visit(c, cluster)
		}
	}
	r.referToCauses()
}

// Add starts a finding, and keeps it for referToCauses.
func (r *run) Add(code string, severity report.Severity, format string, args ...any) *finding.Draft {
	d := r.List.Add(code, severity, format, args...)
	r.drafts = append(r.drafts, d)
	return d
}

func (r *run) visit(c check, cluster *fleet.Cluster) {
	call(r, cluster, cluster.Deleting(), c.deletingCluster, c.cluster)
	for _, pool := range cluster.Pools {
		if pool.HasAMP || pool.Deleting() || c.withoutAMP {
			call(r, pool, pool.Deleting(), c.deletingPool, c.pool)
		}
	}
	if c.instance == nil && c.deletingInstance == nil {
		return
	}
	cluster.EachInstance(func(i *fleet.Instance) {
		leaving := i.Leaving() || cluster.Deleting() || i.Pool != nil && i.Pool.Deleting()
		call(r, i, leaving, c.deletingInstance, c.instance)
	})
}

func call[T any](r *run, subject T, deleting bool, ifDeleting, otherwise func(*run, T)) {
	if deleting {
		otherwise = ifDeleting
	}
	if otherwise != nil {
		otherwise(r, subject)
	}
}

func (r *run) age(since time.Time) string { return text.Age(r.fleet.Now.Sub(since)) }

// older reports whether since is known, and lies more than limit back.
func (r *run) older(since time.Time, limit time.Duration) bool {
	return !since.IsZero() && r.fleet.Now.Sub(since) > limit
}

// afterGrace is info while a state is known to be young, and then warning.
func (r *run) afterGrace(since time.Time) report.Severity {
	if since.IsZero() || r.older(since, grace) {
		return report.Warning
	}
	return report.Info
}

// fixedIn names the nearest release in which a behaviour is as wanted.
func (r *run) fixedIn(fixed func(release.Behaviour) bool) string {
	fix, ok := r.Catalogue.FirstAfter(r.Installed.Version, func(rel release.Release) bool { return fixed(rel.Behaviour) })
	if !ok {
		return ""
	}
	return fmt.Sprintf(" (a bug, fixed in %s)", fix.Version)
}

// has returns the pool's cause with one of the codes, preferring earlier codes, or nil.
func (r *run) has(pool *fleet.Pool, codes ...string) *finding.Draft {
	for _, code := range codes {
		if at := slices.IndexFunc(r.causes[pool], func(d *finding.Draft) bool { return d.Code == code }); at >= 0 {
			return r.causes[pool][at]
		}
	}
	return nil
}
