package armsim

import (
	"cmp"
	"fmt"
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
}

// AddMarketplaceImage publishes a version to every subscription.
func (s *Server) AddMarketplaceImage(image MarketplaceImage) {
	path := fmt.Sprintf("/Locations/%s/Publishers/%s/ArtifactTypes/VMImage/Offers/%s/Skus/%s/Versions/%s",
		regionKey(image.Region), image.Publisher, image.Offer, image.SKU, image.Version)
	deprecation := object{"imageState": cmp.Or(image.State, "Active")}
	if !image.Deprecation.IsZero() {
		deprecation["scheduledDeprecationTime"] = image.Deprecation
	}
	properties := object{"imageDeprecationStatus": deprecation}
	if image.NeedsPlan {
		properties["plan"] = object{"name": image.SKU, "publisher": image.Publisher, "product": image.Offer}
	}
	body := object{"id": "/Subscriptions/" + Subscription + "/Providers/Microsoft.Compute" + path, "name": image.Version, "location": image.Region}
	listed := render(body)
	body["properties"] = properties
	s.put(&document{key: strings.ToLower(path), plain: render(body), listed: listed})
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
}

// AddGalleryVersion publishes a community, shared or private version.
func (s *Server) AddGalleryVersion(version GalleryVersion) {
	s.tb.Helper()
	name := version.ID[strings.LastIndex(version.ID, "/")+1:]
	if !strings.HasPrefix(strings.ToLower(version.ID), "/subscriptions/") {
		for _, region := range version.Regions {
			s.put(&document{key: "/locations/" + regionKey(region) + strings.ToLower(version.ID), plain: render(object{
				"name": name, "location": region, "identifier": object{"uniqueId": version.ID},
				"properties": object{"excludeFromLatest": version.ExcludeFromLatest},
			})})
		}
		return
	}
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

// AddSize offers a VM size in a region. A disk SKU comes with it, since Azure lists those too.
func (s *Server) AddSize(region, name, family string, vCPUs int) {
	s.put(&document{key: skusOf(region) + "/premium_lrs", plain: render(object{"resourceType": "disks", "name": "Premium_LRS", "locations": []string{region}})})
	s.put(&document{key: skusOf(region) + "/" + strings.ToLower(name), plain: render(object{
		"resourceType": "virtualMachines", "name": name, "family": family, "locations": []string{region},
		"capabilities": []object{{"name": "vCPUsAvailable", "value": "1"}, {"name": "vCPUs", "value": strconv.Itoa(vCPUs)}},
	})})
}
