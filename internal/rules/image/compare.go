package image

import (
	"reflect"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// Same is CAPZ's comparison of two deployed images: a model with a model, or an instance with its model.
func Same(a, b Deployed) bool {
	return a == b || reflect.DeepEqual(a.ReadBack(), b.ReadBack())
}

// IsLatest is CAPZ's test for latestModelApplied. It compares the spec as
// written with the instance as read back, so some spellings never pass.
func IsLatest(instance Deployed, spec state.ImageSpec) bool {
	if spec.ID != "" {
		if asGallery := (Deployed{Reference: report.Image{ID: spec.ID}}).ReadBack(); asGallery.ComputeGallery != nil {
			spec = asGallery
		}
	}
	return reflect.DeepEqual(instance.ReadBack(), spec)
}

// NeverLatest says why even a fresh instance of spec looks outdated to CAPZ, or returns "".
func NeverLatest(spec state.ImageSpec) string {
	deployed, ok := Deploy(spec)
	switch {
	case !ok || IsLatest(deployed, spec):
		return ""
	case spec.SharedGallery != nil:
		return "CAPZ reads a sharedGallery image back as computeGallery"
	case spec.ComputeGallery != nil && spec.ComputeGallery.Plan != nil:
		return "CAPZ reads a computeGallery image back without its plan"
	case spec.ComputeGallery != nil && spec.ID == "" && spec.Marketplace == nil:
		return "computeGallery has only one of subscriptionID and resourceGroup, so CAPZ reads it back with neither"
	}
	return "the image sets more than one form, and CAPZ reads back only one"
}

// SameButForCase reports whether two references name one image in different letter case.
func SameButForCase(a, b Deployed) bool {
	return a.Reference != b.Reference && Equivalent(a.Reference, b.Reference)
}

// Equivalent reports whether Azure takes two references for the same image.
func Equivalent(a, b report.Image) bool {
	return a == b || strings.EqualFold(a.String(), b.String())
}
