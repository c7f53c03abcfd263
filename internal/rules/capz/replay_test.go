package capz_test

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/capz-doctor/capz-doctor/internal/rules/capz"

	"github.com/capz-doctor/capz-doctor/internal/rules/image"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

type machine struct {
	id    string
	image image.Deployed
}

// oneByOne follows CAPZ's rules machine by machine, for Replay's counting to be held against.
func oneByOne(model capz.Model, machines []machine, goal capz.Goal) (removed []string, waves, peak int, endless bool) {
	peak = len(machines)
	stale := func(m machine) bool { return !image.IsLatest(m.image, goal.Spec) }
	for round, made := 0, 0; round < 200; round++ {
		changed := len(capz.Changes(model, goal.Model, goal.Compared)) > 0
		mixed := !goal.Flexible && slices.ContainsFunc(machines, func(m machine) bool { return !image.Same(m.image, model.Image) })
		capacity := goal.Replicas
		if goal.MaxSurge > 0 && (changed || mixed) && !goal.External {
			capacity += goal.MaxSurge
		}
		wrote := changed || capacity > len(machines)
		var gone []machine
		if wrote {
			for model = goal.Model; len(machines) < capacity; made++ {
				machines = append(machines, machine{fmt.Sprint("new", made), model.Image})
			}
			gone, machines = slices.Clone(machines[capacity:]), machines[:capacity]
		}
		peak = max(peak, len(machines))

		ordered := slices.Clone(machines)
		if goal.DeletePolicy == capz.Newest {
			slices.Reverse(ordered)
		}
		outdated := slices.DeleteFunc(slices.Clone(ordered), func(m machine) bool { return goal.SkipStale || !stale(m) })
		var chosen []machine
		switch excess := len(machines) - goal.Replicas; {
		case goal.External || excess < 0:
		case excess > 0:
			chosen = append(outdated, ordered...)[:excess]
		default:
			chosen = outdated[:min(len(outdated), goal.MaxUnavailable)]
		}
		machines = slices.DeleteFunc(machines, func(m machine) bool {
			if slices.Contains(chosen, m) {
				gone = append(gone, m)
				return true
			}
			return false
		})
		for _, m := range gone {
			if !strings.HasPrefix(m.id, "new") {
				removed = append(removed, m.id)
			}
		}
		if len(gone) > 0 {
			waves++
		} else if !wrote {
			return removed, waves, peak, false
		}
	}
	return nil, 0, 0, true
}

func TestReplayMatchesAMachineByMachineLoop(t *testing.T) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "1500")); err != nil {
		t.Fatal(err)
	}
	specs := []report.ImageSpec{
		{ID: "a"}, {ID: "b"},
		{SharedGallery: &report.SharedImage{SubscriptionID: "s", ResourceGroup: "r", Gallery: "g", Name: "n", Version: "1"}},
	}
	rapid.Check(t, func(t *rapid.T) {
		drawImage := func() (report.ImageSpec, image.Deployed) {
			spec := rapid.SampledFrom(specs).Draw(t, "image")
			deployed, _ := image.Deploy(spec)
			return spec, deployed
		}
		var start capz.ScaleSet
		var machines []machine
		_, start.Model.Image = drawImage()
		for i := range rapid.IntRange(0, 9).Draw(t, "instances") {
			_, deployed := drawImage()
			machines = append(machines, machine{strconv.Itoa(i), deployed})
			start.Add(capz.Cohort{Image: deployed, Count: 1, IDs: []string{strconv.Itoa(i)}})
		}
		goal := capz.Goal{
			Replicas: rapid.IntRange(0, 9).Draw(t, "replicas"),
			Strategy: capz.Strategy{
				MaxSurge: rapid.IntRange(0, 4).Draw(t, "surge"), MaxUnavailable: rapid.IntRange(0, 4).Draw(t, "unavailable"),
				DeletePolicy: rapid.SampledFrom([]string{capz.Oldest, capz.Newest}).Draw(t, "policy"),
			},
			Flexible: rapid.Bool().Draw(t, "flexible"), External: rapid.IntRange(0, 5).Draw(t, "external") == 3, SkipStale: rapid.Bool().Draw(t, "skip"),
		}
		goal.Spec, goal.Model.Image = drawImage()
		goal.Model.Size = rapid.SampledFrom([]string{"", "larger"}).Draw(t, "size")

		got := capz.Replay(start, goal)
		removed, waves, peak, endless := oneByOne(start.Model, machines, goal)
		slices.Sort(removed)
		slices.Sort(got.RemovedIDs)
		if got.Endless != endless || !endless && (!slices.Equal(got.RemovedIDs, removed) || got.Waves != waves || got.Peak != peak) {
			t.Fatalf("got %+v, want %v in %d waves, peak %d, endless %t", got, removed, waves, peak, endless)
		}
	})
}
