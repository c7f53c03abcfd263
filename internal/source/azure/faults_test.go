package azure

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/test/support/armsim"
)

type faultCase struct {
	name   string
	effect armsim.Effect
	why    string
	// paging faults apply to paged lists, and continued ones to their later pages.
	paging, continued bool
	// persistentOnly marks a fault that is not retried.
	persistentOnly bool
}

func faultCases(own, other *armsim.Server) []faultCase {
	return []faultCase{
		{name: "401", effect: armsim.Error(401, "InvalidAuthenticationToken"), why: "rejected the token"},
		{name: "403", effect: armsim.Error(403, "AuthorizationFailed"), why: "/read on /subscriptions/" + armsim.Subscription},
		{name: "404 from a proxy", effect: armsim.Body(404, "<html>no</html>"), why: "proxy"},
		{name: "404 in a proxy's JSON", effect: armsim.Body(404, `{"code":404,"message":"no"}`), why: "proxy"},
		{name: "429", effect: armsim.Throttle(2 * time.Millisecond), why: "throttling"},
		{name: "429 for an hour", effect: armsim.Throttle(time.Hour), why: "throttling", persistentOnly: true},
		{name: "500", effect: armsim.Error(500, "InternalServerError"), why: "HTTP 500 InternalServerError"},
		{name: "reset", effect: armsim.Reset(), why: "reset or cut"},
		{name: "cut body", effect: armsim.CutBody(), why: "reset or cut"},
		{name: "cut JSON", effect: armsim.Body(200, `{"value":[{"id":"/a`), why: "cut short"},
		{name: "not JSON", effect: armsim.Body(200, "<html>sign in</html>"), why: "not the JSON"},
		{name: "no body", effect: armsim.Body(200, ""), why: "not the JSON"},
		{name: "empty object", effect: armsim.Body(200, "{}"), why: "Azure's answer is"},
		{name: "null", effect: armsim.Body(200, "null"), why: "lacks"},
		{name: "null item", effect: armsim.Body(200, `{"value":[null]}`), why: "Azure's answer is"},
		{name: "redirect elsewhere", effect: armsim.RedirectTo(other.URL), why: "refused to follow"},
		{name: "redirect loop", effect: armsim.RedirectTo(own.URL), why: "redirects without end"},
		{name: "empty page", effect: armsim.EmptyPage(), why: "without end", paging: true},
		{name: "looping link", effect: armsim.LinkTo(own.URL), why: "loops", paging: true},
		{name: "link elsewhere", effect: armsim.LinkTo(other.URL), why: "refused to follow", paging: true},
		{name: "expired token", effect: armsim.Error(400, "InvalidSkipToken"), why: "InvalidSkipToken", paging: true, continued: true},
		{name: "404 on a later page", effect: armsim.Error(404, "NotFound"), why: "HTTP 404", paging: true, continued: true},
		{name: "500 on a later page", effect: armsim.Error(500, "InternalServerError"), why: "HTTP 500", paging: true, continued: true},
	}
}

func TestEveryFaultAtEveryRead(t *testing.T) {
	t.Parallel()
	sim, kinds := world(t)
	other := armsim.Start(t, armsim.Options{})
	// Sharing the connections saves a thousand TLS handshakes.
	transport := newReader(t, quick(sim)).transport
	readWith := func(t *testing.T, kind readKind, faults ...armsim.Fault) *state.State {
		sim.ClearFaults()
		for _, fault := range faults {
			sim.Inject(fault)
		}
		options := quick(sim)
		options.Limits.RetryDelay = time.Microsecond
		reader, err := NewReader(options)
		if err != nil {
			t.Fatal(err)
		}
		reader.transport = transport
		st := &state.State{}
		reader.Read(t.Context(), st, kind.wants)
		return st
	}
	for _, kind := range kinds {
		before := sim.Count()
		healthy := readWith(t, kind)
		healthyCount := sim.Count() - before
		expectAllOK(t, healthy)
		for _, fault := range faultCases(sim, other) {
			if fault.paging && !kind.paged {
				continue
			}
			t.Run(kind.name+"/"+fault.name, func(t *testing.T) {
				persistent := armsim.Fault{Route: kind.route, Continued: fault.continued, Effect: fault.effect}
				if !fault.persistentOnly {
					once := persistent
					once.Times = 1
					before := sim.Count()
					if diff := cmp.Diff(healthy, readWith(t, kind, once)); diff != "" {
						t.Errorf("a transient fault changed the result:\n%s", diff)
					}
					if sim.Count()-before <= healthyCount {
						t.Error("the fault never struck")
					}
				}
				expectPersistent(t, kind, fault.why, readWith(t, kind, persistent))
			})
		}
		t.Run(kind.name+"/404", func(t *testing.T) {
			st := readWith(t, kind, armsim.Fault{Route: kind.route, Effect: armsim.Error(404, "ResourceNotFound")})
			if kind.optional {
				expectAllOK(t, st)
				return
			}
			expectReads(t, st, kind.subject, kind.notFound, 1, "")
		})
	}
	if other.Count() != 0 {
		t.Errorf("the other host got %+v", other.Requests())
	}
}

