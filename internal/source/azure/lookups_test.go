package azure

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/test/support/armsim"
)

func TestImages(t *testing.T) {
	sim := armsim.Start(t, armsim.Options{})
	when := time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	for _, image := range []armsim.MarketplaceImage{
		{Version: "1.9.0"}, {Version: "1.10.0", NeedsPlan: true},
		{Version: "1.2.0", State: "ScheduledForDeprecation", Deprecation: when}, {Version: "1.1.0", State: "Deprecated"},
	} {
		image.Region, image.Publisher, image.Offer, image.SKU = "westus2", "p", "o", "s"
		sim.AddMarketplaceImage(image)
	}
	sim.Inject(armsim.Fault{Path: "/versions/0.1.0", Effect: armsim.Error(404, "ImageVersionDeprecated")})
	foreign := strings.Replace(galleryImage, armsim.Subscription, otherSubscription, 1)
	here, there := []string{"East US", "West US 2"}, []string{"East US"}
	for _, version := range []armsim.GalleryVersion{
		{ID: "/CommunityGalleries/g/Images/i/Versions/1.0.0", Regions: here},
		{ID: "/CommunityGalleries/g/Images/i/Versions/2.0.0", Regions: there},
		{ID: "/CommunityGalleries/g/Images/hidden/Versions/1.0.0", Regions: here, ExcludeFromLatest: true},
		{ID: "/SharedGalleries/g/Images/i/Versions/1.0.0", Regions: here},
		{ID: galleryImage + "/versions/1.0.0", Regions: here},
		{ID: galleryImage + "/versions/2.0.0", Regions: there},
		{ID: galleryImage + "/versions/3.0.0", Regions: here, Replication: map[string]string{"West US 2": "Failed"}},
		{ID: galleryImage + "/versions/4.0.0", Regions: here, Replication: map[string]string{"West US 2": "Replicating"}},
		{ID: galleryImage + "/versions/5.0.0", Regions: here, Replication: map[string]string{"East US": "Failed"}},
		{ID: galleryImage + "-far/versions/1.0.0", Regions: there},
		{ID: foreign + "/versions/9.0.0", Regions: here},
	} {
		sim.AddGalleryVersion(version)
	}
	sim.Load([]byte(`{"value":[{"id":"` + managedImage + `","location":"WestUS2"},{"id":"` + managedImage + `-far","location":"eastus"}]}`))

	available := state.ImageFact{Availability: state.ImageAvailable}
	community := func(rest string) report.Image {
		return report.Image{CommunityGalleryImageID: "/CommunityGalleries/g/Images/" + rest}
	}
	for image, want := range map[report.Image]state.ImageFact{
		marketplace("1.9.0"):  available,
		marketplace("latest"): {Availability: state.ImageAvailable, NeedsPlan: true, Detail: "latest is 1.10.0"},
		marketplace("1.2.0"):  {Availability: state.ImageScheduled, Deprecation: when},
		marketplace("1.1.0"):  {Availability: state.ImageDeprecated},
		marketplace("0.1.0"):  {Availability: state.ImageDeprecated, Detail: "Azure answered ImageVersionDeprecated"},
		marketplace("7.0.0"):  absent("Azure answered NotFound"),
		{Publisher: "p", Offer: "o", SKU: "none", Version: "latest"}: absent("Azure answered NotFound"),

		community("i/Versions/1.0.0"):                                        available,
		community("i/Versions/latest"):                                       available,
		community("i/Versions/2.0.0"):                                        absent("Azure answered GalleryImageNotFound"),
		community("hidden/Versions/latest"):                                  absent("no version in westus2 counts as latest"),
		{SharedGalleryImageID: "/SharedGalleries/g/Images/i/Versions/1.0.0"}: available,

		{ID: galleryImage}:                     available,
		{ID: galleryImage + "/versions/1.0.0"}: available,
		{ID: galleryImage + "/versions/2.0.0"}: absent("replicated to eastus only"),
		{ID: galleryImage + "/versions/3.0.0"}: absent("replication to westus2 failed"),
		{ID: galleryImage + "/versions/4.0.0"}: absent("replication to westus2 has not finished"),
		{ID: galleryImage + "/versions/5.0.0"}: available,
		{ID: galleryImage + "/versions/9.0.0"}: absent("Azure answered ResourceNotFound"),
		{ID: galleryImage + "-far"}:            absent("no version in westus2 counts as latest"),
		{ID: foreign + "/versions/9.0.0"}:      available,
		{ID: managedImage}:                     available,
		{ID: managedImage + "-far"}:            absent("a managed image in eastus cannot be used in another region"),
	} {
		t.Run(image.String(), func(t *testing.T) {
			wants := images(image)
			st := read(t, quick(sim), wants)
			expectAllOK(t, st)
			want.Key = wants.Images[0].Key()
			if diff := cmp.Diff([]*state.ImageFact{&want}, st.Azure.Images, cmpopts.IgnoreFields(want, "Generation", "Architecture")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestGalleryInUnreadableSubscriptionIsNotAbsent(t *testing.T) {
	sim := armsim.Start(t, armsim.Options{})
	st := read(t, quick(sim), images(report.Image{ID: strings.Replace(galleryImage, armsim.Subscription, otherSubscription, 1)}))
	expectReads(t, st, state.ReadImage, state.Failed, 1, otherSubscription)
}

func TestListingsAndQuota(t *testing.T) {
	sim, _ := world(t)
	wants := state.Wants{
		Listings: []state.ListingWant{
			{Account: account, Location: "westus2", Publisher: "p", Offer: "o", SKU: "none"},
			{Account: account, Location: "westus2", Publisher: "p", Offer: "o", SKU: "s"},
		},
		Quotas: []state.QuotaWant{{Account: account, Location: "West US 2"}},
	}
	st := read(t, quick(sim), wants)
	expectAllOK(t, st)
	want := state.Azure{
		Listings: []*state.Listing{{Key: wants.Listings[0].Key()}, {Key: wants.Listings[1].Key(), Versions: []string{"1.0.0"}}},
		Quotas: []*state.Quota{{
			Key:    wants.Quotas[0].Key(),
			Offers: true,
			Usages: []state.Usage{{Name: "cores", Current: 4, Limit: 100}, {Name: "lowPriorityCores", Current: 4, Limit: 100}, {Name: "standardDSv3Family", Current: 4, Limit: 100}},
			Sizes:  []state.Size{{Name: armsim.Size, Family: "standardDSv3Family", VCPUs: 2}},
		}},
	}
	if diff := cmp.Diff(want, st.Azure, cmpopts.IgnoreFields(state.Size{}, "Zones", "Generations", "Architecture")); diff != "" {
		t.Error(diff)
	}
}

func TestFailedOperationIsAnAnswer(t *testing.T) {
	sim := armsim.Start(t, armsim.Options{})
	sim.AddSubscription(armsim.Subscription)
	sim.Load([]byte(`{"name":"` + strings.ToUpper(operationID) + `","status":"Failed","startTime":"2025-01-30T09:00:00+00:00","endTime":"2025-01-30T09:05:00+00:00",
		"error":{"code":"Outer","details":[{"code":"Inner","message":"see https://x.example/a?sig=SECRET"}]}}`))
	want := []*state.Operation{{
		Name: operationID, Status: "Failed",
		StartTime: time.Date(2025, 1, 30, 9, 0, 0, 0, time.UTC), EndTime: time.Date(2025, 1, 30, 9, 5, 0, 0, time.UTC),
		Error: &state.Error{Code: "Outer", Details: []state.Error{{Code: "Inner", Message: "see https://x.example/a?REDACTED"}}},
	}}
	options := quick(sim)
	var log []string
	options.Log = func(line string) { log = append(log, line) }
	if diff := cmp.Diff(want, read(t, options, operation(operationURL(sim.URL))).Azure.Operations); diff != "" {
		t.Error(diff)
	}
	if query := sim.Requests()[0].RawQuery; query != signedQuery {
		t.Errorf("the query arrived as %s", query)
	}
	if text := strings.Join(log, "\n"); !strings.Contains(text, operationID+": 200") || strings.Contains(text, "SIG") || strings.Contains(text, armsim.Token) {
		t.Errorf("log: %s", text)
	}
}

func TestOperationRefusedForItsSignature(t *testing.T) {
	sim, _ := world(t)
	sim.Inject(armsim.Fault{Effect: armsim.Error(400, "BadRequest")})
	expectReads(t, read(t, quick(sim), operation(operationURL(sim.URL))), state.ReadOperation, state.Failed, 1, "HTTP 400")
}
