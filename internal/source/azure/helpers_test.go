package azure

import (
	"strings"
	"testing"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/test/support/armsim"
)

const (
	otherSubscription = "00000000-0000-0000-0000-000000000002"
	operationID       = "7475af29-9684-475d-85e0-10d696b60039"
	signedQuery       = "api-version=2024-03-01&t=639337965808910472&s=SIG%2fNED+value&h=a-b_c"
	galleryImage      = "/subscriptions/" + armsim.Subscription + "/resourceGroups/images/providers/Microsoft.Compute/galleries/g/images/i"
	managedImage      = "/subscriptions/" + armsim.Subscription + "/resourceGroups/images/providers/Microsoft.Compute/images/m"
)

var account = state.Account{Tenant: "tenant-a", Subscription: armsim.Subscription}

// quick are options for the simulator with no real waiting in them.
func quick(sim *armsim.Server) Options {
	return Options{
		Endpoint: sim.URL, RootCAs: sim.RootCAs(), Credential: armsim.Credential{},
		Limits: Limits{RetryDelay: time.Millisecond, Bucket: 1e6, Refill: 1e6},
	}
}

func newReader(tb testing.TB, options Options) *Reader {
	tb.Helper()
	reader, err := NewReader(options)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(reader.Close)
	return reader
}

func read(tb testing.TB, options Options, wants state.Wants) *state.State {
	tb.Helper()
	st := &state.State{}
	newReader(tb, options).Read(tb.Context(), st, wants)
	return st
}

func resources(ids ...string) []state.ResourceWant {
	var wants []state.ResourceWant
	for _, id := range ids {
		wants = append(wants, state.ResourceWant{Account: account, ID: id})
	}
	return wants
}

func pools(ids ...string) state.Wants { return state.Wants{ScaleSets: resources(ids...)} }

func images(list ...report.Image) state.Wants {
	var wants state.Wants
	for _, image := range list {
		wants.Images = append(wants.Images, state.ImageWant{Account: account, Location: "West US 2", Image: image})
	}
	return wants
}

func marketplace(version string) report.Image {
	return report.Image{Publisher: "p", Offer: "o", SKU: "s", Version: version}
}

func operationURL(base string) string {
	return base + "/subscriptions/" + armsim.Subscription + "/providers/Microsoft.Compute/locations/westus2/operations/" + operationID + "?" + signedQuery
}

func operation(url string) state.Wants {
	return state.Wants{Operations: []state.OperationWant{{Account: account, ID: operationID, URL: url}}}
}

func readsOf(st *state.State, subject state.Subject, outcome state.Outcome) []state.Read {
	var reads []state.Read
	for _, read := range st.Reads {
		if read.Subject == subject && read.Outcome == outcome {
			reads = append(reads, read)
		}
	}
	return reads
}

func expectReads(t *testing.T, st *state.State, subject state.Subject, outcome state.Outcome, count int, why string) {
	t.Helper()
	reads := readsOf(st, subject, outcome)
	if len(reads) != count {
		t.Fatalf("%d %s reads are %s, want %d; the first of all: %+v", len(reads), subject, outcome, count, st.Reads[:min(len(st.Reads), 6)])
	}
	for _, read := range reads {
		if !strings.Contains(read.Why, why) {
			t.Fatalf("Why is %q, want it to hold %q", read.Why, why)
		}
	}
}

func expectAllOK(tb testing.TB, st *state.State) {
	tb.Helper()
	if len(st.Reads) == 0 {
		tb.Fatal("nothing was read")
	}
	for _, read := range st.Reads {
		if read.Outcome != state.OK {
			tb.Fatalf("read is not OK: %+v", read)
		}
	}
}

// readKind is one sort of request, with the wants that lead to it.
type readKind struct {
	name    string
	route   armsim.Route
	subject state.Subject
	wants   state.Wants
	paged   bool
	// optional marks a list whose failure is made good by reading each resource.
	optional bool
	// notFound is the outcome of ARM's own 404.
	notFound state.Outcome
}