func expectPersistent(t *testing.T, kind readKind, why string, st *state.State) {
	t.Helper()
	if kind.optional && why != "throttling" {
		expectAllOK(t, st)
		return
	}
	count := 1
	if kind.optional {
		count = kind.wants.Len()
	}
	expectReads(t, st, kind.subject, state.Failed, count, why)
	for _, read := range st.Reads {
		if strings.Contains(read.Why, "Tracking") || strings.Contains(read.Why, "SIG") {
			t.Errorf("Why holds a request ID or a signature: %s", read.Why)
		}
	}
	// What was read before the failing request stays: the scale set, or the VM that lacks its view.
	stored := st.Azure
	if kind.subject == state.ReadInstances || kind.subject == state.ReadView {
		stored.ScaleSets = nil
	}
	if kind.subject == state.ReadView {
		stored.VMs = nil
	}
	if diff := cmp.Diff(state.Azure{}, stored); diff != "" {
		t.Errorf("a failed read stored something:\n%s", diff)
	}
}

func TestHangAtEveryRead(t *testing.T) {
	t.Parallel()
	_, kinds := world(t)
	var group sync.WaitGroup
	for i, kind := range kinds {
		// Subtests started this way all wait at once, whatever -parallel is.
		group.Go(func() {
			t.Run(kind.name, func(t *testing.T) {
				sim, kinds := world(t)
				kind := kinds[i]
				healthy := read(t, quick(sim), kind.wants)
				options := quick(sim)
				options.Limits.TryTimeout = time.Second
				if kind.route == armsim.SKUList {
					options.Limits.TryTimeout /= 2
				}
				sim.Inject(armsim.Fault{Route: kind.route, Times: 1, Effect: armsim.Hang()})
				if diff := cmp.Diff(healthy, read(t, options, kind.wants)); diff != "" {
					t.Errorf("a transient hang changed the result:\n%s", diff)
				}
				sim.Inject(armsim.Fault{Route: kind.route, Effect: armsim.Hang()})
				expectPersistent(t, kind, "gave no answer within", read(t, options, kind.wants))
			})
		})
	}
	group.Wait()
}

func fleet(sim *armsim.Server, poolCount, groups int) []string {
	var ids []string
	for i := range poolCount {
		ids = append(ids, sim.AddPool(armsim.Pool{Group: fmt.Sprint("rg-", i%groups), Name: fmt.Sprint("pool-", i), Instances: 1}))
	}
	return ids
}

func TestPersistentFaultAcrossAFleetCostsFewRequests(t *testing.T) {
	t.Parallel()
	sim := armsim.Start(t, armsim.Options{})
	wants := pools(fleet(sim, 500, 50)...)
	for _, test := range []struct {
		name    string
		fault   armsim.Fault
		subject state.Subject
		atMost  int
	}{
		{"500 everywhere", armsim.Fault{Effect: armsim.Error(500, "InternalServerError")}, state.ReadScaleSet, 300},
		{"500 on instances", armsim.Fault{Route: armsim.InstanceList, Effect: armsim.Error(500, "InternalServerError")}, state.ReadInstances, 300},
		{"401 everywhere", armsim.Fault{Effect: armsim.Error(401, "InvalidAuthenticationToken")}, state.ReadScaleSet, 200},
		{"403 on instances", armsim.Fault{Route: armsim.InstanceList, Effect: armsim.Error(403, "AuthorizationFailed")}, state.ReadInstances, 600},
		{"429 for an hour everywhere", armsim.Fault{Effect: armsim.Throttle(time.Hour)}, state.ReadScaleSet, 1},
		{"429 for an hour on instances", armsim.Fault{Route: armsim.InstanceList, Effect: armsim.ThrottleSubscription(time.Hour)}, state.ReadInstances, 50},
		{"endless links", armsim.Fault{Route: armsim.InstanceList, Effect: armsim.EmptyPage()}, state.ReadInstances, 1000},
		{"no such subscription", armsim.Fault{Effect: armsim.Error(404, "SubscriptionNotFound")}, state.ReadScaleSet, 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			sim.ClearFaults()
			sim.Inject(test.fault)
			before := sim.Count()
			expectReads(t, read(t, quick(sim), wants), test.subject, state.Failed, 500, "")
			if sent := sim.Count() - before; sent > test.atMost {
				t.Errorf("%d requests, want at most %d", sent, test.atMost)
			}
		})
	}
}

