//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/test/support/scenario"
	"github.com/capz-doctor/capz-doctor/test/support/testfleet"
)

// serveRecorded serves a case that was recorded from Cluster API, and returns the flags that plan its change.
func serveRecorded(t *testing.T, name string) (*world, []string) {
	dir := testfleet.Path("conformance", "groups", "cases", name)
	fleet := scenario.Objects(t, filepath.Join(dir, "state.json"), time.Date(2026, time.September, 1, 12, 0, 0, 0, time.UTC))
	args := []string{"plan-upgrade", "--no-azure", "--fail-on", "never", "--to", "v1.26.0", "--from", "v1.26.0"}
	if _, err := os.Stat(filepath.Join(dir, "change.yaml")); err == nil {
		args = append(args, "--with", filepath.Join(dir, "change.yaml"))
	}
	return serve(t, fleet), args
}

func groupVerdicts(r *report.Report) map[string]report.Verdict {
	byName := map[string]report.Verdict{}
	for _, g := range r.MachineGroups {
		byName[g.Name] = g.Plan.Verdict
	}
	return byName
}

func TestTheLivePlanOfGroupsEqualsThatOfADump(t *testing.T) {
	for name, want := range map[string][2]report.Verdict{
		"v1beta1-kcp-init-only":      {report.Roll, report.Unchanged},
		"v1beta2-kcp-join-only":      {report.Roll, report.Unchanged},
		"v1beta2-md-under-way":       {report.Unchanged, report.Roll},
		"mixed-rollout-after-past":   {report.Roll, report.Roll},
		"mixed-same-manifest":        {report.Unchanged, report.Unchanged},
		"v1beta2-kcp-skips-minor":    {report.Unchanged, report.Unchanged},
		"v1beta1-kcp-certs-expiring": {report.Roll, report.Unchanged},
	} {
		t.Run(name, func(t *testing.T) {
			w, args := serveRecorded(t, name)
			live := w.report(0, args...)
			saved := w.report(0, append(args, w.dump()...)...)
			expectSame(t, map[string]report.Verdict{"ams1-cp": want[0], "ams1-app": want[1]}, groupVerdicts(live))
			expectSame(t, saved.MachineGroups, live.MachineGroups)
			expectSame(t, withoutInputDetail(saved.Findings), withoutInputDetail(live.Findings))
		})
	}
}

// That role reads no MachineSet and no KubeadmConfig, so the specs are compared with each other.
func TestGroupsArePlannedUnderTheFirstRole(t *testing.T) {
	w, args := serveRecorded(t, "v1beta2-settled")
	w.underFirstRoles()
	for name, want := range map[string]report.Verdict{"v1beta2-same-manifest": report.Unchanged, "v1beta2-kcp-api-server-arg": report.Roll} {
		r := w.report(0, append(args, "--with", testfleet.Path("conformance", "groups", "cases", name, "change.yaml"))...)
		expectSame(t, map[string]report.Verdict{"ams1-cp": want, "ams1-app": report.Unchanged}, groupVerdicts(r))
		expectSame(t, 0, len(r.Gaps)+len(testfleet.WithCode(r, code.TemplateMissing)))
		expectUnchecked(t, r, "list kubeadmconfigs.bootstrap.cluster.x-k8s.io")
	}
}