// world starts a simulator that holds something for every kind of read.
func world(t *testing.T) (*armsim.Server, []readKind) {
	sim := armsim.Start(t, armsim.Options{PageSize: 2, TerseListViews: true})
	var sets, vms []string
	for _, group := range []string{"a", "a", "a", "b", "c", "d", "e"} {
		name := "n" + strings.Repeat("x", len(sets))
		sets = append(sets, sim.AddPool(armsim.Pool{Group: group, Name: name, Instances: 3}))
		vms = append(vms, sim.AddVM(group, name, false))
	}
	flexible := sim.AddPool(armsim.Pool{Group: "f", Name: "flex", Instances: 3, Flexible: true})
	failed := sim.AddPool(armsim.Pool{Group: "f", Name: "failed", Instances: 1, Failed: 1})
	sim.Load([]byte(`{"name":"` + operationID + `","status":"InProgress"}`))
	sim.Load([]byte(`{"id":"` + managedImage + `","location":"westus2"}`))
	sim.AddMarketplaceImage(armsim.MarketplaceImage{Region: "westus2", Publisher: "p", Offer: "o", SKU: "s", Version: "1.0.0"})
	const community, shared = "/CommunityGalleries/g/Images/i", "/SharedGalleries/g/Images/i"
	for _, image := range []string{community, shared, galleryImage} {
		for _, version := range []string{"1.0.0", "2.0.0", "3.0.0"} {
			sim.AddGalleryVersion(armsim.GalleryVersion{ID: image + "/Versions/" + version, Regions: []string{"westus2"}, ExcludeFromLatest: version != "3.0.0"})
		}
	}
	for _, name := range []string{"cores", "lowPriorityCores", "standardDSv3Family"} {
		sim.SetUsage(armsim.Subscription, "westus2", name, 4, 100)
	}
	sim.AddSize("westus2", armsim.Size, "standardDSv3Family", 2)

	listing := state.Wants{Listings: []state.ListingWant{{Account: account, Location: "westus2", Publisher: "p", Offer: "o", SKU: "s"}}}
	quota := state.Wants{Quotas: []state.QuotaWant{{Account: account, Location: "westus2"}}}
	byID := func(id string) state.Wants { return images(report.Image{ID: id}) }
	kinds := []readKind{
		{route: armsim.ScaleSetGet, subject: state.ReadScaleSet, wants: pools(sets[0]), notFound: state.Absent},
		{route: armsim.ScaleSetGroupList, wants: pools(sets[:3]...), paged: true, optional: true, subject: state.ReadScaleSet},
		{route: armsim.ScaleSetSubscriptionList, wants: pools(sets...), paged: true, optional: true, subject: state.ReadScaleSet},
		{route: armsim.InstanceList, subject: state.ReadInstances, wants: pools(sets[0]), paged: true, notFound: state.Failed},
		{name: "Flexible members", route: armsim.VMGroupList, subject: state.ReadInstances, wants: pools(flexible), paged: true, notFound: state.Failed},
		{route: armsim.InstanceView, subject: state.ReadView, wants: pools(failed), notFound: state.Absent},
		{route: armsim.VMGet, subject: state.ReadVM, wants: state.Wants{VMs: resources(vms[0])}, notFound: state.Absent},
		{route: armsim.VMGroupList, wants: state.Wants{VMs: resources(vms[:3]...)}, paged: true, optional: true, subject: state.ReadVM},
		{route: armsim.VMSubscriptionList, wants: state.Wants{VMs: resources(vms...)}, paged: true, optional: true, subject: state.ReadVM},
		{route: armsim.OperationGet, subject: state.ReadOperation, wants: operation(operationURL(sim.URL)), notFound: state.Absent},
		{route: armsim.MarketplaceGet, subject: state.ReadImage, wants: images(marketplace("1.0.0")), notFound: state.OK},
		{route: armsim.MarketplaceList, subject: state.ReadListing, wants: listing, notFound: state.OK},
		{route: armsim.CommunityGet, subject: state.ReadImage, wants: byID(community + "/Versions/1.0.0"), notFound: state.OK},
		{route: armsim.CommunityList, subject: state.ReadImage, wants: byID(community), paged: true, notFound: state.OK},
		{route: armsim.SharedGet, subject: state.ReadImage, wants: byID(shared + "/Versions/1.0.0"), notFound: state.OK},
		{route: armsim.SharedList, subject: state.ReadImage, wants: byID(shared), paged: true, notFound: state.OK},
		{route: armsim.GalleryGet, subject: state.ReadImage, wants: byID(galleryImage + "/versions/1.0.0"), notFound: state.OK},
		{route: armsim.GalleryList, subject: state.ReadImage, wants: byID(galleryImage), paged: true, notFound: state.OK},
		{route: armsim.ManagedImageGet, subject: state.ReadImage, wants: byID(managedImage), notFound: state.OK},
		{route: armsim.UsageList, subject: state.ReadQuota, wants: quota, paged: true, notFound: state.Failed},
		{route: armsim.SKUList, subject: state.ReadQuota, wants: quota, notFound: state.Failed},
	}
	for i := range kinds {
		if kinds[i].name == "" {
			kinds[i].name = string(kinds[i].route)
		}
	}
	return sim, kinds
}

func everything(kinds []readKind) state.Wants {
	var all state.Wants
	for _, kind := range kinds {
		all.ScaleSets = append(all.ScaleSets, kind.wants.ScaleSets...)
		all.VMs = append(all.VMs, kind.wants.VMs...)
		all.Operations = append(all.Operations, kind.wants.Operations...)
		all.Images = append(all.Images, kind.wants.Images...)
		all.Listings = append(all.Listings, kind.wants.Listings...)
		all.Quotas = append(all.Quotas, kind.wants.Quotas...)
	}
	return all
}
