package azure

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/test/support/armsim"
)

func TestSizesCarryZonesRestrictionsAndWhatTheyBoot(t *testing.T) {
	sim := armsim.Start(t, armsim.Options{})
	sim.SetUsage(armsim.Subscription, "westus2", "cores", 0, 10)
	sim.AddOffer(armsim.Offer{Region: "westus2", Name: "A", VCPUs: 2, RestrictedZones: []string{"3", "1"}})
	sim.AddOffer(armsim.Offer{Region: "westus2", Name: "B", VCPUs: 4, Zones: []string{}, Restricted: true, Generations: "V2", Architecture: "Arm64"})
	quota := read(t, quick(sim), state.Wants{Quotas: []state.QuotaWant{{Account: account, Location: "West US 2"}}}).Azure.Quotas[0]
	want := []state.Size{
		{Name: "A", VCPUs: 2, Zones: []string{"1", "2", "3"}, RestrictedZones: []string{"1", "3"}, Generations: []string{"V1", "V2"}, Architecture: "x64"},
		{Name: "B", VCPUs: 4, Restricted: "NotAvailableForSubscription", Generations: []string{"V2"}, Architecture: "Arm64"},
	}
	if diff := cmp.Diff(want, quota.Sizes); diff != "" || !quota.Offers {
		t.Errorf("offers %t: %s", quota.Offers, diff)
	}
}

func TestImagesCarryGenerationAndArchitecture(t *testing.T) {
	sim, hardware := armsim.Start(t, armsim.Options{}), armsim.Hardware{Generation: "V2", Architecture: "Arm64"}
	sim.AddMarketplaceImage(armsim.MarketplaceImage{Region: "westus2", Publisher: "p", Offer: "o", SKU: "s", Version: "1.0.0", Hardware: hardware})
	all := []report.Image{marketplace("1.0.0")}
	for _, image := range []string{"/CommunityGalleries/g/Images/i", "/SharedGalleries/g/Images/i", galleryImage} {
		sim.AddGalleryVersion(armsim.GalleryVersion{ID: image + "/Versions/1.0.0", Regions: []string{"westus2"}, Hardware: hardware})
		all = append(all, report.Image{ID: image + "/Versions/1.0.0"})
	}
	st := read(t, quick(sim), images(all...))
	expectReads(t, st, state.ReadImage, state.OK, 4, "")
	for _, fact := range st.Azure.Images {
		if fact.Generation != "V2" || fact.Architecture != "Arm64" {
			t.Errorf("%+v", fact)
		}
	}

	sim.Inject(armsim.Fault{Route: armsim.CommunityDefinition, Effect: armsim.Error(500, "InternalServerError")})
	st = read(t, quick(sim), images(all[1]))
	expectReads(t, st, state.ReadImage, state.OK, 1, "")
	expectReads(t, st, state.ReadDefinition, state.Failed, 1, "HTTP 500")
}
