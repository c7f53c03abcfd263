package planner

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/capz"
	"github.com/capz-doctor/capz-doctor/internal/finding"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/release"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/words"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// Verify compares each pool with an earlier snapshot of it, and with that
// snapshot's prediction. The result is by the pool's key, and has the pools of both.
func Verify(before, now *fleet.Fleet, ledger *fleet.Ledger, list *finding.List, options Options) map[string]*report.Verification {
	p := newPlanner(now, ledger, list, options)
	predicted := map[string]state.PredictedPool{}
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
			prediction = state.PredictedPool{Verdict: string(report.Unchanged), NodesReplaced: new(0)}
		}
		v := &report.Verification{Verdict: report.Verdict(prediction.Verdict), NodesPredicted: prediction.NodesReplaced, Predicted: prediction.Instances}
		results[was.Key()] = v
		switch pool := pools[was.Key()]; {
		case pool == nil && now.KindRead(state.KindAzureMachinePool, false):
			v.Outcome, v.Reason = report.PoolRemoved, "the pool no longer exists"
		case pool == nil:
			p.undecided(v, was, "the pool is not in what was read now")
		case !instancesKnown(was):
			p.undecided(v, pool, "the snapshot lacks its instances")
		case !instancesKnown(pool):
			p.undecided(v, pool, "its instances were not read now")
		default:
			p.verifyPool(v, was, pool)
		}
	}
	return results
}

func (p *planner) undecided(v *report.Verification, pool *fleet.Pool, why string) {
	v.Outcome, v.Reason = report.Undecided, why
	p.ledger.PoolGap(pool, report.GapVerdict, "verification", why)
}

func instancesKnown(pool *fleet.Pool) bool {
	return pool.HasAMP && (pool.Listing == fleet.Complete || pool.AMPMsRead)
}

func (p *planner) verifyPool(v *report.Verification, was, pool *fleet.Pool) {
	moves := compareInstances(was, pool)
	v.Replaced, v.ScaledIn, v.Evicted, v.Repaired, v.Added = moves.replaced, moves.scaledIn, moves.evicted, moves.repaired, moves.added
	v.NodesReplaced = new(len(moves.replaced))
	replaced := words.Count(len(moves.replaced), "node")

	next := p.predictInstalled(p.startOf(pool), pool)
	due := next.verdict == report.Roll || next.verdict == report.EndlessRoll
	underWay := due && (moves.modelChanged || len(moves.replaced) > 0)
	expected := v.Verdict == report.Roll || v.Verdict == report.EndlessRoll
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
	case expected && v.NodesPredicted != nil && len(moves.replaced)+len(moves.scaledIn)+len(moves.evicted) < *v.NodesPredicted:
		v.Outcome, v.Reason = report.FewerReplaced, fmt.Sprintf("%s replaced of %d predicted, and nothing more is due", replaced, *v.NodesPredicted)
	default:
		v.Outcome, v.Reason = report.AsPredicted, replaced+" replaced"
	}
	if holds := p.heldBy(pool); due && len(holds) > 0 {
		v.Reason += "; it waits for " + strings.Join(holds, " and ")
	}
}

func (p *planner) unexpectedRoll(v *report.Verification, was, pool *fleet.Pool, underWay bool) {
	d := planned(p.Add(finding.UnexpectedRoll, report.Error, "%s", v.Reason)).OnPool(pool).
		Saw("scale set "+pool.ID.ScaleSet, "instances replaced", cmp.Or(words.List(v.Replaced, 20), "none yet"), time.Time{}).
		Then(report.Heals, "Nothing more is due.")
	from, _ := modelOf(was)
	to, _ := modelOf(pool)
	if changes := capz.Changes(from, to, release.ImageSizeZones); len(changes) > 0 {
		d.Detail = "the model changed in " + strings.Join(changes, ", ")
		for _, field := range changes {
			d.Saw("snapshot", field, from.Describe(field), time.Time{}).Saw("now", field, to.Describe(field), time.Time{})
		}
	}
	if underWay {
		d.Then(report.Heals, "CAPZ goes on until every outdated node is replaced.").
			Do("To stop it, pause the pool.", finding.PausePool(p.fleet, pool), "a paused pool neither scales nor heals; a machine that is draining still goes")
	}
}
