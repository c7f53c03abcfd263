package scenario

import (
	"fmt"
	"strings"
	"testing"

	"github.com/capz-doctor/capz-doctor/test/support/armsim"
	"github.com/capz-doctor/capz-doctor/test/support/fleetgen"
)

// The accounts of Mixed, besides fleetgen's own.
const (
	FlexSubscription = "00000000-0000-0000-0000-00000000000a"
	AKSSubscription  = "00000000-0000-0000-0000-00000000000b"
	AKSTenant        = "00000000-0000-0000-0000-00000000000c"
)

const capz = "infrastructure.cluster.x-k8s.io"

// FailedVM is a patch that makes a running VM Failed.
const FailedVM = `properties: {provisioningState: Failed, instanceView: {statuses: [
  {code: ProvisioningState/failed/OSProvisioningTimedOut, level: Error, message: ` + armsim.FailureMessage + `, time: "2026-01-05T09:00:00Z"},
  {code: PowerState/running}]}}`

// Cluster returns a healthy cluster in the group NAME-rg, with pools NAME-0, NAME-1 and so on, of
// two instances each. With Cluster API v1beta1 it runs CAPZ v1.17.2, and v1.18.0 rolls its pools.
func Cluster(tb testing.TB, name string, pools int, v1beta1 bool) *Fleet {
	return Generated(tb, fleetgen.Fleet{Pools: pools, Instances: 2, V1Beta1: v1beta1}).
		Replace("cluster-000", name, "pool-000", name+"-", `v1\.30\.3`, "v1.30.5", `130\.3\.20240717`, "130.5.20240917")
}

// Mixed returns three clusters in three subscriptions and two tenants:
//   - main has a pool on the default image, one on a private gallery's and one on a
//     managed image, a control plane, and a MachineDeployment whose VM main-md is Failed;
//   - flex has a Flexible pool, whose VM flex-0_1 is Failed;
//   - aks has a self-managed pool on AKS, whose instance 1 is Failed.
func Mixed(tb testing.TB, v1beta1 bool) *Fleet {
	const images = "/subscriptions/" + fleetgen.Subscription + "/resourceGroups/images-rg/providers/Microsoft.Compute/"
	main := Cluster(tb, "main", 3, v1beta1).
		useImage("main-1", images+"galleries/nodes/images/ubuntu/versions/1.0.0").
		useImage("main-2", images+"images/ubuntu").
		addGroups(v1beta1)
	return main.Join(flexible(tb, v1beta1)).Join(onAKS(tb, v1beta1))
}

func (f *Fleet) useImage(pool, id string) *Fleet {
	f.Patch("AzureMachinePool/"+pool, fmt.Sprintf(`{spec: {template: {image: {id: %[1]s}}}, status: {image: {id: %[1]s, marketplace: null, computeGallery: null}}}`, id))
	profile := `{storageProfile: {imageReference: {id: ` + id + `, publisher: null, offer: null, sku: null, version: null, exactVersion: null, communityGalleryImageId: null}}}`
	return f.Patch("ScaleSets/"+pool, `properties: {virtualMachineProfile: `+profile+`}`).
		Patch(pool+"/virtualMachines/0", "properties: "+profile).
		Patch(pool+"/virtualMachines/1", "properties: "+profile)
}

func flexible(tb testing.TB, v1beta1 bool) *Fleet {
	f := Cluster(tb, "flex", 1, v1beta1).Replace(
		fleetgen.Subscription, FlexSubscription, `"Uniform"`, `"Flexible"`,
		`virtualMachineScaleSets/flex-0/virtualMachines/`, "virtualMachines/flex-0_", `"instanceID":"`, `"instanceID":"flex-0_`)
	member := `{type: Microsoft.Compute/virtualMachines, instanceId: null, sku: null, properties: {latestModelApplied: null, virtualMachineScaleSet: {id: ` +
		"/subscriptions/" + FlexSubscription + `/resourceGroups/flex-rg/providers/Microsoft.Compute/virtualMachineScaleSets/flex-0}}}`
	return f.Patch("/flex-0_0", member).Patch("/flex-0_1", member).Patch("/flex-0_1", FailedVM)
}

