package planning_test

import (
	"testing"

	"github.com/capz-doctor/capz-doctor/internal/analysis"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/test/support/testfleet"
)

func galleryIs(availability state.Availability) azure {
	return azure{image: func(ref report.Image) *state.ImageFact {
		if ref.CommunityGalleryImageID == "" {
			return &state.ImageFact{Availability: state.ImageAvailable}
		}
		return &state.ImageFact{Availability: availability}
	}}
}

var toGallery = analysis.Plan{To: "v1.18.0"}

func TestImageAvailability(t *testing.T) {
	load := func() *state.State { return testfleet.Case(t, "strategy-r10-surge-1-unavailable-2") }

	r := galleryIs(state.ImageAbsent).plan(t, load(), toGallery)
	if wantPlan(t, r, "mp0", "blocked upgrade").Pin == nil {
		t.Error("the pin avoids the missing image, and is not offered")
	}
	absent := wantFindings(t, r, code.ImageUnavailable, "error mp0")[0]
	wantText(t, absent.Summary, "2 nodes would be lost and not replaced")
	wantText(t, asJSON(t, absent.Remedy), "kubectl patch")

	r = galleryIs(state.ImageScheduled).plan(t, load(), toGallery)
	wantPlan(t, r, "mp0", "roll upgrade 10")
	wantFindings(t, r, code.ImageUnavailable, "warning mp0")
	wantFindings(t, galleryIs(state.ImageAvailable).plan(t, load(), toGallery), code.ImageUnavailable)
}

func TestAWithdrawnImageIsNotPinned(t *testing.T) {
	withdrawn := azure{image: func(ref report.Image) *state.ImageFact {
		if ref.Publisher != "" {
			return &state.ImageFact{Availability: state.ImageDeprecated}
		}
		return &state.ImageFact{Availability: state.ImageAvailable}
	}}
	r := withdrawn.plan(t, testfleet.Case(t, "linux-default-1-30-4"), toGallery)
	if wantPlan(t, r, "mp0", "roll upgrade 3").Pin != nil || wantFindings(t, r, code.ImageUnavailable, "error mp0")[0].Planned {
		t.Errorf("got %s", asJSON(t, r))
	}
}

func TestEachImageIsAskedForOnce(t *testing.T) {
	st := testfleet.Capture(t, "upgrade-before")
	galleryIs(state.ImageAvailable).plan(t, st, toGallery)
	keys := map[string]bool{}
	for _, fact := range st.Azure.Images {
		keys[fact.Key] = true
	}
	if len(keys) != len(st.Azure.Images) || len(keys) < 5 {
		t.Errorf("%d look-ups for %d images", len(st.Azure.Images), len(keys))
	}
}

func quotaWith(family, cores, spot int) azure {
	return azure{quota: func() *state.Quota {
		return &state.Quota{
			Sizes: []state.Size{{Name: "Standard_D2s_v3", Family: "standardDSv3Family", VCPUs: 2}},
			Usages: []state.Usage{
				{Name: "standardDSv3Family", Current: 48, Limit: 48 + family}, {Name: "cores", Current: 60, Limit: 60 + cores}, {Name: "lowPriorityCores", Limit: spot},
			},
		}
	}}
}

func TestSurgeQuotaIsSummed(t *testing.T) {
	load := func() *state.State { return testfleet.Capture(t, "upgrade-before") }
	wantFindings(t, quotaWith(6, 6, 0).plan(t, load(), toGallery), code.QuotaInsufficient)

	r := quotaWith(100, 4, 0).plan(t, load(), toGallery)
	staggered := wantFindings(t, r, code.QuotaInsufficient, "warning pool-1299", "warning pool-1305", "warning pool-windows")
	wantText(t, asJSON(t, staggered[0]), "one at a time", "cluster.x-k8s.io/paused=true", "cluster.x-k8s.io/paused-")
	wantPlan(t, r, "pool-1299", "roll upgrade 3")

	r = quotaWith(1, 100, 0).plan(t, load(), toGallery)
	wantFindings(t, r, code.QuotaInsufficient, "error pool-1299", "error pool-1305", "error pool-windows")
	wantPlan(t, r, "pool-1299", "blocked upgrade")
	wantPlan(t, r, "pool-autoscaled", "model-only upgrade 0")
}

func TestSurgeQuotaOfOnePool(t *testing.T) {
	r := quotaWith(4, 100, 0).plan(t, testfleet.Case(t, "strategy-r10-surge-3-unavailable-0"), toGallery)
	wantPlan(t, r, "mp0", "roll upgrade 10")
	wantText(t, asJSON(t, wantFindings(t, r, code.QuotaInsufficient, "error mp0")), "lower maxSurge to 2")

	spot := func() *state.State {
		st := testfleet.Case(t, "linux-default-1-30-4")
		st.Kubernetes.AzureMachinePools[0].Spec.Template.SpotVMOptions = &state.SpotOptions{}
		return st
	}
	wantPlan(t, quotaWith(100, 100, 0).plan(t, spot(), toGallery), "mp0", "blocked upgrade")
	wantPlan(t, quotaWith(0, 0, 2).plan(t, spot(), toGallery), "mp0", "roll upgrade 3")
	wantPlan(t, quotaWith(0, 0, 0).plan(t, testfleet.Case(t, "strategy-r3-surge-0-unavailable-1"), toGallery), "mp0", "roll upgrade 3")
}

func TestAFailedLookUpIsAGap(t *testing.T) {
	for name, refusing := range map[string]azure{
		"image": {image: func(report.Image) *state.ImageFact { return nil }},
		"quota": {quota: func() *state.Quota { return nil }},
		"size":  {quota: func() *state.Quota { return &state.Quota{} }},
	} {
		r := refusing.plan(t, testfleet.Case(t, "linux-default-1-30-4"), toGallery)
		if wantPlan(t, r, "mp0", "roll upgrade 3"); len(r.Gaps) == 0 {
			t.Errorf("%s: no gap", name)
		}
	}
}
