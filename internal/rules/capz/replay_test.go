package capz_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/capz-doctor/capz-doctor/internal/rules/capz"
	"github.com/capz-doctor/capz-doctor/internal/rules/image"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// slowPool follows CAPZ's rules machine by machine and with real shuffles, for Replay's counting to be held against.
type slowPool struct {
	capz.Goal
	model        capz.Model
	machines     []*capz.Cohort
	lastReplicas int
	random       *rand.Rand
	capz.Outcome
}

func (p *slowPool) stale(m *capz.Cohort) bool {
	if p.Rules.Staleness == release.ByScaleSetImage {
		return !image.Same(m.Image, p.model.Image)
	}
	return !image.IsLatest(m.Image, p.Spec)
}

// list returns the matching machines in the delete order, which CAPZ works out anew for each list.
func (p *slowPool) list(match func(*capz.Cohort) bool) []*capz.Cohort {
	list := slices.DeleteFunc(slices.Clone(p.machines), func(m *capz.Cohort) bool { return !match(m) })
	p.random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	direction := map[string]int{capz.Oldest: 1, capz.Newest: -1}[p.DeletePolicy]
	slices.SortStableFunc(list, func(a, b *capz.Cohort) int { return direction * a.Created.Compare(b.Created) })
	return list
}

func (p *slowPool) choose() []*capz.Cohort {
	having := func(health capz.Health, stale ...bool) []*capz.Cohort {
		return p.list(func(m *capz.Cohort) bool { return m.Health == health && slices.Contains(stale, p.stale(m)) })
	}
	if failed := having(capz.FailedOrDeleting, true, false); len(failed) > 0 {
		return failed
	}
	if annotated := p.list(func(m *capz.Cohort) bool { return m.Annotated }); len(annotated) > 0 {
		return annotated
	}
	ready, readyStale, fresh := having(capz.Ready, true, false), having(capz.Ready, true), having(capz.Unready, false)
	surplus := len(ready) - p.Replicas
	if p.Rules.Selection.CountsUnready() {
		if p.Rules.Selection == release.AlwaysProtects || p.Replicas >= p.lastReplicas {
			fresh = fresh[:len(fresh)-min(len(readyStale), len(fresh))]
		}
		unready, rest := append(having(capz.Unready, true), fresh...), append(readyStale, having(capz.Ready, false)...)
		if p.SkipStale {
			eligible := unready
			unready, rest = p.list(func(m *capz.Cohort) bool { return slices.Contains(eligible, m) }), ready
		}
		if excess := surplus + len(unready); excess > 0 {
			return append(unready, rest...)[:excess]
		}
	}
	switch {
	case surplus > 0 && p.SkipStale:
		return ready[:surplus]
	case surplus > 0:
		return append(p.list(p.stale), ready...)[:surplus]
	case surplus < 0 || p.SkipStale:
		return nil
	}
	return readyStale[:min(len(readyStale), p.MaxUnavailable)]
}

// round reports whether it changed anything.
func (p *slowPool) round(at time.Time) bool {
	changed := len(capz.Changes(p.model, p.Model, release.ImageSizeZones)) > 0
	mixed := !p.Flexible && slices.ContainsFunc(p.machines, func(m *capz.Cohort) bool { return !image.Same(m.Image, p.model.Image) })
	capacity, last := p.Replicas, p.lastReplicas
	if (changed || mixed) && !p.External {
		capacity += p.MaxSurge
	}
	wrote := changed || capacity > len(p.machines)
	var gone []*capz.Cohort
	if wrote {
		for p.model = p.Model; len(p.machines) < capacity; {
			p.machines = append(p.machines, &capz.Cohort{Image: p.model.Image, Created: at})
		}
		gone, p.machines = slices.Clone(p.machines[capacity:]), p.machines[:capacity]
	}
	p.Peak = max(p.Peak, len(p.machines))
	if !p.External {
		chosen := p.choose()
		gone = append(gone, p.list(func(m *capz.Cohort) bool { return slices.Contains(chosen, m) })...)
	}
	p.machines = slices.DeleteFunc(p.machines, func(m *capz.Cohort) bool { return slices.Contains(gone, m) })
	for _, m := range gone {
		if m.ID != "" {
			p.RemovedIDs, p.Removed = append(p.RemovedIDs, m.ID), p.Removed+1
			if !image.Same(m.Image, p.model.Image) {
				p.Outdated++
			}
		}
	}
	if len(gone) > 0 {
		p.Waves++
	}
	if len(p.machines) <= p.Replicas {
		p.lastReplicas = p.Replicas
	}
	return wrote || len(gone) > 0 || last != p.lastReplicas
}

func oneByOne(start capz.ScaleSet, goal capz.Goal, seed uint64) capz.Outcome {
	p := slowPool{Goal: goal, model: start.Model, lastReplicas: start.LastReplicas, random: rand.New(rand.NewPCG(seed, 0))}
	for _, c := range start.Cohorts {
		p.machines = append(p.machines, &c)
	}
	p.Changes, p.Peak = capz.Changes(start.Model, goal.Model, release.ImageSizeZones), len(p.machines)
	at := time.Unix(1000, 0)
	var stalled *capz.Outcome
	for range 250 {
		if at = at.Add(time.Second); p.round(at) {
			continue
		}
		if stalled != nil {
			if p.Removed == stalled.Removed {
				p.Waves, p.Peak = stalled.Waves, stalled.Peak
			}
			slices.Sort(p.RemovedIDs)
			return p.Outcome
		}
		for _, m := range p.machines {
			m.Health = capz.Ready
		}
		stalled = new(p.Outcome)
	}
	return capz.Outcome{Endless: true}
}

