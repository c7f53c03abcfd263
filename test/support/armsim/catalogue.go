package armsim

import (
	"cmp"
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"
)

// MarketplaceImage is one Marketplace version in one region.
type MarketplaceImage struct {
	Region, Publisher, Offer, SKU, Version string
	// State is Active (the default), ScheduledForDeprecation or Deprecated.
	State       string
	Deprecation time.Time
	NeedsPlan   bool
	Hardware
}

// Hardware is what an image needs. The zero value is V1 on x64.
type Hardware struct{ Generation, Architecture string }

func (h Hardware) properties() object {
	return object{"hyperVGeneration": cmp.Or(h.Generation, "V1"), "architecture": cmp.Or(h.Architecture, "x64")}
}

// AddMarketplaceImage publishes a version to every subscription.
func (s *Server) AddMarketplaceImage(image MarketplaceImage) {
	place := fmt.Sprintf("/Locations/%s/Publishers/%s/ArtifactTypes/VMImage/Offers/%s/Skus/%s/Versions/%s",
		regionKey(image.Region), image.Publisher, image.Offer, image.SKU, image.Version)
	deprecation := object{"imageState": cmp.Or(image.State, "Active")}
	if !image.Deprecation.IsZero() {
		deprecation["scheduledDeprecationTime"] = image.Deprecation
	}
	properties := image.properties()
	properties["imageDeprecationStatus"] = deprecation
	if image.NeedsPlan {
		properties["plan"] = object{"name": image.SKU, "publisher": image.Publisher, "product": image.Offer}
	}
	body := object{"id": "/Subscriptions/" + Subscription + "/Providers/Microsoft.Compute" + place, "name": image.Version, "location": image.Region}
	listed := render(body)
	body["properties"] = properties
	s.put(&document{key: strings.ToLower(place), plain: render(body), listed: listed})
}

// GalleryVersion is one version of a gallery image.
type GalleryVersion struct {
	// ID is /CommunityGalleries/G/Images/I/Versions/V, the same under /SharedGalleries, or a private version's ARM ID.
	ID string
	// Regions are those it is replicated to; the first is its home.
	Regions           []string
	ExcludeFromLatest bool
	// Replication gives the state of a private version in a region, where that is not Completed.
	Replication map[string]string
	// Hardware goes into the image definition, which all versions share.
	Hardware
}

// AddGalleryVersion publishes a community, shared or private version.
func (s *Server) AddGalleryVersion(version GalleryVersion) {
	s.tb.Helper()
	name, imageID := path.Base(version.ID), path.Dir(path.Dir(version.ID))
	definition := object{"name": path.Base(imageID), "properties": version.properties()}
	if !strings.HasPrefix(strings.ToLower(version.ID), "/subscriptions/") {
		for _, region := range version.Regions {
			s.put(&document{key: "/locations/" + regionKey(region) + strings.ToLower(imageID), plain: render(definition)})
			s.put(&document{key: "/locations/" + regionKey(region) + strings.ToLower(version.ID), plain: render(object{
				"name": name, "location": region, "identifier": object{"uniqueId": version.ID},
				"properties": object{"excludeFromLatest": version.ExcludeFromLatest},
			})})
		}
		return
	}
	definition["id"] = imageID
	s.Load(render(definition))
	var targets, summary []object
	for _, region := range version.Regions {
		targets = append(targets, object{"name": region, "regionalReplicaCount": 1})
		summary = append(summary, object{"region": region, "state": cmp.Or(version.Replication[region], "Completed")})
	}
	s.Load(render(object{"id": version.ID, "name": name, "location": regionKey(version.Regions[0]), "properties": object{
		"provisioningState": "Succeeded",
		"publishingProfile": object{"targetRegions": targets, "excludeFromLatest": version.ExcludeFromLatest},
		"replicationStatus": object{"summary": summary},
	}}))
}

// SetUsage sets one quota counter, such as "cores" or "standardDSv3Family".
func (s *Server) SetUsage(subscription, region, name string, current, limit int) {
	key := "/subscriptions/" + subscription + "/providers/microsoft.compute/locations/" + regionKey(region) + "/usages/" + name
	s.put(&document{key: strings.ToLower(key), plain: render(object{
		"limit": limit, "unit": "Count", "currentValue": current, "name": object{"value": name, "localizedValue": name},
	})})
}

// Offer is a VM size as a region offers it.
type Offer struct {
	Region, Name, Family string
	VCPUs                int
	// Zones defaults to all three, and RestrictedZones are among them.
	Zones, RestrictedZones []string
	// Restricted denies the subscription the size in the whole region.
	Restricted bool
	// Generations defaults to "V1,V2", and Architecture to "x64".
	Generations, Architecture string
}

// AddSize offers a VM size in every zone of a region.
func (s *Server) AddSize(region, name, family string, vCPUs int) {
	s.AddOffer(Offer{Region: region, Name: name, Family: family, VCPUs: vCPUs})
}

// AddOffer adds or replaces a VM size. A disk SKU comes with it, since Azure lists those too.
func (s *Server) AddOffer(offer Offer) {
	regions := []string{offer.Region}
	if offer.Zones == nil {
		// Azure does not sort them.
		offer.Zones = []string{"2", "3", "1"}
	}
	restrictions := []object{}
	restrict := func(kind string, info object) {
		restrictions = append(restrictions, object{"type": kind, "values": regions, "restrictionInfo": info, "reasonCode": "NotAvailableForSubscription"})
	}
	if offer.Restricted {
		restrict("Location", object{"locations": regions})
	}
	if len(offer.RestrictedZones) > 0 {
		restrict("Zone", object{"locations": regions, "zones": offer.RestrictedZones})
	}
	s.put(&document{key: skusOf(offer.Region) + "/premium_lrs", plain: render(object{"resourceType": "disks", "name": "Premium_LRS", "locations": regions})})
	s.put(&document{key: skusOf(offer.Region) + "/" + strings.ToLower(offer.Name), plain: render(object{
		"resourceType": "virtualMachines", "name": offer.Name, "family": offer.Family, "locations": regions,
		"locationInfo": []object{{"location": offer.Region, "zones": offer.Zones}}, "restrictions": restrictions,
		"capabilities": []object{
			{"name": "vCPUsAvailable", "value": "1"}, {"name": "vCPUs", "value": strconv.Itoa(offer.VCPUs)},
			{"name": "HyperVGenerations", "value": cmp.Or(offer.Generations, "V1,V2")}, {"name": "CpuArchitectureType", "value": cmp.Or(offer.Architecture, "x64")},
		},
	})})
}
