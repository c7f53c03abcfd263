package checks

import (
	"fmt"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// shortCheck is the floor under the other checks: it needs no cause.
var shortCheck = check{codes: []string{code.GroupShort}, group: checkShort}

func checkShort(r *run, g *fleet.Group) {
	missing := g.Shortfall()
	// A pool whose AzureMachinePool is unread has a gap, and its cause may be in that object.
	if missing == 0 || r.fleet.State.LacksGroupDetail && g.Pool == nil || g.Pool != nil && !g.Pool.HasAMP {
		return
	}
	since := g.ShortSince()
	// A paused controller updates no condition, so the pause is all that dates it.
	if since.IsZero() && g.Paused() {
		since = g.Conditions().Get("Paused").LastTransitionTime
	}
	switch {
	case since.IsZero() && !g.Paused():
		if len(g.Instances) < g.Replicas() {
			r.ledger.Uncheck("how long a group has lacked machines, where no object dates it", g.Key())
		}
		return
	case !since.IsZero() && !r.older(since, r.StuckAfter):
		return
	}
	usable := g.Replicas() - missing
	severity := report.Warning
	if usable == 0 {
		severity = report.Error
	}
	d := r.Add(code.GroupShort, severity, "%s short", text.Count(missing, "node")).OnGroup(g).Began(since).
		Saw(finding.Name(g.Object), "usable nodes", fmt.Sprintf("%d of %d", usable, g.Replicas()), since)
	if !r.nameBlocker(d, g) {
		if g.Pool != nil && !g.Pool.Provisioned() {
			d.Summary += ": it has never had a scale set"
		} else if g.AKS == nil && len(g.Instances) > 0 && len(g.Instances) < g.Replicas() {
			d.Summary += ": no new machine has been made"
		}
		r.askTheLog(d, g)
	}
	r.dropIfTimed(d)
}
