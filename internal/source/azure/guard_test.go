package azure

import (
	"crypto/x509"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/test/support/armsim"
)

func TestGuardSendsOnlyGET(t *testing.T) {
	sim := armsim.Start(t, armsim.Options{})
	reader := newReader(t, quick(sim))
	for _, method := range []string{"PUT", "POST", "PATCH", "DELETE", "HEAD", "GET"} {
		req, _ := http.NewRequestWithContext(t.Context(), method, sim.URL, nil)
		resp, err := guardedClient(reader.host, reader.transport).Do(req)
		if err == nil {
			resp.Body.Close()
		}
		if (err == nil) != (method == "GET") {
			t.Errorf("%s: %v", method, err)
		}
	}
	if sim.Count() != 1 {
		t.Errorf("requests: %+v", sim.Requests())
	}
}

func TestOperationURLIsVetted(t *testing.T) {
	sim, _ := world(t)
	other := armsim.Start(t, armsim.Options{})
	good := operationURL(sim.URL)
	for name, address := range map[string]string{
		"another host":         operationURL(other.URL),
		"plain HTTP":           strings.Replace(good, "https", "http", 1),
		"user info":            strings.Replace(good, "https://", "https://u:p@", 1),
		"another subscription": strings.Replace(good, armsim.Subscription, otherSubscription, 1),
		"another operation":    strings.Replace(good, operationID, "1", 1),
		"not an operation":     strings.Replace(good, "/operations/", "/usages/", 1),
		"dot segments":         strings.Replace(good, "/westus2/", "/../", 1),
		"escaped slash":        strings.Replace(good, "/westus2/", "/a%2Fb/", 1),
		"not a URL":            "://",
	} {
		t.Run(name, func(t *testing.T) {
			st := read(t, quick(sim), operation(address))
			expectReads(t, st, state.ReadOperation, state.Failed, 1, "no request was made")
			if strings.Contains(st.Reads[0].Why, "SIG") {
				t.Errorf("Why holds the query: %s", st.Reads[0].Why)
			}
		})
	}
	if sim.Count()+other.Count() != 0 {
		t.Errorf("requests: %+v %+v", sim.Requests(), other.Requests())
	}
}

// Nothing is sent here: the address is only computed.
func TestOperationOnTheCloudsOwnHostGoesToTheEndpoint(t *testing.T) {
	sim := armsim.Start(t, armsim.Options{})
	c, err := newReader(t, quick(sim)).clientFor(account)
	if err != nil {
		t.Fatal(err)
	}
	for base, allowed := range map[string]bool{"https://" + publicHost: true, "https://Management.Azure.com:443": true, "https://management.chinacloudapi.cn": false} {
		address, _, err := c.operationRequest(operation(operationURL(base)).Operations[0])
		if allowed != (err == nil) || allowed && address != operationURL(sim.URL) {
			t.Errorf("%s: %q, %v", base, address, err)
		}
	}
}

func TestNamesFromObjectsCannotChangeTheRoute(t *testing.T) {
	sim := armsim.Start(t, armsim.Options{})
	const prefix = "/subscriptions/" + armsim.Subscription + "/resourceGroups/"
	wants := images(
		report.Image{}, report.Image{ID: "my-image"}, marketplace(".."), marketplace("1/2"), marketplace(""),
		report.Image{ID: galleryImage + "/versions/.."}, report.Image{CommunityGalleryImageID: "/CommunityGalleries/g?x=/Images/i"})
	wants.ScaleSets = resources("", prefix+"../providers/Microsoft.Compute/virtualMachineScaleSets/p",
		prefix+"rg/providers/Microsoft.Compute/virtualMachineScaleSets/p'\x1b[2J", prefix+"rg/providers/Microsoft.Compute/virtualMachines/vm",
		"/subscriptions/$(id)/resourceGroups/rg/providers/Microsoft.Compute/virtualMachineScaleSets/p")
	wants.Quotas = []state.QuotaWant{{Account: account, Location: "x' or '"}, {Location: "westus2"}, {Account: state.Account{Cloud: "AzureStack", Subscription: "s"}, Location: "local"}}
	wants.Listings = []state.ListingWant{{Account: account, Location: "westus2", Publisher: "..", Offer: "o", SKU: "s"}}
	st := read(t, quick(sim), wants)
	expectReads(t, st, state.ReadImage, state.Skipped, 7, "is not a")
	expectReads(t, st, state.ReadScaleSet, state.Failed, 5, "is not")
	expectReads(t, st, state.ReadQuota, state.Failed, 3, "is not")
	expectReads(t, st, state.ReadListing, state.Failed, 1, "is not")
	if sim.Count() != 0 {
		t.Errorf("requests: %+v", sim.Requests())
	}
}

