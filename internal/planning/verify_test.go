package planning_test

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/capz-doctor/capz-doctor/internal/analysis"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/state/stored"
	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/test/support/testfleet"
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
		wantFindings(t, r, code.UnexpectedRoll, "error pool-1299", "error pool-1305", "error pool-windows")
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
		wantFindings(t, r, code.UnexpectedRoll)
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
			if unexpected := len(testfleet.WithCode(r, code.UnexpectedRoll)) > 0; unexpected != strings.HasPrefix(c.want, `"replaced"`) {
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

// keepInstances leaves a one-pool State with these instances. An ID that it lacks is a copy of its last VM, with no machine yet.
func keepInstances(st *state.State, ids ...string) {
	k, model := &st.Kubernetes, *st.Azure.VMs[len(st.Azure.VMs)-1]
	gone := func(id string) bool { return !slices.Contains(ids, path.Base(id)) }
	st.Azure.VMs = slices.DeleteFunc(st.Azure.VMs, func(vm *state.VM) bool { return gone(vm.ID) })
	k.AzureMachinePoolMachines = slices.DeleteFunc(k.AzureMachinePoolMachines, func(m *state.AzureMachinePoolMachine) bool { return gone(m.Spec.ProviderID) })
	k.Machines = slices.DeleteFunc(k.Machines, func(m *state.Machine) bool { return gone(m.Spec.ProviderID) })
	for _, id := range ids[len(st.Azure.VMs):] {
		fresh := model
		fresh.ID = path.Dir(model.ID) + "/" + id
		fresh.Properties.StorageProfile.Image = st.Azure.ScaleSets[0].Properties.Profile.StorageProfile.Image
		st.Azure.VMs = append(st.Azure.VMs, &fresh)
	}
	st.Azure.ScaleSets[0].SKU.Capacity = new(len(ids))
}

func wantVerification(t *testing.T, v *report.Verification, want string) {
	t.Helper()
	if got := fmt.Sprintf("%s replaced %v evicted %v repaired %v scaled in %v", v.Outcome, v.Replaced, v.Evicted, v.Repaired, v.ScaledIn); got != want {
		t.Errorf("got %q (%s), want %q", got, v.Reason, want)
	}
}

func TestVerifyCreditsAPartialRollWithOnlyWhatItTakes(t *testing.T) {
	spot := func(st *state.State) {
		st.Kubernetes.AzureMachinePools[0].Spec.Template.SpotVMOptions = &state.SpotOptions{}
	}
	failed := func(st *state.State) { st.Azure.VMs[0].Properties.ProvisioningState = "Failed" }
	same := func(*state.State) {}
	for _, c := range []struct {
		name string
		edit func(*state.State)
		left []string
		want string
	}{
		{"size-changed-surge-0", spot, []string{"0", "2", "3"}, "as-predicted replaced [] evicted [1] repaired [] scaled in []"},
		{"size-changed", spot, []string{"1", "3", "4"}, "as-predicted replaced [0] evicted [2] repaired [] scaled in []"},
		{"size-changed", failed, []string{"2", "3", "4"}, "as-predicted replaced [1] evicted [] repaired [0] scaled in []"},
		{"size-changed", same, []string{"2", "3", "4"}, "unexpected replaced [0 1] evicted [] repaired [] scaled in []"},
		{"size-changed", same, []string{"0", "1", "2", "3"}, "under-way replaced [] evicted [] repaired [] scaled in []"},
	} {
		before, after := testfleet.Case(t, c.name), testfleet.Case(t, c.name)
		c.edit(before)
		c.edit(after)
		after.Azure.ScaleSets[0].SKU.Name = after.Kubernetes.AzureMachinePools[0].Spec.Template.VMSize
		keepInstances(after, c.left...)
		_, results := verify(t, stow(t, before, "v1.18.0"), after)
		wantVerification(t, results["mp0"], c.want)
	}
}

func TestVerifyAgainstASnapshotOfARollUnderWay(t *testing.T) {
	midRoll := func() *state.State {
		st := testfleet.Case(t, "mid-roll-surged")
		st.Azure.VMs[0].Properties.ProvisioningState = "Deleting"
		return st
	}
	done := testfleet.Case(t, "mid-roll-surged")
	keepInstances(done, "3", "4", "5")
	_, results := verify(t, stow(t, midRoll(), "v1.18.0"), done)
	wantVerification(t, results["mp0"], "as-predicted replaced [1 2] evicted [] repaired [] scaled in []")

	_, results = verify(t, stow(t, midRoll(), "v1.18.0"), midRoll())
	wantVerification(t, results["mp0"], "under-way replaced [] evicted [] repaired [] scaled in []")
}

func TestNothingMovesBetweenTwoReadsOfOneState(t *testing.T) {
	for name := range testfleet.Expectations(t) {
		_, results := verify(t, stow(t, testfleet.Capture(t, name), ""), testfleet.Capture(t, name))
		for _, v := range results {
			outcome := report.AsPredicted
			if v.NodesDue == nil || *v.NodesDue > 0 {
				outcome = report.Unexpected
			}
			wantVerification(t, v, string(outcome)+" replaced [] evicted [] repaired [] scaled in []")
		}
	}
}

func TestAnUnpredictedRollFailsBeforeItBegins(t *testing.T) {
	before, after := stow(t, testfleet.Case(t, "linux-default-1-30-4"), ""), testfleet.Case(t, "linux-default-1-30-4")
	r, _ := verify(t, before, after)
	wantFindings(t, r, code.UnexpectedRoll)
	install(after, "v1.18.0")
	r, _ = verify(t, before, after)
	wantText(t, wantFindings(t, r, code.UnexpectedRoll, "error mp0")[0].Summary, "a roll is due")
}

func TestVerifyConcludesNothingFromWhatIsLeftOut(t *testing.T) {
	for name, lose := range map[string]func(*state.State){
		"the MachinePool": func(st *state.State) { st.Kubernetes.MachinePools = nil },
		"one machine": func(st *state.State) {
			st.Azure, st.Kubernetes.AzureMachinePoolMachines = state.Azure{}, st.Kubernetes.AzureMachinePoolMachines[1:]
		},
		"the scale set": func(st *state.State) {
			st.Reads = append(st.Reads, state.Read{Subject: state.ReadScaleSet, Key: state.Key(st.Azure.ScaleSets[0].ID), Outcome: state.Absent})
			st.Azure = state.Azure{}
		},
		"the images of a half-finished roll": func(st *state.State) {
			keepInstances(st, "2", "3", "4")
			st.Azure.ScaleSets[0].Properties.Profile.StorageProfile.Image = report.Image{}
		},
	} {
		after := testfleet.Case(t, "explicit-marketplace-changed")
		lose(after)
		r, results := verify(t, stow(t, testfleet.Case(t, "explicit-marketplace-changed"), "v1.18.0"), after)
		if results["mp0"].Outcome != report.Undecided || len(r.Gaps) == 0 {
			t.Errorf("%s: got %s", name, asJSON(t, results["mp0"]))
		}
	}
}
