package image

import (
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// Pin returns the patch that turns the present image, which may be nil, into
// the one spelling of deployed that CAPZ compares as equal.
func Pin(deployed Deployed, present *state.ImageSpec) report.Pin {
	spec := deployed.ReadBack()
	pin := report.Pin{Image: spec.ForReport()}
	if present == nil {
		return pin
	}
	unset := func(path string, had, keeps bool) {
		if had && !keeps {
			pin.Clears = append(pin.Clears, path)
		}
	}
	unset("computeGallery", present.ComputeGallery != nil, spec.ComputeGallery != nil)
	if had, keeps := present.ComputeGallery, spec.ComputeGallery; had != nil && keeps != nil {
		unset("computeGallery.plan", had.Plan != nil, false)
		unset("computeGallery.resourceGroup", had.ResourceGroup != nil, keeps.ResourceGroup != nil)
		unset("computeGallery.subscriptionID", had.SubscriptionID != nil, keeps.SubscriptionID != nil)
	}
	unset("id", present.ID != "", spec.ID != "")
	unset("marketplace", present.Marketplace != nil, spec.Marketplace != nil)
	if had, keeps := present.Marketplace, spec.Marketplace; had != nil && keeps != nil {
		unset("marketplace.thirdPartyImage", had.ThirdPartyImage, keeps.ThirdPartyImage)
	}
	unset("sharedGallery", present.SharedGallery != nil, spec.SharedGallery != nil)
	return pin
}
