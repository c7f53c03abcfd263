package gate

import (
	"strings"
	"testing"
	"time"

	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// mixedRoll replaces 3 nodes in the pool "a", and 2 in the control plane "a".
func mixedRoll() *report.Report {
	roll := func(n int) *report.Plan { return &report.Plan{Verdict: report.Roll, NodesReplaced: &n} }
	return &report.Report{
		Provider:      report.Provider{Target: "v1.18.0"},
		Pools:         []report.Pool{{Namespace: "team", Cluster: "prod", Name: "a", Plan: roll(3)}},
		MachineGroups: []report.MachineGroup{{Namespace: "team", Cluster: "prod", Kind: "KubeadmControlPlane", Name: "a", Plan: roll(2)}},
		Findings: []report.Finding{
			{ID: "pool", Code: "change-rolls-nodes", Severity: report.Error, Namespace: "team", Cluster: "prod", Pool: "a"},
			{ID: "plane", Code: "change-rolls-nodes", Severity: report.Error, Namespace: "team", Cluster: "prod", Group: "a", GroupKind: "KubeadmControlPlane"},
		},
	}
}

func applyOne(t *testing.T, r *report.Report, keys string) {
	t.Helper()
	waivers, err := ReadWaivers("w.yaml", strings.NewReader(head+"- {reason: r, "+keys+"}"))
	if err != nil {
		t.Fatal(err)
	}
	Apply(r, Policy{FailOn: report.Error, Waivers: waivers, Today: time.Date(2027, time.March, 1, 0, 0, 0, 0, time.UTC)})
}

func TestWaiversKeepToTheirKindAndBounds(t *testing.T) {
	for keys, failing := range map[string]string{
		"pool: '*'": "plane", "group: a": "", "group: b": "pool plane",
		"to: v1.18.0": "", "to: 1.18.0": "", "to: v1.19.0": "pool plane",
		"maxNodes: 5": "", "maxNodes: 4": "pool plane", "pool: a, maxNodes: 3": "plane", "maxNodes: 0": "pool plane",
	} {
		r := mixedRoll()
		if applyOne(t, r, "code: change-rolls-nodes, "+keys); strings.Join(r.Result.Failing, " ") != failing {
			t.Errorf("{%s} leaves %q failing, want %q", keys, r.Result.Failing, failing)
		}
	}
	r := mixedRoll()
	r.Findings[1].Group = ""
	if applyOne(t, r, "code: '*', pool: '*'"); len(r.Result.Failing) != 1 {
		t.Error("a waiver for every pool covers a finding of the cluster")
	}
	r = mixedRoll()
	r.Pools[0].Plan.NodesReplaced = nil
	if applyOne(t, r, "code: '*', maxNodes: 100"); len(r.Result.Failing) != 2 || !strings.Contains(r.Findings[2].Summary, "not known") {
		t.Errorf("an unknown count is within the bound: %+v", r.Findings)
	}
}

func TestAWaiverOutsideTheScopeIsNeitherExpiredNorUnused(t *testing.T) {
	for _, c := range []struct {
		scope      report.Input
		keys, want string
	}{
		{report.Input{}, "namespace: other", "waiver-unused"},
		{report.Input{Namespace: "team"}, "namespace: other", ""},
		{report.Input{Namespace: "team"}, "namespace: other, expires: 2020-01-01", ""},
		{report.Input{Namespace: "team"}, "namespace: team, pool: gone", "waiver-unused"},
		{report.Input{Namespace: "team"}, "namespace: '*'", ""},
		{report.Input{Namespace: "team"}, "namespace: '*', expires: 2020-01-01", "waiver-expired"},
		{report.Input{OnlyChanged: true}, "cluster: web, expires: 2020-01-01", ""},
		{report.Input{ClusterName: "prod"}, "cluster: prod", "waiver-unused"},
	} {
		r, got := mixedRoll(), ""
		r.Input = c.scope
		if applyOne(t, r, "code: os-changes, "+c.keys); len(r.Findings) > 2 {
			got = r.Findings[2].Code
		}
		if got != c.want {
			t.Errorf("{%s} in %+v gives %q, want %q", c.keys, c.scope, got, c.want)
		}
	}
}
