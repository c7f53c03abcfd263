package live

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/test/support/armsim"
)

// read is one kind of ARM read, with every route that can answer it.
type read struct {
	name   string
	routes []armsim.Route
	paged  bool
}

var reads = []read{
	{name: "scale sets", routes: []armsim.Route{armsim.ScaleSetGet, armsim.ScaleSetGroupList}},
	{name: "instances", routes: []armsim.Route{armsim.InstanceList}, paged: true},
	{name: "instance view", routes: []armsim.Route{armsim.InstanceView}},
	{name: "Flexible members", routes: []armsim.Route{armsim.VMGroupList}, paged: true},
	{name: "VMs", routes: []armsim.Route{armsim.VMGroupList, armsim.VMGet}},
	{name: "operation", routes: []armsim.Route{armsim.OperationGet}},
	{name: "Marketplace image", routes: []armsim.Route{armsim.MarketplaceGet}},
	{name: "Marketplace listing", routes: []armsim.Route{armsim.MarketplaceList}},
	{name: "community image", routes: []armsim.Route{armsim.CommunityGet}},
	{name: "private image", routes: []armsim.Route{armsim.GalleryGet}},
	{name: "managed image", routes: []armsim.Route{armsim.ManagedImageGet}},
	{name: "usages", routes: []armsim.Route{armsim.UsageList}, paged: true},
	{name: "sizes", routes: []armsim.Route{armsim.SKUList}},
}

type fault struct {
	name   string
	effect armsim.Effect
	// ofPages strikes only paged reads, and continued only their later pages.
	ofPages, continued bool
	// passes is true where one such answer is overcome by trying again.
	passes bool
}

func faults(own, other string) []fault {
	return []fault{
		{name: "401", effect: armsim.Error(http.StatusUnauthorized, "InvalidAuthenticationToken"), passes: true},
		{name: "403", effect: armsim.Error(http.StatusForbidden, "AuthorizationFailed"), passes: true},
		{name: "404 of a proxy", effect: armsim.Body(http.StatusNotFound, "<html>Not Found</html>")},
		{name: "404 of the subscription", effect: armsim.Error(http.StatusNotFound, "SubscriptionNotFound")},
		{name: "429", effect: armsim.Throttle(time.Millisecond), passes: true},
		{name: "429 for an hour", effect: armsim.Throttle(time.Hour)},
		{name: "500", effect: armsim.Error(http.StatusInternalServerError, "InternalServerError"), passes: true},
		{name: "reset", effect: armsim.Reset(), passes: true},
		{name: "cut body", effect: armsim.CutBody(), passes: true},
		{name: "not JSON", effect: armsim.Body(http.StatusOK, "<html>Sign in</html>"), passes: true},
		{name: "redirect", effect: armsim.RedirectTo(other)},
		{name: "empty page", effect: armsim.EmptyPage(), ofPages: true, passes: true},
		{name: "looping link", effect: armsim.LinkTo(own), ofPages: true, passes: true},
		{name: "foreign link", effect: armsim.LinkTo(other), ofPages: true, passes: true},
		{name: "expired link", effect: armsim.Error(http.StatusBadRequest, "InvalidSkipToken"), ofPages: true, continued: true, passes: true},
	}
}

func (w *world) inject(r read, f fault, times int) {
	for _, route := range r.routes {
		w.arm.Inject(armsim.Fault{Route: route, Continued: f.continued, Times: times, Effect: f.effect})
	}
}

func TestTheWholeReadFindsTheIncidents(t *testing.T) {
	w := serve(t, incidents(t), armsim.Options{})
	r := w.complete(t)
	for _, wanted := range []string{
		"operation-stuck batch/workers/", "instance-behind-operation batch/workers/4", "failure-mark-stale main/main-1/0",
		"instance-failed-serving flex/flex-0/flex-0_1", "instance-failed-serving aks/aks-0/1", "upgrade-rolls-nodes main/main-0/",
	} {
		if !has(r, wanted) {
			t.Errorf("no %s", wanted)
		}
	}
	for _, read := range reads {
		for _, route := range read.routes {
			if w.arm.Count(route) == 0 {
				t.Errorf("the fleet never needs the route %q, so its faults test nothing", route)
			}
		}
	}
}