func onAKS(tb testing.TB, v1beta1 bool) *Fleet {
	return Cluster(tb, "aks", 1, v1beta1).
		Replace(fleetgen.Subscription, AKSSubscription, fleetgen.Tenant, AKSTenant, `"fleet"`, `"aks"`, "aks-rg", "MC_aks-rg_aks_westus2").
		Remove("AzureCluster/aks").
		Patch("Cluster/aks", fmt.Sprintf(`spec: {infrastructureRef: %s, controlPlaneRef: %s}`,
			reference(v1beta1, "AzureManagedCluster", "aks"), reference(v1beta1, "AzureManagedControlPlane", "aks"))).
		Patch("aks-0/virtualMachines/1", FailedVM).
		Add(object(capz+"/v1beta1", "AzureManagedCluster", "aks", "aks", `spec: {}`),
			object(capz+"/v1beta1", "AzureManagedControlPlane", "aks", "aks", `spec: {version: v1.30.5, location: westus2,
  subscriptionID: `+AKSSubscription+`, resourceGroupName: aks-rg, nodeResourceGroupName: MC_aks-rg_aks_westus2,
  identityRef: {kind: AzureClusterIdentity, name: aks}}`))
}

func reference(v1beta1 bool, kind, name string) string {
	if v1beta1 {
		return fmt.Sprintf(`{apiVersion: %s/v1beta1, kind: %s, name: %s}`, capz, kind, name)
	}
	return fmt.Sprintf(`{apiGroup: %s, kind: %s, name: %s}`, capz, kind, name)
}

func object(apiVersion, kind, cluster, name, rest string) string {
	return fmt.Sprintf(`{apiVersion: %s, kind: %s, metadata: {namespace: default, name: %s, uid: %[2]s-%[3]s,
  creationTimestamp: "2026-01-05T08:00:00Z", labels: {cluster.x-k8s.io/cluster-name: %[4]s}}, %[5]s}`, apiVersion, kind, name, cluster, rest)
}

// addGroups gives the cluster main a control-plane machine and a MachineDeployment.
func (f *Fleet) addGroups(v1beta1 bool) *Fleet {
	core, version := "cluster.x-k8s.io/v1beta2", "v1.34.2"
	if v1beta1 {
		core, version = "cluster.x-k8s.io/v1beta1", "v1.30.5"
	}
	const hardware = `vmSize: ` + armsim.Size + `, osDisk: {osType: Linux}, sshPublicKey: ""`
	machineSpec := func(kind, name string) string {
		return fmt.Sprintf(`clusterName: main, version: %s, bootstrap: {dataSecretName: boot}, infrastructureRef: %s`, version, reference(v1beta1, kind, name))
	}
	f.Add(object(capz+"/v1beta1", "AzureMachineTemplate", "main", "main-md", `spec: {template: {spec: {`+hardware+`}}}`),
		object(core, "MachineDeployment", "main", "main-md", `spec: {clusterName: main, replicas: 1, selector: {matchLabels: {group: md}},
  template: {spec: {`+machineSpec("AzureMachineTemplate", "main-md")+`}}}`))
	for _, machine := range [][2]string{{"main-cp", `control-plane: ""`}, {"main-md", "deployment-name: main-md"}} {
		name, label := machine[0], `metadata: {labels: {cluster.x-k8s.io/`+machine[1]+`}}`
		id := "/subscriptions/" + fleetgen.Subscription + "/resourceGroups/main-rg/providers/Microsoft.Compute/virtualMachines/" + name
		providerID := `providerID: "azure://` + id + `"`
		f.Add(object(core, "Machine", "main", name, `spec: {`+machineSpec("AzureMachine", name)+`, `+providerID+`}, status: {phase: Running, nodeRef: {name: `+name+`}}`),
			object(capz+"/v1beta1", "AzureMachine", "main", name, `spec: {`+hardware+`, `+providerID+`}, status: {ready: true, vmState: Succeeded}`)).
			Patch("Machine/"+name, label).Patch("AzureMachine/"+name, label)
		f.Azure = append(f.Azure, f.compact(strings.NewReplacer("ID", id, "NAME", name).Replace(`{id: ID, name: NAME, location: westus2, properties: {
  provisioningState: Succeeded, timeCreated: "2026-01-05T08:00:00Z", hardwareProfile: {vmSize: `+armsim.Size+`}, osProfile: {computerName: NAME},
  instanceView: {statuses: [{code: ProvisioningState/succeeded}, {code: PowerState/running}]}}}`)))
	}
	return f.Patch("virtualMachines/main-md", FailedVM)
}

// Controller is CAPZ's Deployment, with all its replicas available.
func Controller(version string) string {
	return `{apiVersion: apps/v1, kind: Deployment,
  metadata: {namespace: capz-system, name: capz-controller-manager, uid: controller, labels: {cluster.x-k8s.io/provider: infrastructure-azure}},
  spec: {replicas: 1, selector: {matchLabels: {app: capz}}, template: {metadata: {labels: {app: capz}}, spec: {containers: [
    {name: manager, image: "registry.example/cluster-api-azure-controller:` + version + `", args: ["--feature-gates=MachinePool=true"]}]}}},
  status: {replicas: 1, readyReplicas: 1, availableReplicas: 1}}`
}
