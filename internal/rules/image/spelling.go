// Package image knows CAPZ's default images, the ways to spell an image, and
// how CAPZ compares them. Comparisons are exact, letter case included.
package image

import (
	"regexp"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// CAPZ's own patterns are case-sensitive and unanchored, so these are too.
var (
	privateGalleryID   = regexp.MustCompile(`/subscriptions/(.*)/resourceGroups/(.*)/providers/Microsoft.Compute/galleries/(.*)/images/(.*)/versions/(.*)`)
	communityGalleryID = regexp.MustCompile(`/CommunityGalleries/(.*)/Images/(.*)/Versions/(.*)`)
)

// Deployed is an image as Azure holds it on a model or a VM.
type Deployed struct {
	Reference report.Image
	HasPlan   bool
}

// Deploy returns what CAPZ sends to Azure for a spec. It reports false for a spec with no form set.
func Deploy(spec state.ImageSpec) (Deployed, bool) {
	deployed := Deployed{HasPlan: HasPlan(spec)}
	switch {
	case spec.ID != "":
		deployed.Reference.ID = spec.ID
	case spec.Marketplace != nil:
		m := spec.Marketplace
		deployed.Reference = report.Image{Publisher: m.Publisher, Offer: m.Offer, SKU: m.SKU, Version: m.Version}
	case spec.SharedGallery != nil:
		g := spec.SharedGallery
		deployed.Reference.ID = galleryID(g.SubscriptionID, g.ResourceGroup, g.Gallery, g.Name, g.Version)
	case spec.ComputeGallery == nil:
		return Deployed{}, false
	case spec.ComputeGallery.SubscriptionID != nil && spec.ComputeGallery.ResourceGroup != nil:
		g := spec.ComputeGallery
		deployed.Reference.ID = galleryID(*g.SubscriptionID, *g.ResourceGroup, g.Gallery, g.Name, g.Version)
	default:
		g := spec.ComputeGallery
		deployed.Reference.CommunityGalleryImageID = "/CommunityGalleries/" + g.Gallery + "/Images/" + g.Name + "/Versions/" + g.Version
	}
	return deployed, true
}

func galleryID(subscription, group, gallery, name, version string) string {
	return "/subscriptions/" + subscription + "/resourceGroups/" + group +
		"/providers/Microsoft.Compute/galleries/" + gallery + "/images/" + name + "/versions/" + version
}

// NamesNothing reports whether a reference was built from an empty subscriptionID or resourceGroup.
func NamesNothing(ref report.Image) bool { return strings.Contains(ref.ID, "//") }

// HasPlan reports whether the spec carries a purchase plan.
func HasPlan(spec state.ImageSpec) bool {
	shared := spec.SharedGallery
	return spec.Marketplace != nil && spec.Marketplace.ThirdPartyImage ||
		spec.ComputeGallery != nil && spec.ComputeGallery.Plan != nil ||
		shared != nil && shared.Publisher != "" && shared.Offer != "" && shared.SKU != ""
}

// ReadBack returns the spec that CAPZ rebuilds from Azure's reply. It is empty
// where CAPZ cannot parse the reference.
func (d Deployed) ReadBack() state.ImageSpec {
	ref := d.Reference
	switch {
	case ref.ID != "":
		if m := privateGalleryID.FindStringSubmatch(ref.ID); m != nil {
			return state.ImageSpec{ComputeGallery: &state.GalleryImage{
				SubscriptionID: &m[1], ResourceGroup: &m[2], Gallery: m[3], Name: m[4], Version: m[5],
			}}
		}
		return state.ImageSpec{ID: ref.ID}
	case ref.CommunityGalleryImageID != "":
		if m := communityGalleryID.FindStringSubmatch(ref.CommunityGalleryImageID); m != nil {
			return state.ImageSpec{ComputeGallery: &state.GalleryImage{Gallery: m[1], Name: m[2], Version: m[3]}}
		}
		return state.ImageSpec{}
	case ref.SharedGalleryImageID != "":
		if m := privateGalleryID.FindStringSubmatch(ref.SharedGalleryImageID); m != nil {
			return state.ImageSpec{SharedGallery: &report.SharedImage{
				SubscriptionID: m[1], ResourceGroup: m[2], Gallery: m[3], Name: m[4], Version: m[5],
			}}
		}
		return state.ImageSpec{}
	case ref == report.Image{}:
		return state.ImageSpec{}
	}
	return state.ImageSpec{Marketplace: &report.MarketplaceImage{
		Publisher: ref.Publisher, Offer: ref.Offer, SKU: ref.SKU, Version: ref.Version, ThirdPartyImage: d.HasPlan,
	}}
}
