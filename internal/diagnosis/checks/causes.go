package checks

import (
	"cmp"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// cause records a pool's finding as one that others may follow from.
func (r *run) cause(pool *fleet.Pool, d *finding.Draft) *finding.Draft {
	r.causes[pool] = append(r.causes[pool], d.OnPool(pool))
	return d
}

// halt returns the finding that says why CAPZ is not reconciling, or nil. The pool may be nil.
func (r *run) halt(c *fleet.Cluster, pool *fleet.Pool) *finding.Draft {
	switch {
	case r.controllerDown != nil:
		return r.controllerDown
	case pool != nil:
		return cmp.Or(r.has(pool, code.PoolFrozen, code.ReconcilePaused), r.pausedClusters[c])
	}
	return r.pausedClusters[c]
}

// haltPhrase completes "until ...".
func haltPhrase(halt *finding.Draft) string {
	switch halt.Code {
	case code.ControllerDown:
		return "the controller runs again"
	case code.PoolFrozen:
		return "the pool's failure mark is cleared"
	}
	return "the pause ends"
}

// awaitsReconcile links a finding that the next reconcile would end to whatever
// prevents one, and makes it info if that is a pause. It reports whether there was such a cause.
func (r *run) awaitsReconcile(d *finding.Draft, c *fleet.Cluster, pool *fleet.Pool) bool {
	if d.Cause = r.halt(c, pool); d.Cause == nil {
		return false
	}
	if d.Cause.Code == code.ReconcilePaused {
		d.Severity = report.Info
	}
	d.Then(report.DoesNotHeal, "Nothing happens until %s.", haltPhrase(d.Cause))
	return true
}

// referToCauses gives each finding that has no remedy of its own that of its cause.
func (r *run) referToCauses() {
	for _, d := range r.drafts {
		switch cause := d.Cause; {
		case cause == nil || len(d.Remedy) > 0 || d.Severity == report.Info:
		case cause.Cluster == d.Cluster && cause.Pool == d.Pool && len(cause.Remedy) > 0:
			d.Remedy = cause.Remedy
		default:
			d.Advise("Deal with %s first.", cause.Code)
		}
	}
}

// blindWrite returns the finding about a write during which the installed release may not follow the scale set, or nil.
func (r *run) blindWrite(pool *fleet.Pool) *finding.Draft {
	if r.Installed.Behaviour.TracksDuringOperation == release.Yes {
		return nil
	}
	return r.has(pool, code.OperationStuck, code.OperationStale, code.ScaleSetFailed, code.OperationOpen)
}
