package checks_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/capz-doctor/capz-doctor/test/support/testfleet"
)

// Each file is model-written after a kind of public report, with only the kinds and fields that a report would quote.
func TestSparseReports(t *testing.T) {
	want := map[string][]string{
		"vm-without-quota":       {"error request-failed OperationNotAllowed quota"},
		"vm-extension-failed":    {"error machine-failed OSProvisioningClientError bootstrap"},
		"cluster-secret-expired": {"error request-failed AADSTS7000222 login"},
		"model-limit":            {"error scale-set-failed OperationNotAllowed model-limit"},
		"machine-pool-only":      {"error scale-set-failed ZonalAllocationFailed capacity"},
		"pool-machines-only":     {"error instance-failed", "error instance-not-joined", "warning instance-failed-serving"},
		"ownerless-pool-machine": {"error deletion-stuck", "error deletion-stuck"},
		"machine-left-behind":    {"warning machine-orphaned"},
	}
	paths, _ := filepath.Glob("testdata/*.yaml")
	if len(paths) != len(want) {
		t.Fatalf("%d files for %d expectations", len(paths), len(want))
	}
	for _, path := range paths {
		var got []string
		for _, f := range alarms(inspect(t, testfleet.Load(t, path).At(time.Date(2025, time.March, 1, 12, 0, 0, 0, time.UTC), time.Time{}))) {
			text := string(f.Severity) + " " + f.Code
			if f.AzureError != nil {
				text += " " + f.AzureError.Code + " " + f.AzureError.Class
			}
			got = append(got, text)
		}
		slices.Sort(got)
		if diff := cmp.Diff(want[strings.TrimSuffix(filepath.Base(path), ".yaml")], got); diff != "" {
			t.Errorf("%s: %s", path, diff)
		}
	}
}
