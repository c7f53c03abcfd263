package report

// Image is an ARM image reference. One of its three IDs is set, or else the
// four Marketplace fields.
type Image struct {
	Publisher string `json:"publisher,omitempty"`
	Offer     string `json:"offer,omitempty"`
	SKU       string `json:"sku,omitempty"`
	Version   string `json:"version,omitempty"`

	ID                      string `json:"id,omitempty"`
	CommunityGalleryImageID string `json:"communityGalleryImageId,omitempty"`
	SharedGalleryImageID    string `json:"sharedGalleryImageId,omitempty"`
}

// String returns the image's ID or its Marketplace URN, and "" for the zero Image.
func (i Image) String() string {
	switch {
	case i.ID != "":
		return i.ID
	case i.CommunityGalleryImageID != "":
		return i.CommunityGalleryImageID
	case i.SharedGalleryImageID != "":
		return i.SharedGalleryImageID
	case i == Image{}:
		return ""
	}
	return i.Publisher + ":" + i.Offer + ":" + i.SKU + ":" + i.Version
}

// ImageSpec is an image as CAPZ's API spells it. One field is set.
type ImageSpec struct {
	ID             string            `json:"id,omitempty"`
	Marketplace    *MarketplaceImage `json:"marketplace,omitempty"`
	ComputeGallery *GalleryImage     `json:"computeGallery,omitempty"`
	SharedGallery  *SharedImage      `json:"sharedGallery,omitempty"`
}

// MarketplaceImage is the marketplace form of an ImageSpec.
type MarketplaceImage struct {
	Publisher       string `json:"publisher"`
	Offer           string `json:"offer"`
	SKU             string `json:"sku"`
	Version         string `json:"version"`
	ThirdPartyImage bool   `json:"thirdPartyImage,omitempty"`
}

// GalleryImage is the computeGallery form of an ImageSpec. Without a
// subscription and a resource group it names a community gallery.
type GalleryImage struct {
	Gallery        string     `json:"gallery"`
	Name           string     `json:"name"`
	Version        string     `json:"version"`
	SubscriptionID string     `json:"subscriptionID,omitempty"`
	ResourceGroup  string     `json:"resourceGroup,omitempty"`
	Plan           *ImagePlan `json:"plan,omitempty"`
}

// SharedImage is the deprecated sharedGallery form of an ImageSpec.
type SharedImage struct {
	SubscriptionID string `json:"subscriptionID"`
	ResourceGroup  string `json:"resourceGroup"`
	Gallery        string `json:"gallery"`
	Name           string `json:"name"`
	Version        string `json:"version"`
	ImagePlan
}

// ImagePlan is the purchase plan of a gallery image.
type ImagePlan struct {
	Publisher string `json:"publisher,omitempty"`
	Offer     string `json:"offer,omitempty"`
	SKU       string `json:"sku,omitempty"`
}
