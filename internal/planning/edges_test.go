package planning_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/rules/image"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/test/support/testfleet"
)

// edge is a recorded answer that may rest on more than the usual round.
type edge struct {
	recorded
	With    string
	Assumes []string
	Seen    []map[string]json.RawMessage
	Effect  struct{ DeletedAndNotReplaced, DeletedWithoutDrain []string }
}

// likeMain holds the releases that have both of main's changes.
var likeMain = []string{"v1.25.2", "v1.26.1", "v1.26.2", "v1.27.0", "v1.27.1", "v1.28.0", "v1.28.1"}

func edgeCase(t testing.TB, folder, name string) *state.State {
	return testfleet.Load(t, testfleet.Path("conformance", folder, "pools", name+".json")).At(time.Date(2026, time.November, 26, 12, 0, 0, 0, time.UTC), time.Time{})
}

func eachEdge(t *testing.T, folder, file string, count int, test func(what string, line edge, r *report.Report)) {
	lines := testfleet.Lines[edge](t, folder+"/"+file)
	if len(lines) != count {
		t.Fatalf("read %d lines of %s", len(lines), file)
	}
	for _, line := range lines {
		targets := []string{line.Target}
		if line.Target == "main" {
			targets = likeMain
		}
		st := edgeCase(t, folder, line.Case)
		for _, line.Target = range targets {
			request := line.request()
			if line.With != "" {
				request.Manifests = testfleet.Load(t, testfleet.Path("conformance", folder, "pools", line.With))
			}
			test(fmt.Sprint(line.Case, " ", line.Target, " ", line.FeatureGates), line, plan(t, st, request))
		}
	}
}

func (line edge) verdict(t testing.TB) report.Verdict {
	var p report.Plan
	if err := json.Unmarshal(line.Plan, &p); err != nil {
		t.Fatal(err)
	}
	return p.Verdict
}

func holdToLine(t *testing.T, what string, line edge, r *report.Report) {
	p := r.Pools[0].Plan
	says := func(part string) {
		if !strings.Contains(asJSON(t, r), part) {
			t.Errorf("%s: the plan does not say %q: %s", what, part, asJSON(t, p))
		}
	}
	switch assumption := strings.Join(line.Assumes, ","); assumption {
	case "flex-list-has-no-images":
		if p.Verdict != report.Unknown {
			t.Errorf("%s: %s, although Azure's list decides", what, p.Verdict)
		}
		says(string(line.verdict(t)))
		if line.verdict(t) == report.EndlessRoll {
			wantFindings(t, r, code.RollEndless, "warning mp0")
		}
	case "azure-refuses-the-write":
		says(fmt.Sprintf("%d node would be lost and not replaced", len(line.Effect.DeletedAndNotReplaced)))
	case "bootstrap-data-changes":
		wantText(t, wantFindings(t, r, code.PoolShrinks, "warning mp0")[0].Summary, fmt.Sprintf("%d nodes with no drain", len(line.Effect.DeletedWithoutDrain)))
	case "drain-outlasts-a-reconcile":
		says("With slow drains more nodes are replaced")
	case "unready-stays-unready":
		if stalled := !slices.Contains([]report.Verdict{report.Roll, report.EndlessRoll}, line.verdict(t)); stalled && p.Verdict == report.Roll {
			wantText(t, strings.Join(p.HeldBy, ","), "unready node")
			return
		}
		fallthrough
	case "":
		wantFields(t, what, p, line.Plan)
	default:
		t.Fatalf("%s assumes %s", what, assumption)
	}
}

func TestAgreesWithTheReleasesAfterV126(t *testing.T) {
	for _, file := range []string{"pools.jsonl", "same-pools-v1.26.0.jsonl"} {
		eachEdge(t, "after-v1.26.0", file, 66, func(what string, line edge, r *report.Report) { holdToLine(t, what, line, r) })
	}
	eachEdge(t, "after-v1.26.0", "flex-list-with-images.jsonl", 4, func(what string, line edge, r *report.Report) {
		if p := r.Pools[0].Plan; p.Verdict != report.Unknown || !strings.Contains(p.Reason, string(line.verdict(t))) {
			t.Errorf("%s: %s: %s", what, p.Verdict, p.Reason)
		}
	})
}

