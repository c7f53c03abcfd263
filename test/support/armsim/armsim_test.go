package armsim

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

const capture = "../../../testdata/captures/failed-v1.17.2"

type answer struct {
	status int
	header http.Header
	body   string
}

func request(t *testing.T, s *Server, method, token, address string) answer {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, address, nil)
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Authorization", "Bearer "+token)
	resp, err := s.http.Client().Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		t.Fatal(err)
	}
	return answer{resp.StatusCode, resp.Header, string(body)}
}

func get(t *testing.T, s *Server, path, query string) answer {
	t.Helper()
	return request(t, s, "GET", Token, s.URL+path+"?api-version=2024-03-01&"+query)
}

func TestAnswers(t *testing.T) {
	s := Start(t, Options{UpperCaseGroups: true})
	uniform := s.AddPool(Pool{Group: "rg", Name: "u", Instances: 1})
	flexible := s.AddPool(Pool{Group: "rg", Name: "f", Instances: 1, Flexible: true})
	vms := computeID("", "rg", "virtualMachines")
	const expand = "%24expand=instanceView"
	filter := "%24filter=" + url.QueryEscape("'virtualMachineScaleSet/id' eq '"+flexible+"'")
	for _, test := range []struct {
		path, query  string
		status       int
		holds, lacks string
	}{
		{uniform, "", 200, "/resourceGroups/RG/", "error"},
		{uniform + "/virtualMachines", "", 200, "u_0", "PowerState"},
		{uniform + "/virtualMachines", expand, 200, "PowerState", "nextLink"},
		{uniform + "/virtualMachines/0/instanceView", "", 200, "PowerState", "instanceView"},
		{flexible + "/virtualMachines", "", 200, "f_0", "properties"},
		{flexible + "/virtualMachines", expand, 400, "BadRequest", "f_0"},
		{vms, "", 200, "f_0", "u_0"},
		{vms, expand, 400, "BadRequest", "f_0"},
		{vms, expand + "&" + filter, 200, "PowerState", "u_0"},
		{uniform + "x", "", 404, `"ResourceNotFound`, "sku"},
		{uniform + "x/virtualMachines", "", 404, "ParentResourceNotFound", "value"},
		{computeID("", "none", "virtualMachines"), "", 404, "ResourceGroupNotFound", "value"},
		{computeID("none", "rg", "virtualMachines"), "", 404, "SubscriptionNotFound", "value"},
	} {
		if got := get(t, s, test.path, test.query); got.status != test.status || !strings.Contains(got.body, test.holds) || strings.Contains(got.body, test.lacks) {
			t.Errorf("%s?%s: %d %s", test.path, test.query, got.status, got.body)
		}
	}
	if got := request(t, s, "GET", "other", s.URL+uniform); got.status != 401 {
		t.Errorf("another token: %d", got.status)
	}
	if got := request(t, s, "DELETE", Token, s.URL+uniform); got.status != 405 {
		t.Errorf("DELETE: %d", got.status)
	}
}

func TestPagesOfACapture(t *testing.T) {
	s := Start(t, Options{PageSize: 2})
	s.LoadDir(capture)
	var sizes []int
	for next := s.URL + computeID("", "web-rg", "virtualMachineScaleSets") + "?api-version=1"; next != ""; {
		var page struct {
			Value    []json.RawMessage
			NextLink string
		}
		if err := json.Unmarshal([]byte(request(t, s, "GET", Token, next).body), &page); err != nil {
			t.Fatal(err)
		}
		sizes, next = append(sizes, len(page.Value)), page.NextLink
	}
	last := s.Requests()[s.Count()-1]
	if !slices.Equal(sizes, []int{2, 1}) || !last.Continued || last.Action != "Microsoft.Compute/virtualMachineScaleSets/read" {
		t.Errorf("pages %v, last request %+v", sizes, last)
	}
}

func TestBucketsThrottle(t *testing.T) {
	bucket := Bucket{Capacity: 5, Spent: 3, PerSecond: 0.001}
	for header, options := range map[string]Options{
		"X-Ms-Ratelimit-Remaining-Subscription-Reads": {Reads: bucket},
		"X-Ms-Ratelimit-Remaining-Resource":           {Budgets: map[string]Bucket{"GetVMScaleSet": bucket}},
	} {
		s := Start(t, options)
		id := s.AddPool(Pool{Group: "rg", Name: "p"})
		first, second, third := get(t, s, id, ""), get(t, s, id, ""), get(t, s, id, "")
		if !regexp.MustCompile(`^1$|Maximum;1$`).MatchString(first.header.Get(header)) || second.status != 200 ||
			third.status != 429 || third.header.Get("Retry-After") == "" || s.Throttled() != 1 {
			t.Errorf("%s: %+v, %+v, %+v", header, first, second, third)
		}
	}
}

func TestEachScaleSetHasABudgetAndListsAreChargedBySize(t *testing.T) {
	s := Start(t, Options{Budgets: map[string]Bucket{
		"HighCostGetVMScaleSetResource": {Capacity: 1, PerSecond: 0.001}, Views: {Capacity: 100, PerSecond: 0.001},
	}})
	list := func(name string) string {
		return s.AddPool(Pool{Group: "rg", Name: name, Instances: 3}) + "/virtualMachines"
	}
	one, other := list("one"), list("other")
	first, again, spared := get(t, s, one, ""), get(t, s, one, ""), get(t, s, other, "")
	if !strings.HasSuffix(first.header.Get(budgetsHeader), ";93") || again.status != 429 || spared.status != 200 {
		t.Errorf("%+v, %+v, %+v", first, again, spared)
	}
}

func TestRewriteFutures(t *testing.T) {
	s := Start(t, Options{})
	s.LoadDir(capture)
	manifests, err := os.ReadFile(capture + "/management.yaml")
	if err != nil {
		t.Fatal(err)
	}
	future := futureData.FindSubmatch(s.RewriteFutures(manifests))
	if future == nil {
		t.Fatal("the capture holds no future")
	}
	poll, err := state.Future{Data: string(future[2])}.Poll()
	if err != nil || !strings.HasPrefix(poll.URL, s.URL+"/") {
		t.Fatalf("%+v, %v", poll, err)
	}
	if got := request(t, s, "GET", Token, poll.URL); !strings.Contains(got.body, "InProgress") {
		t.Errorf("operation: %+v", got)
	}
}
