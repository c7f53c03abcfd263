package planning_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/capz-doctor/capz-doctor/internal/analysis"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/test/support/testfleet"
)

func TestMain(m *testing.M) {
	// The property tests are seeded, unless the command line says otherwise.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func planTo(t testing.TB, st *state.State, to string) *report.Report {
	t.Helper()
	return plan(t, st, analysis.Plan{To: to})
}

func plan(t testing.TB, st *state.State, p analysis.Plan) *report.Report {
	t.Helper()
	return testfleet.Analyse(t, st, analysis.Request{Plan: &p})
}

func planOf(t testing.TB, r *report.Report, pool string) *report.Plan {
	t.Helper()
	at := slices.IndexFunc(r.Pools, func(p report.Pool) bool { return p.Name == pool })
	if at < 0 || r.Pools[at].Plan == nil {
		t.Fatalf("no plan for %s", pool)
	}
	return r.Pools[at].Plan
}

// wantPlan compares "verdict cause nodesReplaced".
func wantPlan(t testing.TB, r *report.Report, pool, want string) *report.Plan {
	t.Helper()
	p := planOf(t, r, pool)
	got := strings.TrimSpace(string(p.Verdict) + " " + string(p.Cause))
	if p.NodesReplaced != nil {
		got += " " + strconv.Itoa(*p.NodesReplaced)
	}
	if got != want {
		t.Errorf("%s: got %q (%s), want %q", pool, got, p.Reason, want)
	}
	return p
}

// wantFindings compares a code's findings, each as "severity pool-or-object".
func wantFindings(t testing.TB, r *report.Report, code string, want ...string) []report.Finding {
	t.Helper()
	findings := testfleet.WithCode(r, code)
	var got []string
	for _, f := range findings {
		got = append(got, strings.TrimSpace(string(f.Severity)+" "+cmp.Or(f.Pool, f.Object.Name)))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%s: got %q, want %q\n%+v", code, got, want, findings)
	}
	return findings
}

func wantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}

func asJSON(t testing.TB, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// wantFields checks that the plan has each of the recorded fields.
func wantFields(t testing.TB, what string, p *report.Plan, recorded json.RawMessage) {
	t.Helper()
	var got, want map[string]any
	if err := errors.Join(json.Unmarshal([]byte(asJSON(t, p)), &got), json.Unmarshal(recorded, &want)); err != nil {
		t.Fatal(err)
	}
	for field := range want {
		if diff := gocmp.Diff(want[field], got[field]); diff != "" {
			t.Errorf("%s: %s (%s): %s", what, field, p.Reason, diff)
		}
	}
}

func onlyPool(st *state.State) (*state.AzureMachinePool, *state.MachinePool) {
	return st.Kubernetes.AzureMachinePools[0], st.Kubernetes.MachinePools[0]
}

func install(st *state.State, version string) {
	for _, provider := range st.Kubernetes.Providers {
		if provider.Type == "InfrastructureProvider" {
			provider.Version = version
		}
	}
}

// add reads more objects into a State.
func add(t testing.TB, st *state.State, manifests string) {
	t.Helper()
	k, more := &st.Kubernetes, testfleet.Manifests(t, manifests).Kubernetes
	k.Machines, k.AzureMachines = append(k.Machines, more.Machines...), append(k.AzureMachines, more.AzureMachines...)
	k.MachineDeployments, k.ControlPlanes = append(k.MachineDeployments, more.MachineDeployments...), append(k.ControlPlanes, more.ControlPlanes...)
	k.AzureMachineTemplates, k.Deployments = append(k.AzureMachineTemplates, more.AzureMachineTemplates...), append(k.Deployments, more.Deployments...)
	k.CRDs, k.ASOResources, k.ASOManaged = append(k.CRDs, more.CRDs...), append(k.ASOResources, more.ASOResources...), append(k.ASOManaged, more.ASOManaged...)
}

// azure answers look-ups as a live reader would. A nil function leaves its look-ups unread, and a nil answer fails them.
type azure struct {
	image   func(report.Image) *state.ImageFact
	listing func(sku string) []string
	quota   func() *state.Quota
}

func (a azure) plan(t testing.TB, st *state.State, p analysis.Plan) *report.Report {
	t.Helper()
	for {
		r, wants, err := analysis.Run(st, analysis.Request{Catalogue: release.Embedded(), Plan: &p})
		if err != nil {
			t.Fatal(err)
		}
		if wants.Len() == 0 {
			return r
		}
		record := func(subject state.Subject, key string, asked, answered bool) bool {
			read := state.Read{Subject: subject, Key: key, Outcome: state.OK}
			if !asked {
				read.Outcome = state.Skipped
			} else if !answered {
				read.Outcome, read.Why = state.Failed, "403"
			}
			st.Reads = append(st.Reads, read)
			return read.Outcome == state.OK
		}
		for _, w := range wants.Images {
			if record(state.ReadImage, w.Key(), a.image != nil, a.image != nil && a.image(w.Image) != nil) {
				fact := a.image(w.Image)
				fact.Key, st.Azure.Images = w.Key(), append(st.Azure.Images, fact)
			}
		}
		for _, w := range wants.Listings {
			if record(state.ReadListing, w.Key(), a.listing != nil, a.listing != nil && a.listing(w.SKU) != nil) {
				st.Azure.Listings = append(st.Azure.Listings, &state.Listing{Key: w.Key(), Versions: a.listing(w.SKU)})
			}
		}
		for _, w := range wants.Quotas {
			if record(state.ReadQuota, w.Key(), a.quota != nil, a.quota != nil && a.quota() != nil) {
				quota := a.quota()
				quota.Key, st.Azure.Quotas = w.Key(), append(st.Azure.Quotas, quota)
			}
		}
	}
}