func TestAPersistentFaultIsAGapAndNoFalseFinding(t *testing.T) {
	t.Parallel()
	fleet, other := incidents(t), armsim.Start(t, armsim.Options{})
	for _, r := range reads {
		var options armsim.Options
		if r.paged {
			options.PageSize = 1
		}
		w := serve(t, fleet, options)
		whole := w.complete(t)
		for _, f := range faults(w.arm.URL, other.URL) {
			if f.ofPages && !r.paged {
				continue
			}
			t.Run(r.name+"/"+f.name, func(t *testing.T) {
				defer w.arm.ClearFaults()
				w.inject(r, f, 0)
				partial := w.preflight(t)
				expectPartial(t, whole, partial)
				if len(partial.Pools) != len(whole.Pools) {
					t.Errorf("%d of %d pools are reported", len(partial.Pools), len(whole.Pools))
				}
				if f.name == "403" && !strings.Contains(text(t, partial.Gaps), "/read") {
					t.Errorf("no gap names the permission: %+v", partial.Gaps)
				}
			})
		}
	}
	if other.Count() > 0 {
		t.Errorf("another host was asked: %+v", other.Requests())
	}
}

func TestAPersistentHangIsAGapAndNoFalseFinding(t *testing.T) {
	t.Parallel()
	fleet := incidents(t)
	// These mostly wait, so they run together, whatever -parallel says.
	var running sync.WaitGroup
	defer running.Wait()
	for _, r := range reads {
		w := serve(t, fleet, armsim.Options{})
		whole := w.complete(t)
		w.source.Azure.Limits.TryTimeout = 250 * time.Millisecond
		w.inject(r, fault{effect: armsim.Hang()}, 0)
		running.Go(func() { t.Run(r.name, func(t *testing.T) { expectPartial(t, whole, w.preflight(t)) }) })
	}
}

func TestATransientFaultChangesNothing(t *testing.T) {
	t.Parallel()
	w, other := serve(t, incidents(t), armsim.Options{PageSize: 1}), armsim.Start(t, armsim.Options{})
	whole := w.complete(t)
	for _, f := range slices.DeleteFunc(faults(w.arm.URL, other.URL), func(f fault) bool { return !f.passes }) {
		t.Run(f.name, func(t *testing.T) {
			defer w.arm.ClearFaults()
			struck := map[armsim.Route]bool{}
			for _, r := range reads {
				for _, route := range r.routes {
					if !struck[route] && (r.paged || !f.ofPages) {
						struck[route] = true
						w.inject(read{routes: []armsim.Route{route}}, f, 1)
					}
				}
			}
			expectSame(t, whole, w.preflight(t))
		})
	}
}

func TestAForbiddenKindIsAGapAndNoFalseFinding(t *testing.T) {
	t.Parallel()
	w := serve(t, incidents(t), armsim.Options{})
	whole := w.complete(t)
	for _, resource := range []string{
		"clusters", "machinepools", "machines", "machinedeployments", "azureclusters", "azuremanagedcontrolplanes", "azureclusteridentities",
		"azuremachinepools", "azuremachinepoolmachines", "azuremachines", "azuremachinetemplates", "providers", "deployments",
	} {
		t.Run(resource, func(t *testing.T) {
			w.forbidden.Store(resource)
			partial := w.preflight(t)
			expectPartial(t, whole, partial)
			if !slices.ContainsFunc(partial.Gaps, func(g report.Gap) bool { return strings.Contains(g.Why, resource) }) {
				t.Errorf("no gap names %s: %+v", resource, partial.Gaps)
			}
		})
	}
}
