package scenario

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/test/support/armsim"
)

const (
	// Family is the quota counter of the one VM size that every fleet uses.
	Family = "standardDSv3Family"
	// Gallery is where CAPZ's default images are, from v1.18.0 on.
	Gallery = "/CommunityGalleries/ClusterAPI-f72ceb4f-5159-4c26-a0fe-2ea738f0d019/Images/"
)

// Serve starts a simulator that holds the fleet's resources, the images that they
// use or that an upgrade moves them to, and ample quota. It aims the fleet's
// stored operations at that simulator.
func (f *Fleet) Serve(options armsim.Options) *armsim.Server {
	f.tb.Helper()
	sim := armsim.Start(f.tb, options)
	f.LoadAzure(sim)
	for i, object := range f.Objects {
		if bytes.Contains(object, []byte("longRunningOperationStates")) {
			f.Objects[i] = sim.RewriteFutures(object)
		}
	}
	for _, version := range []string{"1.29.9", "1.30.5", "1.35.0"} {
		publish(sim, report.Image{CommunityGalleryImageID: Gallery + "capi-ubun2-2404/Versions/" + version})
	}
	publish(sim, report.Image{Publisher: "cncf-upstream", Offer: "capi-windows", SKU: "windows-2019-containerd-gen1", Version: "130.3.20240717"})
	sim.AddSize(armsim.Region, armsim.Size, Family, 2)
	return sim
}

// LoadAzure puts the fleet's resources and their images into a simulator.
func (f *Fleet) LoadAzure(sim *armsim.Server) {
	f.tb.Helper()
	for _, document := range f.Azure {
		sim.Load(document)
		if !bytes.Contains(document, []byte(`"virtualMachineProfile"`)) {
			continue
		}
		var set struct {
			ID         string
			Properties struct {
				VirtualMachineProfile struct {
					StorageProfile struct{ ImageReference report.Image }
				}
			}
		}
		f.check(json.Unmarshal(document, &set))
		publish(sim, set.Properties.VirtualMachineProfile.StorageProfile.ImageReference)
		for _, counter := range []string{"cores", Family} {
			sim.SetUsage(strings.Split(set.ID, "/")[2], armsim.Region, counter, 100, 100_000)
		}
	}
}

func publish(sim *armsim.Server, image report.Image) {
	switch {
	case image.Publisher != "":
		sim.AddMarketplaceImage(armsim.MarketplaceImage{Region: armsim.Region, Publisher: image.Publisher, Offer: image.Offer, SKU: image.SKU, Version: image.Version})
	case strings.Contains(image.ID, "/Microsoft.Compute/images/"):
		sim.Load(fmt.Appendf(nil, `{"id": %q, "location": %q, "properties": {"provisioningState": "Succeeded"}}`, image.ID, armsim.Region))
	default:
		sim.AddGalleryVersion(armsim.GalleryVersion{ID: image.ID + image.CommunityGalleryImageID + image.SharedGalleryImageID, Regions: []string{armsim.Region}})
	}
}
