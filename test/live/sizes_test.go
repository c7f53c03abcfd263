package live

import (
	"net/http"
	"testing"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/test/support/armsim"
	"github.com/capz-doctor/capz-doctor/test/support/fleetgen"
	"github.com/capz-doctor/capz-doctor/test/support/scenario"
)

// inZoneOne serves a pool in zone 1 that the upgrade rolls, and whose size is restricted in some zone.
func inZoneOne(t *testing.T, restricted string) *world {
	fleet := scenario.Cluster(t, "main", 1, true).Patch("MachinePool/main-0", `spec: {failureDomains: ["1"]}`).Patch("ScaleSets/main-0", `zones: ["1"]`)
	w := serve(t, fleet, armsim.Options{})
	w.arm.AddOffer(armsim.Offer{Region: fleetgen.Location, Name: armsim.Size, Family: "standardDSv3Family", VCPUs: 2, RestrictedZones: []string{restricted}})
	return w
}

func TestOnlyARestrictionInTheGroupsZoneBlocks(t *testing.T) {
	for zone, want := range map[string]report.Verdict{"1": report.Blocked, "2": report.Roll} {
		r := inZoneOne(t, zone).complete(t)
		expectSame(t, want, verdicts(r)["main-0"])
		expectSame(t, want == report.Blocked, has(r, code.SizeUnavailable+" main/main-0/"))
	}
}

func TestAFailedLookUpOfSizesIsAGap(t *testing.T) {
	w := inZoneOne(t, "2")
	whole := w.complete(t)
	w.arm.Inject(armsim.Fault{Route: armsim.SKUList, Effect: armsim.Error(http.StatusInternalServerError, "InternalServerError")})
	expectPartial(t, whole, w.preflight(t))
}
