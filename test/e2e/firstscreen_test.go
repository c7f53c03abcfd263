//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/capz-doctor/capz-doctor/test/support/fleetgen"
	"github.com/capz-doctor/capz-doctor/test/support/scenario"
)

const deallocatedVM = `properties: {instanceView: {statuses: [{code: ProvisioningState/succeeded}, {code: PowerState/deallocated}]}}`

// screen returns the lines of inspect in the narrowest terminal.
func (w *world) screen() []string {
	w.t.Helper()
	command := w.command("inspect")
	command.Env = append(command.Env, "COLUMNS=80")
	out, err := command.Output()
	check(w.t, err)
	w.t.Log("\n" + string(out))
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

func falseSince(fleet *scenario.Fleet, conditionType, reason, message string) string {
	return fmt.Sprintf(`status: {conditions: [{type: %s, status: "False", reason: %s, message: %q, lastTransitionTime: %q}]}`,
		conditionType, reason, message, fleet.Now.Add(-time.Hour).Format(time.RFC3339))
}

func TestThreeFaultsInALiveFleetOf200GroupsOpenTheScreen(t *testing.T) {
	fleet := mixedFleet(t, 50)
	fleet.Patch("virtualMachines/cluster-040-cp-0", deallocatedVM).Patch("virtualMachines/cluster-040-cp-1", deallocatedVM).
		Patch("MachineDeployment/cluster-029-md1", `spec: {replicas: 30}`).
		Patch("MachineDeployment/cluster-029-md1", falseSince(fleet, "Available", "NotAvailable", "")).
		Patch("pool-0002/virtualMachines/1", scenario.FailedVM)
	lines, last := serve(t, fleet).aged().screen(), 0
	for _, name := range []string{"cluster-040-cp", "cluster-029-md1", "pool-0002"} {
		at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, name) })
		if at <= last || at >= 20 {
			t.Errorf("%s is on line %d, and the one before it on %d", name, at, last)
		}
		last = at
	}
	if len(lines) >= 90 {
		t.Errorf("%d lines", len(lines))
	}
}

func TestOneShortageInTwelveLivePoolsIsToldOnce(t *testing.T) {
	const message = "Allocation failed. We do not have sufficient capacity for the requested VM size in this region."
	const failed = `properties: {provisioningState: Failed, instanceView: {statuses: [{code: ProvisioningState/failed/AllocationFailed, message: ` + message + `}]}}`
	fleet := scenario.Generated(t, fleetgen.Fleet{Pools: 20, Instances: 4})
	for n := range 12 {
		pool := fmt.Sprintf("pool-%04d", n)
		fleet.Patch(pool+"/virtualMachines/2", failed).Patch(pool+"/virtualMachines/3", failed)
		// CAPZ has seen only some of them fail.
		if n%2 == 0 {
			fleet.Patch("ScaleSets/"+pool, `properties: {provisioningState: Failed}`).
				Patch("MachinePool/"+pool, `spec: {replicas: 7}`).
				Patch("AzureMachinePool/"+pool, falseSince(fleet, "BootstrapSucceeded", "Failed",
					"scalesets failed to create or update. err: ERROR CODE: AllocationFailed\n"+message))
		}
	}
	lines := serve(t, fleet).aged().screen()
	text := strings.Join(lines, "\n")
	if len(lines) >= 60 || strings.Count(text, "capacity in westus2") == 0 || strings.Contains(text, "kubectl delete") {
		t.Errorf("%d lines, or the shortage is not named, or the remedy is to retry", len(lines))
	}
}
