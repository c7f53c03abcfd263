//go:build e2e

package e2e

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/test/support/armsim"
	"github.com/capz-doctor/capz-doctor/test/support/scenario"
	"github.com/capz-doctor/capz-doctor/test/support/testcluster"
	"github.com/capz-doctor/capz-doctor/test/support/testfleet"
)

// liveAsDump returns the live report, and holds it against that of a fresh dump.
func (w *world) liveAsDump(args ...string) *report.Report {
	w.t.Helper()
	args = w.withNodes(append([]string{"preflight", "--fail-on", "never"}, args...)...)
	live := w.report(0, args...)
	saved := w.report(0, append(args, w.dump()...)...)
	expectSame(w.t, withoutInputDetail(saved.Findings), withoutInputDetail(live.Findings))
	expectSame(w.t, saved.Pools, live.Pools)
	expectSame(w.t, saved.Provider, live.Provider)
	return live
}

// withoutInputDetail drops what only one input can know: a file's line, and the
// build of a MachineDeployment's default image, which comes from a Marketplace listing.
func withoutInputDetail(findings []report.Finding) []report.Finding {
	findings = slices.Clone(findings)
	for i, f := range findings {
		findings[i].Source = report.Source{}
		if f.Object.Kind == "MachineDeployment" {
			findings[i] = report.Finding{ID: f.ID, Code: f.Code, Severity: f.Severity}
		}
	}
	return findings
}

func TestLiveAgreesWithADumpOfEachCapture(t *testing.T) {
	expectations := testfleet.Expectations(t)
	for _, name := range slices.Sorted(maps.Keys(expectations)) {
		t.Run(name, func(t *testing.T) {
			expected := expectations[name]
			w := serve(t, scenario.Capture(t, name))
			target := "v1.18.0"
			if strings.HasSuffix(name, "v1.26.0") {
				target = "v1.26.0"
			}
			live := w.liveAsDump(append(expected.Flags, "--to", cmp.Or(expected.Target, target))...)
			expectSame(t, []string{"Kubernetes", "Azure", "Nodes"}, live.Input.Read)
			for _, f := range expected.Findings {
				expectFinding(t, live, f.Code, f.Pool, f.Instance)
			}
			for pool, plan := range expected.Plans {
				if verdict := verdicts(live)[pool]; !strings.Contains(string(plan), `"`+string(verdict)+`"`) {
					t.Errorf("%s is %s, want %s", pool, verdict, plan)
				}
			}
			expectSame(t, 1, len(w.az.Starts()))
		})
	}
}

func TestEveryKindOfPoolInSeveralAccounts(t *testing.T) {
	eachVersion(t, func(t *testing.T, v1beta1 bool) {
		w := serve(t, scenario.Mixed(t, v1beta1)).aged()
		target, onDefault := "v1.26.0", report.Unchanged
		if v1beta1 {
			target, onDefault = "v1.18.0", report.Roll
		}
		r := w.liveAsDump("--to", target)
		expectSame(t, map[string]report.Verdict{
			"main-0": onDefault, "flex-0": onDefault, "aks-0": onDefault, "main-1": report.Unchanged, "main-2": report.Unchanged,
		}, verdicts(r))
		for _, f := range []report.Finding{
			expectFinding(t, r, "instance-failed-serving", "flex-0", "flex-0_1"),
			expectFinding(t, r, "instance-failed-serving", "aks-0", "1"),
			expectFinding(t, r, "machine-failed", "", ""),
		} {
			expectSame(t, armsim.FailureMessage, cmp.Or(f.AzureError, &report.AzureError{}).Message)
		}
		expectSame(t, 2, len(r.Machines))

		starts := w.az.Starts()
		if len(starts) != 2 || !strings.Contains(strings.Join(starts, " "), scenario.AKSSubscription) {
			t.Errorf("want one start of az for each of two tenants, got %q", starts)
		}
	})
}

func TestTheReleaseIsDetectedFromEachSource(t *testing.T) {
	const operator = `{apiVersion: operator.cluster.x-k8s.io/v1alpha2, kind: InfrastructureProvider, metadata: {namespace: capz-system, name: azure},
  spec: {version: v1.21.0}, status: {installedVersion: v1.20.1}}`
	eachVersion(t, func(t *testing.T, v1beta1 bool) {
		installOperator(t)
		for source, c := range map[string]struct{ object, version string }{
			"Deployment":             {scenario.Controller("v1.19.2"), "v1.19.2"},
			"InfrastructureProvider": {operator, "v1.20.1"},
			"inventory": {`{apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3, kind: Provider, metadata: {namespace: capz-system, name: infrastructure-azure},
  providerName: azure, type: InfrastructureProvider, version: v1.18.0}`, "v1.18.0"},
		} {
			t.Run(source, func(t *testing.T) {
				w := serve(t, scenario.Cluster(t, "main", 1, v1beta1).Remove("Provider/*").Add(c.object))
				provider := w.report(0, "inspect", "--no-azure").Provider
				if provider.Installed != c.version || !strings.Contains(provider.DetectedFrom, source) {
					t.Errorf("got %+v, want %s", provider, c.version)
				}
				expectSame(t, 0, w.arm.Count()+len(w.az.Starts()))
			})
		}
	})
}

func installOperator(t *testing.T) {
	for _, server := range []*testcluster.Cluster{v1beta1Server, v1beta2Server} {
		check(t, server.Install(testcluster.Kind{Group: "operator.cluster.x-k8s.io", Version: "v1alpha2", Name: "InfrastructureProvider", Plural: "infrastructureproviders"}))
	}
}
