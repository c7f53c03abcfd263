package capz

import (
	"github.com/capz-doctor/capz-doctor/internal/rules/image"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// OlderImage stands for the image of a machine that is only known not to run the model's.
var OlderImage = image.Deployed{Reference: report.Image{ID: "an older image"}}

// OnImage reports whether an instance runs the model's image. CAPZ surges while one does not.
func OnImage(instance, model image.Deployed) bool { return image.Same(instance, model) }

// stale reports whether CAPZ wants to replace an instance of that image, in a scale set with that model.
func (g Goal) stale(instance, model image.Deployed) bool {
	if g.Rules.Staleness == release.ByScaleSetImage {
		return !OnImage(instance, model)
	}
	return !image.IsLatest(instance, g.Spec)
}

// FlagTellsImage reports whether a false latestModelApplied means that a machine
// does not run the model's image. It does not where CAPZ wanted another image
// than the model's, or spelled it so that no machine can match. wanted may be nil.
func FlagTellsImage(model image.Deployed, wanted *state.ImageSpec) bool {
	return wanted == nil || image.IsLatest(model, *wanted)
}
