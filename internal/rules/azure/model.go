package azure

import (
	"slices"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/rules/image"
)

// Objection is a reason why Azure will or may refuse a write.
type Objection struct {
	// Certain is true where Azure documents the refusal, or its error was seen.
	Certain bool
	// Topic is a word that tells objections apart.
	Topic string
	Why   string
	// Instead is the way that works.
	Instead string
}

const newScaleSet = "Add a pool with the new value, move the workloads, and then delete this one."

// ZonesObjection says why a scale set cannot take other zones, or returns nil. Adding zones is accepted.
func ZonesObjection(today, wanted []string) *Objection {
	dropped := slices.DeleteFunc(slices.Clone(today), func(zone string) bool { return slices.Contains(wanted, zone) })
	switch {
	case len(dropped) == 0:
		return nil
	case len(wanted) == 0:
		return &Objection{false, "zones", "a scale set cannot go back to having no zones, and CAPZ's write, which then names none, may fail or be ignored", newScaleSet}
	}
	return &Objection{true, "zones", "a scale set cannot give up zone " + strings.Join(dropped, " and "), newScaleSet}
}

// ReferenceObjection says why Azure takes an image in this spelling for no VM and no scale set, or returns nil.
func ReferenceObjection(wanted image.Deployed) *Objection {
	if !strings.HasPrefix(strings.ToLower(wanted.Reference.ID), "/communitygalleries/") {
		return nil
	}
	return &Objection{true, "image", "a community gallery ID is not valid in image.id (LinkedInvalidPropertyId)",
		"Name the image under image.computeGallery, with gallery, name and version."}
}

// ImageObjection says why a scale set cannot move from one image to another, or returns nil.
func ImageObjection(today, wanted image.Deployed) *Objection {
	const marketplace = "Marketplace"
	a, b := today.Reference, wanted.Reference
	from, to := strings.TrimSuffix(image.Kind(a), " image"), strings.TrimSuffix(image.Kind(b), " image")
	if strings.HasPrefix(strings.ToLower(a.ID), "/communitygalleries/") {
		from = "community gallery"
	}
	sameSKU := strings.EqualFold(a.Publisher+":"+a.Offer+":"+a.SKU, b.Publisher+":"+b.Offer+":"+b.SKU)
	switch {
	case from == marketplace && to == "managed":
		return &Objection{true, "image", "a scale set cannot move from a Marketplace image to a managed image (OperationNotAllowed)", newScaleSet}
	case from == marketplace && to == marketplace && today.HasPlan && wanted.HasPlan && !sameSKU:
		return &Objection{true, "image", "a scale set's purchase plan cannot change with its image's SKU (PropertyChangeNotAllowed)", newScaleSet}
	case today.HasPlan != wanted.HasPlan:
		return &Objection{false, "image", "a scale set probably cannot gain or lose a purchase plan", newScaleSet}
	case from != to && (from != marketplace || to != "community gallery"):
		return &Objection{false, "image", "it is not settled whether a scale set can move from a " + from + " image to a " + to + " image", newScaleSet}
	case from == to && !strings.EqualFold(a.Publisher, b.Publisher):
		return &Objection{false, "image", "it is not settled whether a scale set can move to another publisher's image", newScaleSet}
	}
	return nil
}

// GenerationObjection says why a Flexible scale set may not take an image of another Hyper-V generation, or returns nil.
func GenerationObjection(today, wanted string) *Objection {
	if today == "" || wanted == "" || strings.EqualFold(today, wanted) {
		return nil
	}
	return &Objection{false, "generation", "a move from a " + today + " image to a " + wanted + " image is documented for Uniform scale sets only", newScaleSet}
}
