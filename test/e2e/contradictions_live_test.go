//go:build e2e

package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/test/support/armsim"
	"github.com/capz-doctor/capz-doctor/test/support/scenario"
)

// expectOnlyAGap is what sources that contradict each other must give on a healthy fleet.
func expectOnlyAGap(t *testing.T, r *report.Report) {
	t.Helper()
	for _, f := range r.Findings {
		if f.Severity != report.Info {
			t.Errorf("%s rests on a contradiction: %s", f.Code, f.Summary)
		}
		for _, step := range f.Remedy {
			if strings.Contains(step.Command, " delete") {
				t.Errorf("%s advises %s", f.Code, step.Command)
			}
		}
	}
}

func TestAnotherClustersContextIsAGap(t *testing.T) {
	w := serve(t, scenario.Capture(t, "healthy-v1.26.0")).aged()
	w.report(0, w.withNodes("inspect", "--fail-on", "warning")...)
	check(t, w.workload.Clear())
	check(t, w.workload.Load(w.fleet.Replace(`-rg/`, "-other-rg/", `"name":"`, `"name":"other-`).Nodes...))
	w.fleet.Replace(`"name":"other-`, `"name":"`)
	expectOnlyAGap(t, w.report(3, w.withNodes("inspect")...))
}

func TestAnEmptyInstanceListBesideReadyNodesIsAGap(t *testing.T) {
	w := serve(t, scenario.Capture(t, "healthy-v1.26.0")).aged()
	w.arm.Inject(armsim.Fault{Route: armsim.InstanceList, Effect: armsim.Body(200, `{"value": []}`)})
	expectOnlyAGap(t, w.report(3, w.withNodes("inspect")...))
	expectOnlyAGap(t, w.report(3, "inspect"))
}

func TestObjectsFromTheFutureAreAGap(t *testing.T) {
	w := serve(t, scenario.Cluster(t, "main", 1, false))
	w.fleet.Now = w.fleet.Now.Add(-26 * time.Hour)
	expectOnlyAGap(t, w.report(3, "inspect"))
}

func TestAScaleInThatCAPZHasNotSeenIsQuiet(t *testing.T) {
	w := serve(t, scenario.Cluster(t, "main", 1, false)).aged()
	w.fleet.Patch("ScaleSets/main-0", `sku: {capacity: 1}`).LoadAzure(w.arm)
	w.arm.Delete(w.fleet.HeadOf(w.fleet.Azure[len(w.fleet.Azure)-1]).ID)
	w.report(0, "inspect", "--fail-on", "error")
}