func drawPool(t *rapid.T) (start capz.ScaleSet, goal capz.Goal) {
	specs := []state.ImageSpec{
		{ID: "a"}, {ID: "b"},
		{SharedGallery: &report.SharedImage{SubscriptionID: "s", ResourceGroup: "r", Gallery: "g", Name: "n", Version: "1"}},
	}
	drawImage := func() (state.ImageSpec, image.Deployed) {
		spec := rapid.SampledFrom(specs).Draw(t, "image")
		deployed, _ := image.Deploy(spec)
		return spec, deployed
	}
	rarely := func(name string) bool { return rapid.IntRange(0, 7).Draw(t, name) == 5 }
	_, start.Model.Image = drawImage()
	start.LastReplicas = rapid.IntRange(0, 7).Draw(t, "last replicas")
	created := time.Unix(0, 0)
	for i := range rapid.IntRange(0, 7).Draw(t, "instances") {
		if !rarely("same second") {
			created = created.Add(time.Second)
		}
		c := capz.Cohort{ID: strconv.Itoa(i), Count: 1, Created: created}
		_, c.Image = drawImage()
		switch {
		case rarely("unready"):
			c.Health = capz.Unready
		case rarely("failed"):
			c.Health = capz.FailedOrDeleting
		case rarely("annotated"):
			c.Annotated = true
		}
		start.Add(c)
	}
	goal = capz.Goal{
		Rules:    rapid.SampledFrom(behaviours).Draw(t, "rules"),
		Replicas: rapid.IntRange(0, 7).Draw(t, "replicas"),
		Strategy: capz.Strategy{
			MaxSurge: rapid.IntRange(0, 4).Draw(t, "surge"), MaxUnavailable: rapid.IntRange(0, 3).Draw(t, "unavailable"),
			DeletePolicy: rapid.SampledFrom([]string{capz.Oldest, capz.Newest, capz.Random}).Draw(t, "policy"),
		},
		Flexible: rarely("flexible"), External: rarely("external"), SkipStale: rapid.Bool().Draw(t, "skip"),
	}
	goal.Spec, goal.Model.Image = drawImage()
	goal.Model.Size = rapid.SampledFrom([]string{"", "larger"}).Draw(t, "size")
	return start, goal
}

var behaviours = []release.Behaviour{
	{DeleteAnnotation: release.AnnotationDeletes, Selection: release.ReadyOnly, Staleness: release.BySpecImage},
	{DeleteAnnotation: release.AnnotationDeletes, Selection: release.AlwaysProtects, Staleness: release.BySpecImage},
	{DeleteAnnotation: release.AnnotationDeletes, Selection: release.ProtectsInRollout, Staleness: release.ByScaleSetImage},
}

// contradiction names a claim of the replay that one real run did not bear out.
func contradiction(claimed, ran capz.Outcome) string {
	open := claimed.Open
	switch {
	case open.Verdict != capz.NoDoubt:
	case claimed.Verdict() != ran.Verdict():
		return "verdict"
	case claimed.Endless:
	case open.Nodes == capz.NoDoubt && claimed.Removed != ran.Removed, ran.Removed > claimed.Removed:
		return "nodes"
	case open.IDs == capz.NoDoubt && !slices.Equal(claimed.RemovedIDs, ran.RemovedIDs):
		return "IDs"
	case open.Waves == capz.NoDoubt && claimed.Waves != ran.Waves:
		return "waves"
	case open.Peak == capz.NoDoubt && claimed.Peak != ran.Peak:
		return "peak"
	}
	return ""
}

func TestReplayClaimsOnlyWhatEveryRunBearsOut(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "1000")); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		start, goal := drawPool(t)
		claimed := capz.Replay(start, goal)
		if !claimed.Shuffled && !goal.Flexible && claimed.Open != (capz.Open{}) {
			t.Fatalf("nothing is left to chance, yet %+v", claimed.Open)
		}
		for seed := range uint64(4) {
			ran := oneByOne(start, goal, seed)
			if what := contradiction(claimed, ran); what != "" {
				claimed.End = capz.ScaleSet{}
				t.Fatalf("%s: claimed %+v, and a run gave %+v\n%s", what, claimed, ran, describe(start, goal))
			}
			if !claimed.Shuffled {
				break
			}
		}
	})
}

func describe(start capz.ScaleSet, goal capz.Goal) string {
	text := fmt.Sprintf("%d replicas (last %d), %+v, skip %t, %s, model %s to %s;", goal.Replicas, start.LastReplicas,
		goal.Strategy, goal.SkipStale, goal.Rules.Selection, start.Model.Image.Reference, goal.Model.Image.Reference)
	for _, c := range start.Cohorts {
		text += fmt.Sprintf(" [%.5s at %d, health %d, annotated %t]", c.Image.Reference, c.Created.Unix(), c.Health, c.Annotated)
	}
	return text
}
