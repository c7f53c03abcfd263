package planning

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/rules/capz"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// Verify compares each pool with an earlier snapshot of it, and with that
// snapshot's prediction. The result is by the pool's key, and has the pools of both.
func Verify(before, now *fleet.Fleet, ledger *fleet.Ledger, list *finding.List, options Options) map[string]*report.Verification {
	p := newPlanner(now, ledger, list, options)
	earlier := newPlanner(before, ledger, list, options)
	predicted := map[string]state.PredictedGroup{}
	if prediction := before.State.Prediction; prediction != nil {
		for _, pool := range prediction.Pools {
			predicted[pool.Namespace+"/"+pool.Name] = pool
		}
	}
	results := map[string]*report.Verification{}
	for _, pool := range now.Pools {
		results[pool.Key()] = &report.Verification{Outcome: report.PoolAdded, Reason: "the snapshot does not have this pool"}
	}
	pools := poolsByKey(now)
	for _, was := range before.Pools {
		prediction, planned := predicted[was.Key()]
		if !planned {
			prediction = state.PredictedGroup{Verdict: string(report.Unchanged), NodesReplaced: new(0)}
		}
		v := &report.Verification{Verdict: report.Verdict(prediction.Verdict), NodesPredicted: prediction.NodesReplaced, Predicted: prediction.Instances}
		results[was.Key()] = v
		switch pool := pools[was.Key()]; {
		case pool == nil && now.KindRead(state.KindAzureMachinePool, false):
			v.Outcome, v.Reason = report.PoolRemoved, "the pool no longer exists"
		case pool == nil:
			p.undecided(v, was, "the pool is not in what was read now")
		case !instancesKnown(before, was):
			p.undecided(v, pool, "the snapshot lacks some of its objects or instances")
		case !instancesKnown(now, pool):
			p.undecided(v, pool, "some of its objects or instances were not read now")
		case pool.Gone && !was.Gone && !pool.Deleting():
			p.undecided(v, pool, "its scale set no longer exists; capz-doctor inspect says more")
		default:
			p.verifyPool(v, earlier.startOf(was), pool)
		}
	}
	return results
}

func (p *planner) undecided(v *report.Verification, pool *fleet.Pool, why string) {
	v.Outcome, v.Reason = report.Undecided, why
	p.ledger.PoolGap(pool, report.GapVerdict, "verification", why)
}

func instancesKnown(f *fleet.Fleet, pool *fleet.Pool) bool {
	paired := pool.HasAMP && (pool.HasMP || pool.Deleting())
	return paired && (pool.Listing == fleet.Complete || pool.AMPMsRead && f.MachinesLeftOut(pool) == 0)
}

func (p *planner) verifyPool(v *report.Verification, earlier start, pool *fleet.Pool) {
	was, next := earlier.pool, p.predictInstalled(p.startOf(pool), pool)
	open := next.verdict == report.Unknown || next.verdict == report.Blocked
	written := !open && !next.changesOpen && len(next.outcome.Changes) == 0
	var ruled *capz.Outcome
	if written && earlier.err == nil && earlier.Incomplete == nil && earlier.Set.Size() <= capz.MaxInstances {
		ruled = new(capz.Replay(earlier.Set, next.goal))
	}
	moves := compareInstances(was, pool, ruled)
	v.Replaced, v.ScaledIn, v.Evicted, v.Repaired, v.Added = moves.replaced, moves.scaledIn, moves.evicted, moves.repaired, moves.added
	v.NodesReplaced = new(len(moves.replaced))
	replaced := text.Count(len(moves.replaced), "node")

	expected := v.Verdict == report.Roll || v.Verdict == report.EndlessRoll
	lost := len(moves.replaced) + len(moves.scaledIn) + len(moves.evicted) + len(moves.repaired)
	short := expected && v.NodesPredicted != nil && lost < *v.NodesPredicted
	// Once a new size or zone is written, the rest of its roll looks like a plain scale-down.
	due := next.replaces() || short && moves.modelChanged && !open && next.outcome.Removed > 0
	underWay := due && (moves.modelChanged || len(moves.replaced) > 0 || expected && written)
	tooMany := expected && v.NodesPredicted != nil && len(moves.replaced) > *v.NodesPredicted
	switch {
	case v.Verdict == report.Unknown:
		v.Outcome, v.Reason = report.Unpredicted, "the snapshot's verdict was unknown; "+replaced+" replaced"
		p.ledger.PoolGap(pool, report.GapVerdict, "verification", v.Reason)
	case tooMany, !expected && (underWay || len(moves.replaced) > 0):
		v.Outcome, v.Reason = report.Unexpected, replaced+" replaced, and none was predicted"
		if tooMany {
			v.Reason = fmt.Sprintf("%s replaced, and only %d predicted", replaced, *v.NodesPredicted)
		}
		if underWay {
			v.Reason += "; the roll is still under way"
		}
		p.unexpectedRoll(v, was, pool, underWay)
	case underWay:
		v.Outcome, v.Reason = report.UnderWay, "the roll is still under way: "+replaced+" replaced so far"
	case expected && len(moves.replaced) == 0 && !moves.modelChanged:
		v.Outcome, v.Reason = report.NotStarted, "a roll was predicted, and the model has not changed"
	case open && (short || expected && v.NodesPredicted == nil):
		p.undecided(v, pool, replaced+" replaced, and whether the roll goes on is not known: "+next.why)
	case short:
		v.Outcome, v.Reason = report.FewerReplaced, fmt.Sprintf("%s replaced of %d predicted, and nothing more is due", replaced, *v.NodesPredicted)
	default:
		v.Outcome, v.Reason = report.AsPredicted, replaced+" replaced"
		if due {
			v.Reason += ", but a roll is due"
			p.Add(code.RollPending, report.Warning, "no node was replaced yet, but a roll is due that the snapshot does not predict").OnPool(pool).
				Then(report.Heals, "CAPZ replaces the nodes as soon as nothing holds the pool.").
				Advise("See why, and how to avoid it, with capz-doctor plan-upgrade --to %s.", cmp.Or(p.Installed.Name, "the installed release"))
		}
	}
	if holds := p.heldBy(pool, next.outcome); due && len(holds) > 0 {
		v.Reason += "; it waits for " + strings.Join(holds, " and ")
	}
}

func (p *planner) unexpectedRoll(v *report.Verification, was, pool *fleet.Pool, underWay bool) {
	d := planned(p.Add(code.UnexpectedRoll, report.Error, "%s", v.Reason)).OnPool(pool).
		Saw("scale set "+pool.ID.ScaleSet, "instances replaced", cmp.Or(text.List(v.Replaced, 20), "none yet"), time.Time{}).
		Then(report.Heals, "Nothing more is due.")
	from, _ := was.Model()
	to, _ := pool.Model()
	if changes := capz.Changes(from, to, release.ImageSizeZones); len(changes) > 0 {
		d.Detail = "the model changed in " + strings.Join(changes, ", ")
		for _, field := range changes {
			d.Saw("snapshot", field, from.Describe(field), time.Time{}).Saw("now", field, to.Describe(field), time.Time{})
		}
	}
	if underWay {
		d.Then(report.Heals, "CAPZ goes on until every outdated node is replaced.").
			Do("To stop it, pause the pool.", remedy.PausePool(p.fleet, pool), "a paused pool neither scales nor heals; a machine that is draining still goes")
	}
}