func TestFaultsInPartOfAFleetSpareTheRest(t *testing.T) {
	t.Parallel()
	sim := armsim.Start(t, armsim.Options{})
	ids := fleet(sim, 200, 10)
	sim.Inject(armsim.Fault{Route: armsim.InstanceList, Path: "/rg-3/", Effect: armsim.Error(500, "InternalServerError")})
	sim.Inject(armsim.Fault{Route: armsim.InstanceList, Path: "/pool-0/", Effect: armsim.Throttle(time.Hour)})
	st := read(t, quick(sim), pools(ids...))
	expectReads(t, st, state.ReadInstances, state.OK, 179, "")
	expectReads(t, st, state.ReadInstances, state.Failed, 21, "HTTP")
}

func TestThrottledScaleSetsLeaveTheOthersRead(t *testing.T) {
	t.Parallel()
	sim := armsim.Start(t, armsim.Options{})
	ids := fleet(sim, 120, 10)
	for name, effect := range map[string]armsim.Effect{
		"by its own budget": armsim.Throttle(time.Hour), "without a header": armsim.Error(429, "OperationNotAllowed"),
	} {
		t.Run(name, func(t *testing.T) {
			sim.ClearFaults()
			for _, id := range ids[:4] {
				sim.Inject(armsim.Fault{Path: id + "/", Effect: effect})
			}
			st := read(t, quick(sim), pools(ids...))
			expectReads(t, st, state.ReadInstances, state.OK, 116, "")
			expectReads(t, st, state.ReadInstances, state.Failed, 4, "throttling this read")
		})
	}
}

func TestOneTransientFaultPerPoolChangesNothing(t *testing.T) {
	t.Parallel()
	sim := armsim.Start(t, armsim.Options{})
	ids := fleet(sim, 200, 10)
	for _, id := range ids {
		sim.Inject(armsim.Fault{Path: id + "/", Times: 1, Effect: armsim.Error(503, "ServiceUnavailable")})
	}
	expectAllOK(t, read(t, quick(sim), pools(ids...)))
}

func TestBadSubscriptionAmongGoodOnes(t *testing.T) {
	sim := armsim.Start(t, armsim.Options{})
	good := sim.AddPool(armsim.Pool{Group: "rg", Name: "good", Instances: 1})
	bad := strings.Replace(good, armsim.Subscription, otherSubscription, 1)
	st := read(t, quick(sim), pools(good, bad, bad+"2"))
	expectReads(t, st, state.ReadInstances, state.OK, 1, "")
	expectReads(t, st, state.ReadScaleSet, state.Failed, 2, "SubscriptionNotFound")
	for _, read := range readsOf(st, state.ReadScaleSet, state.Failed) {
		if read.Shared != "Azure subscription "+otherSubscription {
			t.Errorf("Shared is %q", read.Shared)
		}
	}
}

func TestUnregisteredProviderIsNotRegistered(t *testing.T) {
	sim := armsim.Start(t, armsim.Options{})
	id := sim.AddPool(armsim.Pool{Group: "rg", Name: "p"})
	sim.Inject(armsim.Fault{Effect: armsim.Error(409, "MissingSubscriptionRegistration")})
	expectReads(t, read(t, quick(sim), pools(id)), state.ReadScaleSet, state.Failed, 1, "MissingSubscriptionRegistration")
	if sim.Count() != 1 {
		t.Errorf("requests: %+v", sim.Requests())
	}
}

func TestEndedContextGivesOneReadPerWant(t *testing.T) {
	sim, kinds := world(t)
	wants := everything(kinds)
	distinct := unread(&state.State{}, wants).Len()
	expired, release := context.WithDeadline(t.Context(), time.Time{})
	defer release()
	interrupted, cancel := context.WithCancel(t.Context())
	defer cancel()
	sim.Inject(armsim.Fault{Times: 1, Effect: armsim.Before(cancel)})
	sim.Inject(armsim.Fault{Effect: armsim.Hang()})
	options := quick(sim)
	// Only the context can end the hangs.
	options.Limits.TryTimeout = time.Hour
	for _, ctx := range []context.Context{expired, interrupted} {
		st := &state.State{}
		newReader(t, options).Read(ctx, st, wants)
		if len(st.Reads) != distinct {
			t.Fatalf("%d reads for %d wants", len(st.Reads), distinct)
		}
		for _, read := range st.Reads {
			if read.Outcome != state.Failed || !strings.Contains(read.Why, "--timeout") {
				t.Errorf("read: %+v", read)
			}
		}
	}
}
