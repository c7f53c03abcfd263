//go:build e2e

package e2e

import (
	"encoding/base64"
	"errors"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/test/support/armsim"
	"github.com/capz-doctor/capz-doctor/test/support/scenario"
)

// expectNoSecret also looks inside base64, which is how an object stores an operation's URL.
func expectNoSecret(t *testing.T, what, text string) {
	t.Helper()
	for _, encoded := range regexp.MustCompile(`eyJ[\w=-]+`).FindAllString(text, -1) {
		decoded, _ := base64.URLEncoding.DecodeString(encoded)
		text += string(decoded)
	}
	for _, secret := range []string{"MOCKSIGNATURE", "MOCKCERT", "MOCKHASH", armsim.Token, "ssh-rsa", "c3NoLXJzYS"} {
		if strings.Contains(text, secret) {
			t.Errorf("%s holds %s", what, secret)
		}
	}
}

func TestALiveSnapshotReplaysToTheSameReport(t *testing.T) {
	eachVersion(t, func(t *testing.T, v1beta1 bool) {
		w := serve(t, stuckOperation(t, v1beta1).Join(scenario.Mixed(t, v1beta1))).aged()
		target := "v1.26.0"
		if v1beta1 {
			target = "v1.19.0"
		}
		// The gap must survive as well.
		w.arm.Inject(armsim.Fault{Route: armsim.ManagedImageGet, Effect: armsim.Body(403, `{"error": {"code": "AuthorizationFailed", "message": "No."}}`)})
		if got := w.run(w.withNodes("snapshot", "--output-file", "saved.json", "--to", target)...); got.exit != 3 {
			t.Fatalf("got %+v", got)
		}
		expectNoSecret(t, "the snapshot", string(readFile(t, filepath.Join(w.dir, "saved.json"))))
		for _, args := range [][]string{{"inspect"}, {"plan-upgrade", "--to", target}} {
			live := w.report(3, w.withNodes(args...)...)
			requests := w.arm.Count()
			expectSame(t, live, w.report(3, append(args, "-f", "saved.json")...),
				cmpopts.IgnoreFields(report.Input{}, "TimeSource"), cmpopts.IgnoreFields(report.Report{}, "Runbook"))
			expectSame(t, requests, w.arm.Count())
		}
	})
}

func TestVerifyNamesTheNodesThatTheUpgradeReplaced(t *testing.T) {
	predictions := t.TempDir()
	planned, unplanned := filepath.Join(predictions, "planned.json.gz"), filepath.Join(predictions, "unplanned.json.gz")
	t.Run("before", func(t *testing.T) {
		w := serve(t, scenario.Capture(t, "upgrade-before"))
		check(t, errors.Join(w.command("snapshot", "--output-file", planned, "--to", "v1.18.0").Run(), w.command("snapshot", "--output-file", unplanned).Run()))
		w.report(0, "verify", "--before", unplanned)
	})
	t.Run("after", func(t *testing.T) {
		w := serve(t, scenario.Capture(t, "upgrade-after"))
		replaced := map[string][]string{}
		for _, pool := range w.report(0, "verify", "--before", planned).Pools {
			expectSame(t, report.AsPredicted, pool.Verification.Outcome)
			if len(pool.Verification.Replaced) > 0 {
				replaced[pool.Name] = pool.Verification.Replaced
			}
		}
		all := []string{"0", "1", "2"}
		expectSame(t, map[string][]string{"pool-1299": all, "pool-1305": all, "pool-windows": all}, replaced)

		pause := kubectlCommands(expectFinding(t, w.report(2, "verify", "--before", unplanned), "unexpected-roll", "pool-1305", ""))
		for _, command := range pause {
			w.shell(command)
		}
	})
}
