package planning_test

import (
	"testing"

	"github.com/capz-doctor/capz-doctor/internal/analysis"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/test/support/testfleet"
)

func TestAnUnknownReleaseIsNotGuessed(t *testing.T) {
	st := testfleet.Capture(t, "upgrade-before")
	r := planTo(t, st, "v1.29.0")
	for _, pool := range r.Pools {
		if p := wantPlan(t, r, pool.Name, "unknown"); p.Pin != nil || p.TargetImage != nil {
			t.Errorf("%s: got %s", pool.Name, asJSON(t, p))
		}
	}
	wantText(t, asJSON(t, wantFindings(t, r, code.ReleaseUnknown, "warning")), "git clone", "--capz-source", "--assume-release v1.28.1")
	if len(r.Gaps) != 1 || r.Gaps[0].Kind != report.GapVerdict {
		t.Errorf("gaps %+v", r.Gaps)
	}

	r = testfleet.Analyse(t, st, analysis.Request{Assume: "v1.18.0", Plan: &analysis.Plan{To: "acme-7"}})
	wantPlan(t, r, "pool-1305", "roll upgrade 3")
	if wantFindings(t, r, code.ReleaseUnknown); r.Provider.Assumed != "v1.18.0" || r.Provider.Knowledge != "assumed" || len(r.Gaps) > 0 {
		t.Errorf("got %s", asJSON(t, r.Provider))
	}
}

func TestAnUnknownInstalledReleaseStillPlans(t *testing.T) {
	st := testfleet.Capture(t, "upgrade-before")
	install(st, "v1.17.2-acme.1")
	r := planTo(t, st, "v1.18.0")
	wantPlan(t, r, "pool-1305", "roll upgrade 3")
	wantPlan(t, r, "pool-1303", "unchanged 0")

	st = testfleet.Capture(t, "upgrade-mid-roll")
	st.Kubernetes.Providers = nil
	wantPlan(t, planTo(t, st, "v1.18.0"), "pool-1305", "roll pending 2")
}

func TestDriftUndoesOnlyWhatDependsOnIt(t *testing.T) {
	type outcome struct{ rolling, settled, external string }
	const roll, same, model, open = "roll upgrade 3", "unchanged 0", "model-only upgrade 0", "unknown"
	for _, c := range []struct {
		topic release.Topic
		lose  func(*release.Release)
		want  outcome
	}{
		{"readyWhileUpdating", func(r *release.Release) { r.Behaviour.ReadyWhileUpdating = "" }, outcome{roll, same, model}},
		{release.TopicWindowsImage, func(r *release.Release) { r.Images.Windows.Rule = "" }, outcome{roll, same, model}},
		{release.TopicLinuxImage, func(r *release.Release) { r.Images.Linux.Rule = "" }, outcome{open, same, open}},
		{release.TopicImageChoice, func(r *release.Release) { r.Behaviour.ImageChoice = "" }, outcome{open, open, open}},
		{release.TopicModelComparison, func(r *release.Release) { r.Behaviour.ModelComparison = "" }, outcome{open, open, open}},
		{release.TopicSurge, func(r *release.Release) { r.Behaviour.Surge = "" }, outcome{open, open, open}},
		{release.TopicSelection, func(r *release.Release) { r.Behaviour.Selection = "" }, outcome{"roll upgrade", open, model}},
		{release.TopicDeletion, func(r *release.Release) { r.Behaviour.Deletion = "" }, outcome{"roll upgrade", open, open}},
		{release.TopicGates, func(r *release.Release) { r.Gates = nil }, outcome{roll, same, model}},
	} {
		t.Run(string(c.topic), func(t *testing.T) {
			source := release.Embedded().Newest()
			c.lose(&source)
			source.Drift = []release.Drift{{Topic: c.topic, Name: "someFunction", Why: "changed"}}
			request := analysis.Plan{To: "v1.99.0", Source: &source}
			for name, want := range map[string]string{"linux-default-1-30-4": c.want.rolling, "explicit-marketplace": c.want.settled, "external-image-changes": c.want.external} {
				r := plan(t, testfleet.Case(t, name), request)
				p := wantPlan(t, r, "mp0", want)
				certain := p.NodesReplaced != nil
				if unknown := testfleet.WithCode(r, code.ReleaseUnknown); certain != (len(unknown) == 0) || certain != (len(r.Gaps) == 0) {
					t.Errorf("%s: got %s %s", name, asJSON(t, unknown), asJSON(t, r.Gaps))
				}
				if !certain {
					wantText(t, asJSON(t, p), "someFunction")
				}
				if imageLost := c.topic == release.TopicImageChoice || c.topic == release.TopicLinuxImage && !certain; imageLost != (p.TargetImage == nil) {
					t.Errorf("%s: target image %v", name, p.TargetImage)
				}
			}
		})
	}
}
