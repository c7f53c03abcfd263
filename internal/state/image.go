package state

import (
	"cmp"

	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// ImageSpec is an image as an object spells it. Unlike the report's, it tells an empty field of a gallery from an absent one.
type ImageSpec struct {
	ID             string                   `json:"id,omitempty"`
	Marketplace    *report.MarketplaceImage `json:"marketplace,omitempty"`
	ComputeGallery *GalleryImage            `json:"computeGallery,omitempty"`
	SharedGallery  *report.SharedImage      `json:"sharedGallery,omitempty"`
}

// GalleryImage is the computeGallery form. CAPZ takes an empty subscription or resource group as set.
type GalleryImage struct {
	Gallery        string            `json:"gallery"`
	Name           string            `json:"name"`
	Version        string            `json:"version"`
	SubscriptionID *string           `json:"subscriptionID,omitempty"`
	ResourceGroup  *string           `json:"resourceGroup,omitempty"`
	Plan           *report.ImagePlan `json:"plan,omitempty"`
}

// ForReport returns the image as a report holds it.
func (s ImageSpec) ForReport() report.ImageSpec {
	spec := report.ImageSpec{ID: s.ID, Marketplace: s.Marketplace, SharedGallery: s.SharedGallery}
	if g := s.ComputeGallery; g != nil {
		spec.ComputeGallery = &report.GalleryImage{
			Gallery: g.Gallery, Name: g.Name, Version: g.Version, Plan: g.Plan,
			SubscriptionID: *cmp.Or(g.SubscriptionID, new("")), ResourceGroup: *cmp.Or(g.ResourceGroup, new("")),
		}
	}
	return spec
}
