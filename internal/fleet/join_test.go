package fleet_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/test/support/testfleet"
)

func join(t *testing.T, st *state.State) *fleet.Fleet {
	t.Helper()
	f, err := fleet.Join(st, state.Scope{})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func poolNames(f *fleet.Fleet) string {
	var names []string
	for _, pool := range f.Pools {
		names = append(names, pool.Key())
	}
	return strings.Join(names, " ")
}

func TestEverySideOfAnInstanceIsJoined(t *testing.T) {
	for name, change := range map[string]func(*state.State){
		"as recorded": func(*state.State) {},
		"upper-cased groups": func(st *state.State) {
			for _, vm := range st.Azure.VMs {
				vm.ID = strings.ReplaceAll(vm.ID, "healthy-rg", "HEALTHY-RG")
			}
			for _, set := range st.Azure.ScaleSets {
				set.ID = strings.ReplaceAll(set.ID, "healthy-rg", "Healthy-RG")
			}
		},
		"pools without provider IDs": func(st *state.State) {
			for n, amp := range st.Kubernetes.AzureMachinePools {
				amp.Spec.ProviderID, amp.Spec.ProviderIDList, st.Kubernetes.MachinePools[n].Spec.ProviderIDList = "", nil, nil
			}
		},
		"machines without owners or labels": func(st *state.State) {
			for _, ampm := range st.Kubernetes.AzureMachinePoolMachines {
				ampm.Metadata.OwnerReferences, ampm.Metadata.Labels = nil, nil
			}
		},
		"machines without provider IDs": func(st *state.State) {
			for _, ampm := range st.Kubernetes.AzureMachinePoolMachines {
				ampm.Spec.ProviderID, ampm.Spec.InstanceID = "", ""
			}
		},
		"reversed": func(st *state.State) { slices.Reverse(st.Azure.VMs); slices.Reverse(st.Kubernetes.AzureMachinePools) },
	} {
		for _, capture := range []string{"healthy-v1.17.2", "healthy-v1.26.0"} {
			st := testfleet.Capture(t, capture)
			change(st)
			var got []string
			for _, pool := range join(t, st).Pools {
				whole := slices.DeleteFunc(slices.Clone(pool.Instances), func(i *fleet.Instance) bool {
					return i.VM == nil || i.AMPM == nil || i.Machine == nil || i.Node == nil || !i.Usable() || pool.Listing != fleet.Complete
				})
				got = append(got, fmt.Sprintf("%s %d/%d", pool.ID.ScaleSet, len(whole), len(pool.Instances)))
			}
			if diff := cmp.Diff([]string{"autoscaled 2/2", "custom 2/2", "empty 0/0", "general 3/3", "win-rkers 2/2"}, got); diff != "" {
				t.Errorf("%s, %s: %s", name, capture, diff)
			}
		}
	}
}

func TestFlexibleMembersAreNamedByTheirVM(t *testing.T) {
	pool := join(t, testfleet.Case(t, "flex-image-same")).Pools[0]
	i := pool.Instances[0]
	if len(pool.Instances) != 3 || i.ID != "mp0_a0000000" || i.VM == nil || i.Machine == nil || !strings.HasPrefix(remedy.ShowVM(i).String(), "az vm get") {
		t.Errorf("%d instances, the first %+v", len(pool.Instances), i)
	}
}

const poolManifests = `
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachinePool
metadata: {name: mp}
spec: {clusterName: c, template: {spec: {infrastructureRef: {kind: AzureMachinePool, name: amp}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachinePool
metadata: {name: amp}
`

func TestAKSPoolsLiveInTheNodeResourceGroup(t *testing.T) {
	for field, want := range map[string]string{"": "MC_rg_plane_westus2", "nodeResourceGroupName: nodes": "nodes"} {
		pool := join(t, testfleet.Manifests(t, poolManifests+`---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: c}
spec:
  infrastructureRef: {kind: AzureManagedCluster, name: c}
  controlPlaneRef: {kind: AzureManagedControlPlane, name: plane}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureManagedControlPlane
metadata: {name: plane}
spec: {subscriptionID: s, resourceGroupName: rg, location: westus2, `+field+`}
`)).Pools[0]
		if pool.ID != (state.ResourceID{Subscription: "s", ResourceGroup: want, ScaleSet: "amp"}) {
			t.Errorf("want group %s, got %+v", want, pool.ID)
		}
	}
}

func TestManifestsGetTheServersDefaults(t *testing.T) {
	for namespace, want := range map[string]string{"": "default/amp", "team": "team/amp"} {
		f, err := fleet.Join(testfleet.Manifests(t, poolManifests), state.Scope{Namespace: namespace})
		if err != nil {
			t.Fatal(err)
		}
		if pool := f.Pools[0]; poolNames(f) != want || !pool.HasMP || !pool.Manifest() || pool.Replicas() != 1 || pool.Flexible() {
			t.Errorf("want %s, got %+v", want, pool)
		}
	}
}

func TestMachinesOfAnUnreadPoolAreKeptAndLeaveAGap(t *testing.T) {
	st := testfleet.Case(t, "zones-same")
	st.Kubernetes.AzureMachinePools, st.Kubernetes.MachinePools = nil, nil
	f := join(t, st)
	ledger := fleet.NewLedger(f)
	ledger.NeedPools(false)
	inferred := f.Clusters[0].InferredPools
	if len(f.Pools) != 0 || len(inferred) != 1 || len(inferred[0].Instances) != 3 || len(ledger.Gaps()) != 1 {
		t.Errorf("pools %v, inferred %v, gaps %v", f.Pools, inferred, ledger.Gaps())
	}
}

func TestInstallIsDetected(t *testing.T) {
	deployment := func(name, image, args string) string {
		return fmt.Sprintf(`---
apiVersion: apps/v1
kind: Deployment
metadata: {name: %s, labels: {cluster.x-k8s.io/provider: infrastructure-azure}}
spec: {template: {spec: {containers: [{name: manager, image: %q, args: [%s]}]}}}
`, name, image, args)
	}
	capz := func(tag string) string {
		return deployment("capz-controller-manager", "mirror:5000/cluster-api-azure-controller"+tag, `"--feature-gates=MachinePool=true"`)
	}
	aso := deployment("azureserviceoperator-controller-manager", "mirror/azureserviceoperator:v2.8.0", "")
	const inventory = `---
apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3
kind: Provider
metadata: {name: infrastructure-azure}
providerName: azure
type: InfrastructureProvider
version: v1.16.1
`
	const operator = `---
apiVersion: operator.cluster.x-k8s.io/v1alpha2
kind: InfrastructureProvider
metadata: {name: azure, uid: u}
spec: {version: v1.20.0, manager: {featureGates: {MachinePool: true}}}
status: {installedVersion: v1.19.0}
`
	type seen struct {
		Version             string
		Gate, Conflict, ASO bool
	}
	for name, c := range map[string]struct {
		objects string
		want    seen
	}{
		"nothing":                  {"", seen{}},
		"Deployment":               {capz(":v1.17.2@sha256:0a"), seen{Version: "v1.17.2", Gate: true}},
		"ASO beside it":            {aso + capz(":v1.17.2"), seen{Version: "v1.17.2", Gate: true, ASO: true}},
		"ASO alone":                {aso, seen{ASO: true}},
		"inventory":                {inventory, seen{Version: "v1.16.1"}},
		"a tag that is no release": {capz(":latest") + inventory, seen{Version: "v1.16.1", Gate: true}},
		"disagreement":             {capz(":v1.17.2") + inventory, seen{Version: "v1.17.2", Gate: true, Conflict: true}},
		"operator":                 {operator, seen{Version: "v1.19.0", Gate: true}},
	} {
		install := join(t, testfleet.Manifests(t, poolManifests+c.objects)).Install
		got := seen{install.Version, install.Gates["MachinePool"], install.Conflict != "", install.ASO != nil}
		if got != c.want || install.Down() {
			t.Errorf("%s: want %+v, got %+v (down: %v)", name, c.want, got, install.Down())
		}
	}
}

// twoClusters has cluster batch, and cluster c in namespace team.
func twoClusters(t *testing.T) *state.State {
	st := testfleet.Capture(t, "operation-stuck-v1.17.2")
	st.Kubernetes.Clusters[0].Metadata.Labels = map[string]string{"tier": "batch"}
	other := testfleet.Manifests(t, strings.ReplaceAll(poolManifests+"---\napiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nmetadata: {name: c}\n",
		"metadata: {", "metadata: {namespace: team, ")).Kubernetes
	k := &st.Kubernetes
	k.Clusters, k.MachinePools = append(k.Clusters, other.Clusters...), append(k.MachinePools, other.MachinePools...)
	k.AzureMachinePools = append(k.AzureMachinePools, other.AzureMachinePools...)
	return st
}

func TestScopes(t *testing.T) {
	for scope, want := range map[state.Scope]string{
		{}:                                    "default/system default/workers team/amp",
		{Namespace: "team"}:                   "team/amp",
		{Cluster: "batch"}:                    "default/system default/workers",
		{Selector: "tier!=batch"}:             "team/amp",
		{Namespace: "team", Cluster: "batch"}: "select no cluster",
		{Selector: "=="}:                      "not a label selector",
	} {
		f, err := fleet.Join(twoClusters(t), scope)
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && poolNames(f) != want {
			t.Errorf("%+v: want %s, got %v, %v", scope, want, f, err)
		}
	}
	if _, err := fleet.Join(&state.State{}, state.Scope{}); err == nil {
		t.Error("an empty State joins")
	}
}

func TestFocus(t *testing.T) {
	for name, want := range map[string]string{
		"batch": "default/system default/workers", "team/c": "team/amp",
		"workers": "default/workers", "default/batch/system": "default/system", "mp": "team/amp",
		"system-1": "default/system", "Machine/system-1": "default/system", "WORKERS000001": "default/workers",
		// One has a Node and no Machine, and the other only a host name in Azure.
		"workers000003": "default/workers", "workers000004": "default/workers",
	} {
		f := join(t, twoClusters(t))
		if err := f.Focus(name); err != nil || poolNames(f) != want {
			t.Errorf("%s: want %s, got %s, %v", name, want, poolNames(f), err)
		}
	}
	f := join(t, twoClusters(t))
	if err := f.Focus("wrokers"); err == nil || !strings.Contains(err.Error(), `did you mean "workers"`) || len(f.Pools) != 3 {
		t.Errorf("a misspelling gives %v, and leaves %s", err, poolNames(f))
	}
}
