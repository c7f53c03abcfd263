package live

import (
	"net/http"
	"slices"
	"testing"

	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/test/support/armsim"
	"github.com/capz-doctor/capz-doctor/test/support/fleetgen"
	"github.com/capz-doctor/capz-doctor/test/support/scenario"
)

func TestOnlyAnAnswerFromAzureBlocksARoll(t *testing.T) {
	for name, c := range map[string]struct {
		code    string
		lookUp  armsim.Route
		arrange func(*armsim.Server)
	}{
		"absent image": {"image-unavailable", armsim.CommunityGet, func(arm *armsim.Server) {
			arm.Inject(armsim.Fault{Route: armsim.CommunityGet, Effect: armsim.Error(http.StatusNotFound, "GalleryImageNotFound")})
		}},
		"no quota": {"quota-insufficient", armsim.UsageList, func(arm *armsim.Server) {
			arm.SetUsage(fleetgen.Subscription, armsim.Region, scenario.Family, 99, 100)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := serve(t, scenario.Cluster(t, "main", 1, true), armsim.Options{})
			unblocked := w.complete(t)
			expectSame(t, report.Roll, verdicts(unblocked)["main-0"])

			c.arrange(w.arm)
			blocked := w.complete(t)
			expectSame(t, report.Blocked, verdicts(blocked)["main-0"])
			if !has(blocked, c.code+" main/main-0/") {
				t.Errorf("no %s in %s", c.code, text(t, blocked.Findings))
			}
			for _, status := range []int{http.StatusForbidden, http.StatusTooManyRequests} {
				w.arm.ClearFaults()
				w.arm.Inject(armsim.Fault{Route: c.lookUp, Effect: armsim.Error(status, "Refused")})
				expectPartial(t, unblocked, w.preflight(t))
			}
		})
	}
}

func TestAScaleSetDeletedMidReadIsGoneAndNotEmpty(t *testing.T) {
	for name, c := range map[string]struct {
		cluster, subscription string
		fault                 armsim.Fault
	}{
		"before its instances": {"main", fleetgen.Subscription, armsim.Fault{Route: armsim.InstanceList, Path: "/main-0/"}},
		"between two pages":    {"main", fleetgen.Subscription, armsim.Fault{Route: armsim.InstanceList, Path: "/main-0/", Continued: true}},
		"before its members":   {"flex", scenario.FlexSubscription, armsim.Fault{Route: armsim.VMGroupList, Path: "/flex-rg/"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := serve(t, scenario.Mixed(t, true), armsim.Options{PageSize: 1})
			id := state.ResourceID{Subscription: c.subscription, ResourceGroup: c.cluster + "-rg", ScaleSet: c.cluster + "-0"}
			c.fault.Effect = armsim.Before(func() { w.arm.Delete(id.String()) })
			w.arm.Inject(c.fault)
			during := w.preflight(t)
			if !has(during, "scale-set-missing "+c.cluster+"/"+id.ScaleSet+"/") {
				t.Errorf("the scale set is not reported as gone: %s", text(t, during.Findings))
			}
			expectSame(t, w.preflight(t), during)
		})
	}
}

func TestOneBadSubscriptionLeavesTheOthersWhole(t *testing.T) {
	w := serve(t, incidents(t), armsim.Options{})
	whole := w.complete(t)
	others := func(r *report.Report) []report.Finding {
		return slices.DeleteFunc(slices.Clone(r.Findings), func(f report.Finding) bool { return f.Cluster == "flex" })
	}
	for code, status := range map[string]int{"SubscriptionNotFound": 404, "AuthorizationFailed": 403, "InvalidAuthenticationTokenTenant": 401} {
		t.Run(code, func(t *testing.T) {
			defer w.arm.ClearFaults()
			w.arm.Inject(armsim.Fault{Path: scenario.FlexSubscription, Effect: armsim.Error(status, code)})
			partial := w.preflight(t)
			expectPartial(t, whole, partial)
			expectSame(t, others(whole), others(partial))
			for _, gap := range partial.Gaps {
				if gap.Cluster != "" && gap.Cluster != "flex" {
					t.Errorf("a gap in a good subscription: %+v", gap)
				}
			}
		})
	}
}

func manyClusters(t *testing.T) (fleet *scenario.Fleet, groups []string) {
	fleet = scenario.Cluster(t, "a", 2, true)
	for _, name := range []string{"a", "b", "c", "d", "e", "f"} {
		if groups = append(groups, name+"-rg"); name != "a" {
			fleet.Join(scenario.Cluster(t, name, 2, true))
		}
	}
	return fleet, groups
}

func TestANarrowScopeListsNoSubscription(t *testing.T) {
	fleet, _ := manyClusters(t)
	w := serve(t, fleet, armsim.Options{})
	w.scope.Cluster = "c"
	expectSame(t, map[string]report.Verdict{"c-0": report.Roll, "c-1": report.Roll}, verdicts(w.complete(t)))
	expectSame(t, 2, w.arm.Count(armsim.InstanceList))
	expectSame(t, 0, w.arm.Count(armsim.ScaleSetSubscriptionList, armsim.VMSubscriptionList))

	w.scope.Cluster = ""
	w.complete(t)
	expectSame(t, 1, w.arm.Count(armsim.ScaleSetSubscriptionList))
}

func TestARoleOnResourceGroupsReadsTheirPools(t *testing.T) {
	fleet, groups := manyClusters(t)
	w := serve(t, fleet, armsim.Options{})
	whole := w.complete(t)
	for _, filtered := range []bool{false, true} {
		w.arm.SetRole(armsim.Role{Groups: groups[1:], FilterLists: filtered})
		partial := w.preflight(t)
		expectPartial(t, whole, partial)
		for _, pool := range partial.Pools {
			want := report.Present
			if pool.Cluster == "a" {
				want = report.Unread
			}
			expectSame(t, want, pool.Instances[0].VM)
		}
	}
}