func TestUnusualButValidNames(t *testing.T) {
	sim := armsim.Start(t, armsim.Options{PageSize: 1})
	expectAllOK(t, read(t, quick(sim), pools(sim.AddPool(armsim.Pool{Group: "Grüne_(RG).1", Name: "p", Instances: 2}))))
}

func TestBodyIsBounded(t *testing.T) {
	sim := armsim.Start(t, armsim.Options{})
	options := quick(sim)
	options.Limits.MaxBody = 2000
	st := read(t, options, pools(sim.AddPool(armsim.Pool{Group: "rg", Name: "p", Instances: 10})))
	expectReads(t, st, state.ReadInstances, state.Failed, 1, "larger than 2000 bytes")
}

func TestUnreachableEndpointIsOneCause(t *testing.T) {
	sim := armsim.Start(t, armsim.Options{})
	id := sim.AddPool(armsim.Pool{Group: "rg", Name: "p"})
	untrusted, closed := quick(sim), quick(sim)
	untrusted.RootCAs = x509.NewCertPool()
	stopped := httptest.NewTLSServer(nil)
	stopped.Close()
	closed.Endpoint = stopped.URL
	for why, options := range map[string]Options{"SSL_CERT_FILE": untrusted, "cannot reach": closed} {
		st := read(t, options, pools(id))
		expectReads(t, st, state.ReadScaleSet, state.Failed, 1, why)
		if !strings.HasPrefix(st.Reads[0].Shared, "Azure endpoint 127.0.0.1:") {
			t.Errorf("read: %+v", st.Reads[0])
		}
	}
}

func TestBadOptions(t *testing.T) {
	for _, options := range []Options{
		{Auth: "default"}, {Endpoint: "http://127.0.0.1"}, {Endpoint: "127.0.0.1:443"}, {Endpoint: "https://"},
		{Endpoint: "https://u:hunter2@127.0.0.1"}, {Endpoint: "https://127.0.0.1/arm"}, {Endpoint: "https://127.0.0.1?a=b"},
	} {
		if _, err := NewReader(options); err == nil || !strings.HasPrefix(err.Error(), "--azure-") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v: %v", options, err)
		}
	}
	for _, file := range []string{"missing.pem", "guard_test.go"} {
		t.Setenv("SSL_CERT_FILE", file)
		if _, err := NewReader(Options{}); err == nil || !strings.Contains(err.Error(), file) {
			t.Errorf("SSL_CERT_FILE=%s: %v", file, err)
		}
	}
}

func FuzzOperationRequest(f *testing.F) {
	const endpoint = "https://127.0.0.1:1"
	f.Add(operationURL(endpoint))
	f.Add(operationURL("https://127.0.0.1:1@127.0.0.2") + "#x")
	c, err := newReader(f, Options{Endpoint: endpoint, Credential: armsim.Credential{}}).clientFor(account)
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, stored string) {
		address, _, refused := c.operationRequest(operation(stored).Operations[0])
		parsed, err := url.Parse(address)
		if refused == nil && err == nil && (parsed.Host != "127.0.0.1:1" || !strings.HasSuffix(strings.ToLower(parsed.Path), "operations/"+operationID)) {
			t.Errorf("%q became %q", stored, address)
		}
	})
}

func FuzzImageID(f *testing.F) {
	for _, seed := range []string{galleryImage, galleryImage + "/versions/..", managedImage, "/CommunityGalleries/g/Images/i/Versions/1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, id string) {
		names := append(append(matchID(regionalGalleryID, id), matchID(privateGalleryID, id)...), matchID(managedImageID, id)...)
		for _, name := range names {
			if name == "" || name[0] == '.' || strings.ContainsAny(name, "/\\?#%' ") {
				t.Errorf("%q gives the name %q", id, name)
			}
		}
	})
}