func TestAgreesWithCAPZAtTheEdges(t *testing.T) {
	eachEdge(t, "edges", "pools.jsonl", 20, func(what string, line edge, r *report.Report) {
		p := r.Pools[0].Plan
		if line.Case == "no-azure-shared-mid-roll" {
			if p.Verdict != report.Unknown || len(r.Gaps) == 0 {
				t.Errorf("%s: %s without Azure", what, p.Verdict)
			}
			both := testfleet.Load(t, testfleet.Path("conformance", "edges", "pools", line.Case+".json"), testfleet.Path("conformance", "edges", "pools", line.Case+".azure.json"))
			r = plan(t, both, line.request())
		}
		holdToLine(t, what, line, r)

		var claimed map[string]json.RawMessage
		if err := json.Unmarshal([]byte(asJSON(t, p)), &claimed); err != nil {
			t.Fatal(err)
		}
		for _, seen := range line.Seen {
			for field, value := range seen {
				if got, claims := claimed[field]; claims && string(got) != string(value) && string(got) != `"unknown"` {
					t.Errorf("%s: %s is claimed to be %s, and a run gave %s", what, field, got, value)
				}
			}
		}
		if line.Case == "failed-holds-nothing" && len(p.HeldBy) > 0 {
			t.Errorf("%s: held by %q", what, p.HeldBy)
		}
	})
}

func TestANewReleaseThatEndsAnEndlessRollSaysSo(t *testing.T) {
	st := edgeCase(t, "after-v1.26.0", "shared-unavailable-1")
	wantText(t, strings.Join(wantPlan(t, planTo(t, st, "v1.27.0"), "mp0", "unchanged 0").Notes, " "), "a reason to upgrade")
	wantText(t, asJSON(t, wantFindings(t, planTo(t, st, "v1.26.0"), code.RollEndless, "error mp0")), "go to v1.26.1")
}

func TestARefusedWriteLosesNoNodeUnderTheNewStaleness(t *testing.T) {
	if p := planTo(t, edgeCase(t, "edges", "refused-write-unavailable-1"), "v1.27.0").Pools[0].Plan; strings.Contains(asJSON(t, p), "would be lost") {
		t.Error(p.Notes)
	}
}

func TestTagsOfVendors(t *testing.T) {
	for tag, want := range map[string]string{
		"v1.23.0-gs-5e1f": "v1.23.0", "v1.26.0-hcpclusters.1": "v1.26.0", "v1.20.0_vmware.1": "v1.20.0", "1.21.1+acme": "v1.21.1",
		"2.17.0-1": "", "sha256:0a1b2c3d4e5f": "", "v1.27.0-rc.1": "", "v1.29.0-gs-5e1f": "",
	} {
		st := edgeCase(t, "after-v1.26.0", "marketplace-latest")
		install(st, tag)
		same, upgrade := planTo(t, st, ""), planTo(t, st, "v1.28.1")
		if verdict := same.Pools[0].Plan.Verdict; same.Provider.Assumed != want || (verdict == report.Unknown) != (want == "") {
			t.Errorf("%s: %s, as %q", tag, verdict, same.Provider.Assumed)
		}
		if tag[0] == '2' || tag[0] == 's' {
			wantText(t, asJSON(t, wantFindings(t, same, code.ReleaseUnknown, "warning")), "--from")
			wantFindings(t, upgrade, code.UpgradeIsDowngrade)
		}
	}
}

func TestTheReportSaysWhatAReleaseRestsOn(t *testing.T) {
	st := edgeCase(t, "after-v1.26.0", "marketplace-latest")
	for to, want := range map[string]string{"v1.26.0": "", "v1.28.1": "release notes"} {
		if r := planTo(t, st, to); r.Provider.RestsOn != want || len(r.Gaps) > 0 {
			t.Errorf("%s rests on %q, with gaps %v", to, r.Provider.RestsOn, r.Gaps)
		}
	}
	wantPlan(t, planTo(t, st, "v1.28.2"), "mp0", "unknown")
}

func TestOlderReleasesAlsoCopyTheDeleteAnnotationFromTheMachine(t *testing.T) {
	st := edgeCase(t, "edges", "annotated-size-change")
	st.Kubernetes.AzureMachinePools[0].Spec.Template.Image = new(image.Deployed{Reference: *planTo(t, st, "v1.26.0").Pools[0].Plan.CurrentImage}.ReadBack())
	for version, want := range map[string]string{"v1.11.8": "0", "v1.15.3": "1"} {
		install(st, version)
		if got := planTo(t, st, version).Pools[0].Plan.Replaced; !slices.Equal(got, []string{want}) {
			t.Errorf("%s replaces %q", version, got)
		}
	}
}

func TestAStalledRollSaysHowFarItGets(t *testing.T) {
	p := planTo(t, edgeCase(t, "after-v1.26.0", "image-changes-one-unready"), "v1.26.0").Pools[0].Plan
	wantText(t, strings.Join(p.Notes, " "), "stalls with 0 nodes replaced, until 1 unready node")
}
