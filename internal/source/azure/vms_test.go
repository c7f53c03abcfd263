package azure

import (
	"fmt"
	"slices"
	"testing"

	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/test/support/armsim"
)

func addVMs(sim *armsim.Server, group string, count int) []string {
	var ids []string
	for i := range count {
		ids = append(ids, sim.AddVM(group, fmt.Sprint("vm-", i), false))
	}
	return ids
}

func expectPowerStates(t *testing.T, st *state.State, count int) {
	t.Helper()
	if got := len(slices.DeleteFunc(slices.Clone(st.Azure.VMs), func(vm *state.VM) bool { return !hasPowerState(vm) })); got != count {
		t.Errorf("%d VMs have a power state, want %d", got, count)
	}
}

func TestPowerStatesComeFromSharedLists(t *testing.T) {
	sim := armsim.Start(t, armsim.Options{UpperCaseGroups: true})
	st := read(t, quick(sim), state.Wants{VMs: resources(addVMs(sim, "rg", 150)...)})
	expectPowerStates(t, st, 150)
	if sim.Count(armsim.VMGroupList) != 3 || sim.Count(armsim.VMStatusList) != 3 || sim.Count() != 6 {
		t.Errorf("requests: %+v", sim.Requests())
	}
}

func TestOnlyFailedAndMissingVMsAreReadSingly(t *testing.T) {
	sim := armsim.Start(t, armsim.Options{})
	failed := sim.AddVM("rg", "failed", true)
	st := read(t, quick(sim), state.Wants{VMs: resources(append(addVMs(sim, "rg", 8), failed, failed+"-gone")...)})
	expectReads(t, st, state.ReadVM, state.OK, 9, "")
	expectReads(t, st, state.ReadVM, state.Absent, 1, "")
	if !hasFailureText(st.Azure.VMs[0]) || sim.Count(armsim.VMGet) != 2 {
		t.Errorf("%+v through %+v", st.Azure.VMs[0], sim.Requests())
	}
}

func TestAFewVMsDoNotPageThroughALargeSubscription(t *testing.T) {
	sim := armsim.Start(t, armsim.Options{})
	addVMs(sim, "others", 500)
	expectPowerStates(t, read(t, quick(sim), state.Wants{VMs: resources(addVMs(sim, "rg", 5)...)}), 5)
	if pages := sim.Count(armsim.VMStatusList); pages != 1 {
		t.Errorf("%d pages of statuses", pages)
	}
}

func TestWithoutTheStatusList(t *testing.T) {
	sim := armsim.Start(t, armsim.Options{})
	wants := state.Wants{VMs: resources(addVMs(sim, "rg", maxViews+5)...)}

	sim.SetRole(armsim.Role{Groups: []string{"rg"}})
	st := read(t, quick(sim), wants)
	expectPowerStates(t, st, maxViews)
	expectReads(t, st, state.ReadView, state.Skipped, 5, "singly")

	sim.SetRole(armsim.Role{})
	sim.Inject(armsim.Fault{Route: armsim.VMStatusList, Effect: armsim.Error(500, "InternalServerError")})
	st = read(t, quick(sim), wants)
	expectReads(t, st, state.ReadVM, state.OK, maxViews+5, "")
	expectReads(t, st, state.ReadView, state.Failed, maxViews+5, "HTTP 500")
}
