package azure

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/test/support/armsim"
)

func roleActions(t *testing.T) []string {
	var role struct{ Actions, NotActions, DataActions []string }
	data, err := os.ReadFile("../../../deploy/azure-role.json")
	if err == nil {
		err = json.Unmarshal(data, &role)
	}
	if err != nil || len(role.NotActions)+len(role.DataActions) > 0 {
		t.Fatalf("role %+v: %v", role, err)
	}
	return role.Actions
}

func TestRoleGrantsExactlyWhatIsRead(t *testing.T) {
	sim, kinds := world(t)
	actions := roleActions(t)
	sim.SetRole(armsim.Role{Actions: actions})
	for _, kind := range kinds {
		expectAllOK(t, read(t, quick(sim), kind.wants))
	}
	used := map[string]bool{}
	for _, request := range sim.Requests() {
		used[request.Action] = true
		if request.Method != "GET" || request.Status != 200 {
			t.Errorf("request: %+v", request)
		}
	}
	if diff := cmp.Diff(slices.Sorted(maps.Keys(used)), slices.Sorted(slices.Values(actions))); diff != "" {
		t.Errorf("-used +granted:\n%s", diff)
	}
}

func TestEachMissingActionIsNamed(t *testing.T) {
	sim, kinds := world(t)
	actions := roleActions(t)
	for i, action := range actions {
		sim.SetRole(armsim.Role{Actions: slices.Delete(slices.Clone(actions), i, i+1)})
		st := read(t, quick(sim), everything(kinds))
		failed := slices.IndexFunc(st.Reads, func(read state.Read) bool { return read.Outcome != state.OK })
		if failed < 0 {
			t.Fatalf("nothing fails without %s", action)
		}
		expectReads(t, &state.State{Reads: st.Reads[failed : failed+1]}, st.Reads[failed].Subject, state.Failed, 1, "needs "+action+" on ")
	}
}
