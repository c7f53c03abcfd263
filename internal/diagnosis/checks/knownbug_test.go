package checks_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/analysis"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/test/support/testfleet"
)

func (w *world) runs(version string) {
	w.k.Deployments = nil
	for _, p := range w.k.Providers {
		if p.Role() == state.ProviderCAPZ {
			p.Version = version
		}
	}
}

func withPlan(w *world, version string) {
	w.runs(version)
	w.spell(`{"computeGallery":{"gallery":"g","name":"n","version":"1.0.0","plan":{"publisher":"p","offer":"o","sku":"s"}}}`)
}

func capacityAhead(w *world, version string) {
	w.runs(version)
	w.pinned("130.3.20240717")
	w.external()
	*w.mp.Spec.Replicas = 1
}

func init() {
	examples[code.KnownBug] = []example{
		{"a plan that is not sent", warning, func(w *world) { withPlan(w, "v1.22.4") }},
		{"a plan that is missed", failure, func(w *world) { withPlan(w, "v1.22.4"); w.writeFails("ERROR CODE: VMMarketplaceInvalidInput") }},
		{"a plan that is sent", quiet, func(w *world) { withPlan(w, "v1.23.0") }},
		{"capacity above the replicas", warning, func(w *world) { capacityAhead(w, "v1.21.1") }},
		{"capacity above the replicas, fixed", quiet, func(w *world) { capacityAhead(w, "v1.21.2") }},
		{"an unready instance holds the list", warning, func(w *world) {
			w.runs("v1.19.6")
			w.notReady(0, 60)
			w.amp.Status.Ready = false
			drop(&w.mp.Spec.ProviderIDList, w.members[1].machine.Spec.ProviderID)
		}},
		{"a scale-in", info, func(w *world) { w.runs("v1.21.1"); w.pinned("130.3.20240717"); *w.mp.Spec.Replicas = 1 }},
		{"no trigger", quiet, func(w *world) { w.runs("v1.21.0") }},
	}
}

func inspectCase(t *testing.T, name, from string) (*report.Report, string) {
	st := testfleet.Load(t, testfleet.Path("cases", name, "state")).At(time.Date(2026, time.September, 1, 12, 0, 0, 0, time.UTC), time.Time{})
	r := testfleet.Analyse(t, st, analysis.Request{From: from, Inspect: &analysis.Inspect{}})
	encoded, err := json.Marshal(r.Findings)
	if err != nil {
		t.Fatal(err)
	}
	return r, string(encoded)
}

func TestAKnownBugTakesThePlaceOfAdviceThatCannotWork(t *testing.T) {
	for name, c := range map[string]struct{ fix, never string }{
		"gallery-pool-vms-fail":         {"v1.23.0", "kubectl delete"},
		"every-machine-marked":          {"v1.21.1", "kubectl patch"},
		"shared-subnet-cluster-unbuilt": {"v1.21.0", "kubectl delete"},
	} {
		r, said := inspectCase(t, name, "")
		if bug := one(t, r, code.KnownBug); bug.Severity != failure || !strings.Contains(bug.Detail, c.fix) || strings.Contains(said, c.never) || !strings.Contains(said, `"causedBy":"`+bug.ID) {
			t.Errorf("%s:%s", name, lines(r.Findings))
		}
		if r, _ := inspectCase(t, name, c.fix); len(about(r, code.KnownBug)) > 0 {
			t.Errorf("%s on %s:%s", name, c.fix, lines(r.Findings))
		}
	}
	if _, said := inspectCase(t, "every-machine-marked", "v1.21.1"); !strings.Contains(said, `VMIdentitiesReady\"},{\"op\":\"remove\"`) {
		t.Errorf("the remedy leaves the condition: %s", said)
	}
}

func TestTheNewRulesReachInspect(t *testing.T) {
	eachShape(t, func(t *testing.T, w *world) {
		w.pinned("130.3.20240717")
		w.notReady(2, 120)
		*w.mp.Spec.Replicas = 2
		for version, heals := range map[string]bool{"v1.26.0": false, "v1.26.1": true} {
			w.runs(version)
			if f := one(t, inspect(t, w.State), code.NodeNotReady); strings.Contains(f.Next, "remove") != heals {
				t.Errorf("%s: %s", version, f.Next)
			}
		}
	})
	w := newWorld(t, shape{v1beta2: true})
	w.spell(sharedGallery)
	allowUnavailable(w)
	if steps := one(t, inspect(t, w.State), code.ImageNeverMatches).Remedy; !strings.Contains(steps[1].Step, "upgrade to v1.26.1") {
		t.Errorf("got %+v", steps)
	}
	if w.runs("v1.26.1"); len(about(inspect(t, w.State), code.ImageNeverMatches)) > 0 {
		t.Error("the spelling does not matter to v1.26.1")
	}
}
