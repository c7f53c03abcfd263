package image

import "github.com/capz-doctor/capz-doctor/pkg/report"

// Pin returns the patch that turns the present image, which may be nil, into
// the one spelling of deployed that CAPZ compares as equal.
func Pin(deployed Deployed, present *report.ImageSpec) report.Pin {
	pin := report.Pin{Image: deployed.ReadBack()}
	if present == nil {
		return pin
	}
	unset := func(path string, had, keeps bool) {
		if had && !keeps {
			pin.Clears = append(pin.Clears, path)
		}
	}
	unset("computeGallery", present.ComputeGallery != nil, pin.Image.ComputeGallery != nil)
	if had, keeps := present.ComputeGallery, pin.Image.ComputeGallery; had != nil && keeps != nil {
		unset("computeGallery.plan", had.Plan != nil, false)
		unset("computeGallery.resourceGroup", had.ResourceGroup != nil, keeps.ResourceGroup != nil)
		unset("computeGallery.subscriptionID", had.SubscriptionID != nil, keeps.SubscriptionID != nil)
	}
	unset("id", present.ID != "", pin.Image.ID != "")
	unset("marketplace", present.Marketplace != nil, pin.Image.Marketplace != nil)
	if had, keeps := present.Marketplace, pin.Image.Marketplace; had != nil && keeps != nil {
		unset("marketplace.thirdPartyImage", had.ThirdPartyImage, keeps.ThirdPartyImage)
	}
	unset("sharedGallery", present.SharedGallery != nil, pin.Image.SharedGallery != nil)
	return pin
}
