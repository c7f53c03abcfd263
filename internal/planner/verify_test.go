package planner_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/capz-doctor/capz-doctor/internal/analysis"
	"github.com/capz-doctor/capz-doctor/internal/finding"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/stored"
	"github.com/capz-doctor/capz-doctor/internal/testfleet"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// stow takes a snapshot as the command does, and opens it again.
func stow(t *testing.T, st *state.State, to string) *state.State {
	if to != "" {
		st.Prediction = analysis.Prediction(planTo(t, st, to))
	}
	name := filepath.Join(t.TempDir(), "before.json.gz")
	if err := stored.Write(name, st); err != nil {
		t.Fatal(err)
	}
	return testfleet.Load(t, name)
}

func verify(t *testing.T, before, now *state.State) (*report.Report, map[string]*report.Verification) {
	r := testfleet.Analyse(t, now, analysis.Request{Before: before})
	results := map[string]*report.Verification{}
	for _, pool := range r.Pools {
		results[pool.Name] = pool.Verification
	}
	return r, results
}

var rolled = []string{"pool-1299", "pool-1305", "pool-windows"}

func TestVerifyNamesWhatTheControllerReplaced(t *testing.T) {
	before, after := testfleet.Capture(t, "upgrade-before"), testfleet.Capture(t, "upgrade-after")
	for _, pair := range [][2]*state.State{{before, after}, {before.WithoutAzure(), after.WithoutAzure()}, {before, after.WithoutAzure()}} {
		r, results := verify(t, stow(t, pair[0], "v1.18.0"), pair[1])
		for pool, v := range results {
			var want []string
			if slices.Contains(rolled, pool) {
				want = []string{"0", "1", "2"}
			}
			if v.Outcome != report.AsPredicted || !slices.Equal(v.Replaced, want) || !slices.Equal(v.Predicted, want) {
				t.Errorf("%s: got %s", pool, asJSON(t, v))
			}
		}
		if len(results) != 8 || len(r.Findings)+len(r.Gaps) > 0 {
			t.Errorf("got %s %s", asJSON(t, r.Findings), asJSON(t, r.Gaps))
		}
	}
}

func TestASnapshotWithoutATargetPredictsNoRoll(t *testing.T) {
	for _, capture := range []string{"upgrade-after", "upgrade-mid-roll"} {
		r, _ := verify(t, stow(t, testfleet.Capture(t, "upgrade-before"), ""), testfleet.Capture(t, capture))
		wantFindings(t, r, finding.UnexpectedRoll, "error pool-1299", "error pool-1305", "error pool-windows")
	}
}

func TestVerifyTellsHowFarARollIs(t *testing.T) {
	before := stow(t, testfleet.Capture(t, "upgrade-before"), "v1.18.0")
	for capture, want := range map[string]report.Outcome{"upgrade-mid-roll": report.UnderWay, "upgrade-before": report.NotStarted} {
		r, results := verify(t, before, testfleet.Capture(t, capture))
		for _, pool := range rolled {
			if results[pool].Outcome != want {
				t.Errorf("%s %s: got %s", capture, pool, asJSON(t, results[pool]))
			}
		}
		wantFindings(t, r, finding.UnexpectedRoll)
	}
}

func TestVerifyTellsARollFromOtherLosses(t *testing.T) {
	lose := func(st *state.State) {
		st.Azure.VMs, st.Azure.ScaleSets[0].SKU.Capacity = st.Azure.VMs[1:], new(2)
		st.Kubernetes.AzureMachinePoolMachines, st.Kubernetes.Machines = st.Kubernetes.AzureMachinePoolMachines[1:], st.Kubernetes.Machines[1:]
	}
	swap := func(st *state.State) {
		fresh := *st.Azure.VMs[0]
		fresh.ID += "7"
		lose(st)
		st.Azure.VMs, st.Azure.ScaleSets[0].SKU.Capacity = append(st.Azure.VMs, &fresh), new(3)
	}
	spot := func(st *state.State) {
		st.Kubernetes.AzureMachinePools[0].Spec.Template.SpotVMOptions = &state.SpotOptions{}
	}
	same := func(*state.State) {}
	for name, c := range map[string]struct {
		both, before, after func(*state.State)
		want                string
	}{
		"scale-in":    {same, same, func(st *state.State) { lose(st); st.Kubernetes.MachinePools[0].Spec.Replicas = new(2) }, `"scaledIn":["0"]`},
		"eviction":    {spot, same, swap, `"evicted":["0"]`},
		"repair":      {same, func(st *state.State) { st.Azure.VMs[0].Properties.ProvisioningState = "Failed" }, swap, `"repaired":["0"]`},
		"replacement": {same, same, swap, `"replaced":["0"]`},
		"reused ID": {same, same, func(st *state.State) {
			st.Azure.VMs[0].Properties.TimeCreated = st.ObservedAt
		}, `"replaced":["0"]`},
		"autoscaler": {func(st *state.State) {
			st.Kubernetes.MachinePools[0].Metadata.Annotations = map[string]string{state.AnnotationManagedBy: ""}
		}, same, swap, `"scaledIn":["0"]`},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := testfleet.Case(t, "explicit-marketplace"), testfleet.Case(t, "explicit-marketplace")
			c.both(before)
			c.both(after)
			c.before(before)
			c.after(after)
			r, results := verify(t, stow(t, before, ""), after)
			wantText(t, asJSON(t, results["mp0"]), c.want)
			if unexpected := len(testfleet.WithCode(r, finding.UnexpectedRoll)) > 0; unexpected != strings.HasPrefix(c.want, `"replaced"`) {
				t.Errorf("got %s", asJSON(t, r.Findings))
			}
		})
	}
}

func TestVerifyConcludesNothingFromUnreadInstances(t *testing.T) {
	after := testfleet.Case(t, "explicit-marketplace")
	after.Azure.VMs, after.Kubernetes.AzureMachinePoolMachines = nil, nil
	r, results := verify(t, stow(t, testfleet.Case(t, "explicit-marketplace"), ""), after)
	if v := results["mp0"]; v.Outcome != report.Undecided || v.NodesReplaced != nil || len(r.Gaps) == 0 {
		t.Errorf("got %s", asJSON(t, r))
	}
}
