//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/test/support/armsim"
	"github.com/capz-doctor/capz-doctor/test/support/scenario"
)

func TestCtrlCStopsARunThatWaitsForAzure(t *testing.T) {
	w := serve(t, scenario.Cluster(t, "main", 1, false))
	w.arm.Inject(armsim.Fault{Route: armsim.InstanceList, Effect: armsim.Hang()})
	var stdout, stderr bytes.Buffer
	command := w.command("snapshot", "--output-file", "saved.json")
	command.Stdout, command.Stderr = &stdout, &stderr
	check(t, command.Start())
	check(t, wait.PollUntilContextTimeout(t.Context(), 10*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		return w.arm.Count(armsim.InstanceList) > 0, nil
	}))
	requests := w.arm.Count()
	check(t, command.Process.Signal(os.Interrupt))
	_ = command.Wait() // the exit code is checked below

	expectSame(t, []any{1, "", "capz-doctor: interrupted\n"}, []any{command.ProcessState.ExitCode(), stdout.String(), stderr.String()})
	// A run that sat out the hang would have tried again.
	expectSame(t, requests, w.arm.Count())
	written, err := os.ReadDir(w.dir)
	check(t, err)
	expectSame(t, 0, len(written))
}

func TestTimeoutReportsWhatWasRead(t *testing.T) {
	w := serve(t, scenario.Capture(t, "operation-stuck-v1.17.2"))
	w.arm.Inject(armsim.Fault{Route: armsim.InstanceList, Path: "/system/", Effect: armsim.Hang()})
	r := w.report(3, "inspect", "--timeout", "5s")
	expectFinding(t, r, "instance-behind-operation", "workers", "4")
	if !slices.ContainsFunc(r.Gaps, func(g report.Gap) bool { return strings.Contains(g.Why+g.Fix, "--timeout") }) {
		t.Errorf("no gap names --timeout: %+v", r.Gaps)
	}
}

func TestVerboseLogsEachRequestRedacted(t *testing.T) {
	w := serve(t, scenario.Capture(t, "operation-stuck-v1.17.2"))
	got := w.run("inspect", "-v", "-o", "json")
	expectSame(t, 0, got.exit)
	if !slices.ContainsFunc(w.arm.Requests(), func(r armsim.Request) bool { return strings.Contains(r.RawQuery, "MOCKSIGNATURE") }) {
		t.Fatal("no request had a signed query")
	}
	for _, request := range append(w.arm.Requests(), armsim.Request{Path: "/azuremachinepools"}) {
		if !strings.Contains(got.stderr, request.Path) {
			t.Errorf("%s is not logged", request.Path)
		}
	}
	expectNoSecret(t, "the log", got.stderr)
	expectNoSecret(t, "the report", got.stdout)
}
