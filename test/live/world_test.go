package live

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/capz-doctor/capz-doctor/internal/analysis"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/checks"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/output/gate"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/source"
	"github.com/capz-doctor/capz-doctor/internal/source/azure"
	"github.com/capz-doctor/capz-doctor/internal/source/kube"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/test/support/armsim"
	"github.com/capz-doctor/capz-doctor/test/support/scenario"
)

// incidents has an open operation, stale marks, Failed VMs of every kind, and pools that v1.18.0 rolls.
func incidents(t *testing.T) *scenario.Fleet {
	return scenario.Capture(t, "operation-stuck-v1.17.2").Join(scenario.Mixed(t, true)).Add(scenario.Controller("v1.17.2")).
		Patch("AzureMachinePoolMachine/main-1-0", `status: {failureReason: UpdateError, failureMessage: Azure VM state is Failed}`)
}

// world is a fleet behind both APIs.
type world struct {
	arm    *armsim.Server
	source source.Source
	scope  state.Scope
	// forbidden is the Kubernetes resource that gets a 403.
	forbidden atomic.Value
	// intercept, if set, sees each Kubernetes request first, and returns whether it has answered.
	intercept atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
}

func serve(t *testing.T, fleet *scenario.Fleet, options armsim.Options) *world {
	// Terse views make the reader ask for each Failed VM's own.
	options.TerseListViews, options.UpperCaseGroups = true, true
	w := &world{arm: fleet.Serve(options)}
	server := httptest.NewServer(w.kubernetes(fleet))
	t.Cleanup(server.Close)
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	content := fmt.Sprintf(`{"current-context": "test", "clusters": [{"name": "test", "cluster": {"server": %q}}],
		"contexts": [{"name": "test", "context": {"cluster": "test"}}]}`, server.URL)
	if err := os.WriteFile(kubeconfig, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	w.source = source.Source{
		Now: fleet.Now, Kube: kube.Options{Kubeconfig: kubeconfig},
		Azure: azure.Options{
			Endpoint: w.arm.URL, RootCAs: w.arm.RootCAs(), Credential: armsim.Credential{},
			Limits: azure.Limits{RetryDelay: time.Millisecond, Bucket: 1e6, Refill: 1e6},
		},
	}
	return w
}

// kubernetes lists the fleet's objects. Its discovery names groups only, so the reader tries each kind.
func (w *world) kubernetes(fleet *scenario.Fleet) http.HandlerFunc {
	items, kinds := map[string][][]byte{}, map[string]string{"/apis/apps/v1/deployments": "Deployment"}
	groups := []string{}
	for _, object := range fleet.Objects {
		head := fleet.HeadOf(object)
		group, version := path.Split(head.APIVersion)
		if entry := fmt.Sprintf(`{"name": %q, "versions": [{"version": %q}]}`, path.Clean(group), version); !slices.Contains(groups, entry) {
			groups = append(groups, entry)
		}
		if kind, ok := state.KindOf(head.APIVersion, head.Kind); ok {
			list := path.Join("/apis", head.APIVersion, kind.Plural)
			items[list], kinds[list] = append(items[list], object), head.Kind
		}
	}
	return func(out http.ResponseWriter, req *http.Request) {
		out.Header().Set("Content-Type", "application/json")
		if intercept := w.intercept.Load(); intercept != nil && (*intercept)(out, req) {
			return
		}
		refuse := func(code int, reason string) {
			out.WriteHeader(code)
			fmt.Fprintf(out, `{"kind": "Status", "apiVersion": "v1", "status": "Failure", "reason": %q, "code": %d}`, reason, code)
		}
		switch list := req.URL.Path; {
		case list == "/apis":
			fmt.Fprintf(out, `{"kind": "APIGroupList", "groups": [%s]}`, strings.Join(groups, ","))
		case w.forbidden.Load() == path.Base(list):
			refuse(http.StatusForbidden, "Forbidden")
		case kinds[list] == "":
			refuse(http.StatusNotFound, "NotFound")
		default:
			fmt.Fprintf(out, `{"kind": "%sList", "items": [%s]}`, kinds[list], bytes.Join(items[list], []byte(",")))
		}
	}
}

// preflight does what "preflight --to v1.18.0 --fail-on never" does.
func (w *world) preflight(t *testing.T) *report.Report {
	t.Helper()
	request := analysis.Request{
		Command: "preflight", Catalogue: release.Embedded(), Scope: w.scope,
		Inspect: &analysis.Inspect{StuckAfter: checks.DefaultStuckAfter}, Plan: &analysis.Plan{To: "v1.18.0"},
	}
	st, err := source.Read(t.Context(), w.source, request)
	if err != nil {
		t.Fatal(err)
	}
	r, _, err := analysis.Run(st, request)
	if err != nil {
		t.Fatal(err)
	}
	gate.Apply(r, gate.Policy{})
	return r
}

// complete is a preflight that must have no gap.
func (w *world) complete(t *testing.T) *report.Report {
	t.Helper()
	r := w.preflight(t)
	if len(r.Gaps) > 0 || r.Result.ExitCode != gate.ExitOK {
		t.Fatalf("exit %d, with gaps %+v", r.Result.ExitCode, r.Gaps)
	}
	return r
}

func place(f report.Finding) string {
	where := f.Cluster + "/" + f.Pool + "/" + f.Instance
	if f.Pool == "" {
		where += f.Object.Name
	}
	return f.Code + " " + where
}

func has(r *report.Report, wanted string) bool {
	return slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return place(f) == wanted })
}

func verdicts(r *report.Report) map[string]report.Verdict {
	byPool := map[string]report.Verdict{}
	for _, pool := range r.Pools {
		byPool[pool.Name] = pool.Plan.Verdict
	}
	return byPool
}

func expectSame(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// expectPartial holds a report with unread parts against the whole one: it may say less, and nothing else.
func expectPartial(t *testing.T, whole, partial *report.Report) {
	t.Helper()
	if partial.Result.ExitCode != gate.ExitIncomplete || !slices.ContainsFunc(partial.Gaps, func(g report.Gap) bool { return g.Kind == report.GapRead && g.Why != "" }) {
		t.Errorf("exit %d, with gaps %+v", partial.Result.ExitCode, partial.Gaps)
	}
	for _, f := range partial.Findings {
		// That code says only that a mark could not be checked.
		if !has(whole, place(f)) && f.Code != code.FailureMarkUnverified {
			t.Errorf("false %s: %s: %s", f.Severity, place(f), f.Summary)
		}
		for _, step := range f.Remedy {
			if destroys(step.Command) && !strings.Contains(text(t, whole.Findings), text(t, step.Command)) {
				t.Errorf("%s advises %s on partial evidence", place(f), step.Command)
			}
		}
	}
	wanted := verdicts(whole)
	for pool, verdict := range verdicts(partial) {
		if verdict != wanted[pool] && verdict != report.Unknown {
			t.Errorf("%s is %s, and %s when all is read", pool, verdict, wanted[pool])
		}
	}
}

func destroys(command string) bool {
	return strings.Contains(command, " delete") || strings.Contains(command, "finalizers")
}

func text(t *testing.T, value any) string {
	t.Helper()
	encoded, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}
