package checks_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/checks"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/test/support/testfleet"
)

// everyState returns the state of each example and each capture.
func everyState(t *testing.T) []*state.State {
	var states []*state.State
	for _, e := range slices.Concat(slices.Collect(maps.Values(examples))...) {
		w := newWorld(t, shape{v1beta2: true})
		e.change(w)
		states = append(states, w.State)
	}
	for _, e := range slices.Concat(slices.Collect(maps.Values(groupExamples))...) {
		states = append(states, e.state(t))
	}
	for name := range testfleet.Expectations(t) {
		states = append(states, testfleet.Capture(t, name))
	}
	return states
}

func TestEachCheckAloneRaisesExactlyItsCodes(t *testing.T) {
	catalogue := release.Embedded()
	installed, _ := catalogue.Find("v1.22.4")
	options := checks.Options{Catalogue: catalogue, Installed: installed}
	declared := checks.Declared()
	raised := make([][]string, len(declared))
	for _, st := range everyState(t) {
		f, err := fleet.Join(st, state.Scope{})
		if err != nil {
			t.Fatal(err)
		}
		for at := range declared {
			raised[at] = append(raised[at], checks.RunAlone(at, f, options)...)
		}
	}
	for at, codes := range declared {
		if got := slices.Compact(slices.Sorted(slices.Values(raised[at]))); !slices.Equal(got, slices.Sorted(slices.Values(codes))) {
			t.Errorf("a check declares %v, and raises %v", codes, got)
		}
	}
}

func TestTheOrderOfChecksChangesNothing(t *testing.T) {
	for _, st := range everyState(t) {
		forwards := inspect(t, st).Findings
		checks.ReverseOrder()
		backwards := inspect(t, st).Findings
		checks.ReverseOrder()
		if diff := cmp.Diff(forwards, backwards); diff != "" {
			t.Fatal(diff)
		}
	}
}
