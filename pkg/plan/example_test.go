package plan_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"path/filepath"
	"testing"

	"github.com/capz-doctor/capz-doctor/pkg/plan"
	"github.com/capz-doctor/capz-doctor/pkg/snapshot"

	"github.com/capz-doctor/capz-doctor/internal/state/stored"
	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/test/support/testfleet"
)

func ExampleRun() {
	observed, err := snapshot.Load(context.Background(), []string{"../../testdata/captures/upgrade-before"}, snapshot.Options{})
	if err != nil {
		log.Fatal(err)
	}
	r, err := plan.Run(observed, plan.Options{To: "v1.18.0"})
	if err != nil {
		log.Fatal(err)
	}
	for _, pool := range r.Pools {
		if pool.Plan.Verdict != report.Unchanged {
			fmt.Println(pool.Name, pool.Plan.Verdict)
		}
	}
	// Output:
	// pool-1299 roll
	// pool-1305 roll
	// pool-autoscaled model-only
	// pool-windows roll
}

func TestVerify(t *testing.T) {
	name := filepath.Join(t.TempDir(), "before.json")
	if err := stored.Write(name, testfleet.Capture(t, "upgrade-before")); err != nil {
		t.Fatal(err)
	}
	before, errBefore := snapshot.Load(t.Context(), []string{name}, snapshot.Options{})
	now, errNow := snapshot.Load(t.Context(), []string{testfleet.Path("captures", "upgrade-after")}, snapshot.Options{})
	r, err := plan.Verify(before, now)
	if err := errors.Join(errBefore, errNow, err); err != nil || len(testfleet.WithCode(r, "unexpected-roll")) != 3 {
		t.Fatalf("got %+v, %v", r, err)
	}
	for _, earlier := range []*snapshot.Snapshot{nil, {}, now} {
		if _, err := plan.Verify(earlier, now); err == nil {
			t.Error("verified against something that is no stored snapshot")
		}
	}
}
