package fleet

import (
	"errors"

	"github.com/capz-doctor/capz-doctor/internal/rules/capz"
	"github.com/capz-doctor/capz-doctor/internal/rules/image"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
)

// Goal is what a release works towards for the pool, from a start and with the image that it chose.
func (p *Pool) Goal(start Start, rel release.Release, choice image.Choice, skipStale bool) (capz.Goal, error) {
	strategy, err := p.Strategy(rel.Strategy)
	if err != nil {
		return capz.Goal{}, err
	}
	if max(p.Replicas(), strategy.MaxSurge, start.Set.Size()) > capz.MaxInstances {
		return capz.Goal{}, errors.New("its replicas, surge or capacity are far beyond the 1,000 instances that Azure allows a scale set")
	}
	return capz.Goal{
		Model: p.WantedModel(choice.Deployed()), Spec: choice.Spec, Rules: rel.Behaviour,
		Replicas: p.Replicas(), Strategy: strategy, Flexible: p.Flexible(), External: p.External(), SkipStale: skipStale,
	}, nil
}

// Forecast is what the running controller does to a pool if nothing is touched, and nothing holds it.
type Forecast struct {
	Start   Start
	Goal    capz.Goal
	Outcome capz.Outcome
}

// Forecast replays a pool under the installed release. It reports false where the evidence allows no replay.
func (f *Fleet) Forecast(pool *Pool, installed release.Release, catalogue release.Catalogue) (Forecast, bool) {
	return f.forecastBy(pool, installed, catalogue.RulesOf(installed))
}

func (f *Fleet) forecastBy(pool *Pool, installed, rules release.Release) (Forecast, bool) {
	start, startErr := f.ReplayStart(pool, installed)
	choice, imageErr := pool.NextImage(installed)
	goal, goalErr := pool.Goal(start, rules, choice, rules.SkipsStale(f.Install.Gates))
	if errors.Join(startErr, imageErr, goalErr) != nil || !choice.Complete() || !pool.HasMP || pool.Deleting() {
		return Forecast{}, false
	}
	return Forecast{start, goal, capz.Replay(start.Set, goal)}, true
}

// Endless explains the forecast if its roll surely never ends, and is otherwise nil.
func (f Forecast) Endless() *capz.Endless {
	if !f.Outcome.Endless || f.Outcome.Open.Verdict != capz.NoDoubt {
		return nil
	}
	return new(capz.ExplainEndless(f.Start.Set, f.Goal))
}
