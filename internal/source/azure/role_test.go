package azure

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/test/support/armsim"
)

func roleActions(t *testing.T, file string) []string {
	var role struct{ Actions, NotActions, DataActions []string }
	data, err := os.ReadFile("../../../" + file)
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
	actions := roleActions(t, "deploy/azure-role.json")
	sim.SetRole(armsim.Role{Actions: actions})
	for _, kind := range kinds {
		expectAllOK(t, read(t, quick(sim), kind.wants))
	}
	expectAllOK(t, read(t, quick(sim), diskOperation(sim)))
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
	actions := roleActions(t, "deploy/azure-role.json")
	released := roleActions(t, "testdata/roles/azure-role-v1.json")
	for i, action := range actions {
		sim.SetRole(armsim.Role{Actions: slices.Delete(slices.Clone(actions), i, i+1)})
		st := read(t, quick(sim), everything(kinds))
		st.Reads = append(st.Reads, read(t, quick(sim), diskOperation(sim)).Reads...)
		failed := slices.IndexFunc(st.Reads, func(read state.Read) bool { return read.Outcome != state.OK })
		if failed < 0 {
			t.Fatalf("nothing fails without %s", action)
		}
		// A pipeline under the first role must stay green.
		outcome, needs := state.Skipped, action
		if slices.Contains(released, action) {
			outcome, needs = state.Failed, ""
		}
		if got := st.Reads[failed]; got.Outcome != outcome || got.Needs != needs || !strings.Contains(got.Why, "needs "+action+" on ") {
			t.Errorf("without %s: %+v", action, got)
		}
	}
}

func diskOperation(sim *armsim.Server) state.Wants {
	return operation(strings.Replace(operationURL(sim.URL), "/operations/", "/DiskOperations/", 1))
}
