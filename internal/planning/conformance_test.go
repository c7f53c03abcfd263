package planning_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	gocmp "github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/capz-doctor/capz-doctor/internal/analysis"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/test/support/testfleet"
)

type recorded struct {
	Case, Target, FeatureGates string
	Plan                       json.RawMessage
}

func (line recorded) request() analysis.Plan {
	request := analysis.Plan{To: line.Target}
	if name, value, given := strings.Cut(line.FeatureGates, "="); given {
		request.Gates = map[string]bool{name: value == "true"}
	}
	return request
}

func eachRecorded(t *testing.T, test func(recorded, *state.State)) {
	lines := testfleet.Lines[recorded](t, "pools.jsonl")
	if len(lines) != 1004 {
		t.Fatalf("read %d lines", len(lines))
	}
	states := map[string]*state.State{}
	for _, line := range lines {
		if states[line.Case] == nil {
			states[line.Case] = testfleet.Case(t, line.Case)
		}
		test(line, states[line.Case])
	}
}

func TestAgreesWithCAPZ(t *testing.T) {
	eachRecorded(t, func(line recorded, st *state.State) {
		r := plan(t, st, line.request())
		wantFields(t, fmt.Sprint(line.Case, " ", line.Target, " ", line.FeatureGates), r.Pools[0].Plan, line.Plan)
		if len(r.Gaps) > 0 {
			t.Errorf("%s %s: gaps %+v", line.Case, line.Target, r.Gaps)
		}
	})
}

func TestEveryPinAppliedAsAMergePatchGivesUnchanged(t *testing.T) {
	offered := 0
	eachRecorded(t, func(line recorded, st *state.State) {
		p := plan(t, st, line.request()).Pools[0].Plan
		if p.Pin == nil {
			if p.Cause == report.CauseUpgrade && strings.HasPrefix(line.Case, "linux-default") {
				t.Errorf("%s %s: no pin", line.Case, line.Target)
			}
			return
		}
		offered++
		patched, err := jsonpatch.MergePatch([]byte(asJSON(t, st.Kubernetes.AzureMachinePools[0])), []byte(asJSON(t, p.Pin)))
		var amp state.AzureMachinePool
		if err := errors.Join(err, json.Unmarshal(patched, &amp)); err != nil {
			t.Fatal(err)
		}
		pinned := *st
		pinned.Kubernetes.AzureMachinePools = []*state.AzureMachinePool{&amp}
		if again := plan(t, &pinned, line.request()).Pools[0].Plan; again.Verdict != report.Unchanged {
			t.Errorf("%s %s: pinned, it is %s: %s", line.Case, line.Target, again.Verdict, again.Reason)
		}
		var read report.Pin
		if err := json.Unmarshal([]byte(asJSON(t, p.Pin)), &read); err != nil || !gocmp.Equal(read, *p.Pin) {
			t.Errorf("%s: the pin reads back as %+v, %v", line.Case, read, err)
		}
	})
	if offered < 400 {
		t.Errorf("only %d pins were offered", offered)
	}
}

func TestCapturedPlans(t *testing.T) {
	planned := 0
	for name, expected := range testfleet.Expectations(t) {
		if expected.Target == "" {
			continue
		}
		st := testfleet.Capture(t, name)
		for basis, st := range map[report.Basis]*state.State{report.BasisAzure: st, report.BasisStatus: st.WithoutAzure()} {
			r := planTo(t, st, expected.Target)
			for pool, fields := range expected.Plans {
				planned++
				wantFields(t, fmt.Sprint(name, " ", pool, " by ", basis), planOf(t, r, pool), fields)
				if got := planOf(t, r, pool).Basis; got != basis {
					t.Errorf("%s %s: basis %s, want %s", name, pool, got, basis)
				}
			}
		}
	}
	if planned != 42 {
		t.Errorf("checked %d plans", planned)
	}
}

func caseNames(t *testing.T) []string {
	paths, err := filepath.Glob(testfleet.Path("conformance", "pools", "*.json"))
	if err != nil || len(paths) == 0 {
		t.Fatal("no cases", err)
	}
	for i, name := range paths {
		paths[i] = strings.TrimSuffix(filepath.Base(name), ".json")
	}
	return paths
}

func TestTheInstalledReleaseIsNeverAnUpgrade(t *testing.T) {
	names, releases := caseNames(t), release.Embedded().Releases
	rapid.Check(t, func(rt *rapid.T) {
		st := testfleet.Case(t, rapid.SampledFrom(names).Draw(rt, "case"))
		version := rapid.SampledFrom(releases).Draw(rt, "release").Version
		install(st, version)
		amp, mp := onlyPool(st)
		mp.Spec.Replicas = new(rapid.IntRange(0, 12).Draw(rt, "replicas"))
		mp.Spec.Template.Spec.Version = rapid.SampledFrom([]string{mp.Spec.Template.Spec.Version, "v1.30.3", "v1.33.1"}).Draw(rt, "version")
		amp.Spec.Template.VMSize = rapid.SampledFrom([]string{amp.Spec.Template.VMSize, "Standard_D4s_v3"}).Draw(rt, "size")
		if rapid.Bool().Draw(rt, "no Azure") {
			st = st.WithoutAzure()
		}
		request := analysis.Plan{To: version}
		if rapid.Bool().Draw(rt, "gates") {
			request.Gates = map[string]bool{release.SkipModelGate: rapid.Bool().Draw(rt, "skip")}
		}
		r := plan(t, st, request)
		if r.Pools[0].Plan.Cause == report.CauseUpgrade || slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Planned }) {
			rt.Fatalf("%s", asJSON(t, r))
		}
	})
}

func TestInputOrderNeverChangesTheReport(t *testing.T) {
	states := map[string]*state.State{}
	for name := range testfleet.Expectations(t) {
		states[name] = testfleet.Capture(t, name)
	}
	rapid.Check(t, func(rt *rapid.T) {
		st := states[rapid.SampledFrom(slices.Sorted(maps.Keys(states))).Draw(rt, "capture")]
		request := analysis.Request{Inspect: &analysis.Inspect{}, Plan: &analysis.Plan{To: rapid.SampledFrom([]string{"v1.18.0", "v1.26.0"}).Draw(rt, "to")}}
		shuffled := *st
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(rt, "seed"), 0))
		for _, lists := range []reflect.Value{reflect.ValueOf(&shuffled.Kubernetes).Elem(), reflect.ValueOf(&shuffled.Azure).Elem()} {
			for _, list := range lists.Fields() {
				list.Set(reflect.AppendSlice(reflect.Zero(list.Type()), list))
				random.Shuffle(list.Len(), reflect.Swapper(list.Interface()))
			}
		}
		if asJSON(t, testfleet.Analyse(t, st, request)) != asJSON(t, testfleet.Analyse(t, &shuffled, request)) {
			rt.Fatal("the reports differ")
		}
	})
}
