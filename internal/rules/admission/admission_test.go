package admission_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/capz-doctor/capz-doctor/internal/rules/admission"
	"github.com/capz-doctor/capz-doctor/internal/rules/clusterapi"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/test/support/testfleet"
)

// write is an update of a stored spec by a manifest, and the fields below spec that are refused.
type write struct{ name, stored, manifest, refused string }

func document(t *testing.T, apiVersion, kind, metadata, spec string) state.Document {
	t.Helper()
	manifests := testfleet.Manifests(t, fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: x, namespace: own%s}, spec: {%s}}", apiVersion, kind, metadata, spec))
	return slices.Collect(manifests.Kubernetes.All())[0]
}

// check puts each side of each write into the shape at its %s.
func check(t *testing.T, request admission.Request, kind, version, shape string, writes []write) {
	t.Helper()
	apiVersion := state.KindNamed(kind).Group + "/" + version
	request.Core, _ = clusterapi.Find(map[string]string{"v1beta1": "v1.10.10", "v1beta2": "v1.13.3"}[version])
	for _, w := range writes {
		t.Run(kind+" "+w.name, func(t *testing.T) {
			request.Old = document(t, apiVersion, kind, ", uid: u", fmt.Sprintf(cmp.Or(shape, "%s"), w.stored))
			request.New = document(t, apiVersion, kind, "", fmt.Sprintf(cmp.Or(shape, "%s"), w.manifest))
			var got []string
			for _, refusal := range admission.Review(request) {
				if got = append(got, refusal.Field); refusal.Why == "" || refusal.Instead == "" {
					t.Errorf("%+v lacks its reason or its way out", refusal)
				}
			}
			if !slices.EqualFunc(got, strings.Fields(w.refused), func(field, end string) bool { return strings.HasSuffix(field, "."+end) }) {
				t.Errorf("refused %q, want %q", got, w.refused)
			}
		})
	}
}

func TestMachineTemplatesAreImmutableAfterDefaulting(t *testing.T) {
	const defaults = "identity: None, sshPublicKey: a2V5, osDisk: {osType: Linux, cachingType: None}, networkInterfaces: [{privateIPConfigs: 1}]"
	check(t, admission.Request{}, state.KindAzureMachineTemplate, "v1beta1", "template: {spec: {%s}}", []write{
		{"size", "vmSize: a", "vmSize: b", "vmSize"},
		{"defaults left out", "vmSize: a, " + defaults, "vmSize: a", ""},
		{"empty key", defaults, `sshPublicKey: ""`, "sshPublicKey"},
		{"another key", defaults, "sshPublicKey: b3RoZXI=", "sshPublicKey"},
		{"Spot added", "vmSize: a", "vmSize: a, spotVMOptions: {}", "spotVMOptions"},
		{"field removed", "vmSize: a, failureDomain: '1'", "vmSize: a", "failureDomain"},
		{"old way to name a subnet", "networkInterfaces: [{subnetName: s, privateIPConfigs: 1}]", "subnetName: s", ""},
		{"both ways", "networkInterfaces: [{subnetName: s}], subnetName: s", "networkInterfaces: [{subnetName: s}], subnetName: s", "networkInterfaces"},
		{"disks defaulted", "dataDisks: [{nameSuffix: a, lun: 1, cachingType: ReadWrite}, {nameSuffix: b, lun: 0, cachingType: ReadWrite}]",
			"dataDisks: [{nameSuffix: a}, {nameSuffix: b, lun: 0}]", ""},
		{"disk grown", "dataDisks: [{nameSuffix: a, diskSizeGB: 1}]", "dataDisks: [{nameSuffix: a, diskSizeGB: 2}]", "dataDisks[0]"},
	})
}

func TestClusters(t *testing.T) {
	const filled = "location: westus2, resourceGroup: x, azureEnvironment: AzurePublicCloud, controlPlaneEndpoint: {host: h, port: 6443}"
	const subnet = "networkSpec: {subnets: [%s{name: node, securityGroup: {name: %s}}]}"
	check(t, admission.Request{}, state.KindAzureCluster, "v1beta1", "", []write{
		{"filled in", filled, "location: westus2", ""},
		{"tags", filled, "location: westus2, additionalTags: {a: b}", ""},
		{"moved", filled, "location: eastus, resourceGroup: other", "location resourceGroup"},
		{"endpoint set once", "controlPlaneEndpoint: {host: '', port: 0}", "controlPlaneEndpoint: {host: h, port: 6443}", ""},
		{"zone name added", filled, "networkSpec: {privateDNSZoneName: z}", "privateDNSZoneName"},
		{"security group", fmt.Sprintf(subnet, "", "a"), fmt.Sprintf(subnet, "", "b"), "subnets[0].securityGroup.name"},
		{"subnet put first", fmt.Sprintf(subnet, "", "a"), fmt.Sprintf(subnet, "{name: new, securityGroup: {name: b}}, ", "a"), ""},
	})
	check(t, admission.Request{}, state.KindManagedControlPlane, "v1beta1", "", []write{
		{"defaults left out", "version: v1.32.1, networkPlugin: azure, loadBalancerSKU: Standard, dnsPrefix: x", "version: v1.33.1", ""},
		{"downgrade", "version: v1.32.1", "version: v1.31.1", "version"},
		{"network", "networkPlugin: azure", "networkPlugin: kubenet, networkPolicy: calico", "networkPolicy networkPlugin"},
	})
}

func TestPools(t *testing.T) {
	check(t, admission.Request{LastSystemPool: true}, state.KindManagedMachinePool, "v1beta1", "", []write{
		{"defaults left out", "sku: a, name: x, osType: Linux, osDiskType: Managed", "sku: a", ""},
		{"size", "sku: a", "sku: b", "sku"},
		{"zones reordered", "availabilityZones: ['1', '2']", "availabilityZones: ['2', '1']", ""},
		{"zone added", "availabilityZones: ['1']", "availabilityZones: ['1', '2']", "availabilityZones"},
		{"maxPods added", "sku: a", "sku: a, maxPods: 50", "maxPods"},
		{"FIPS set once", "sku: a", "sku: a, enableFIPS: true", ""},
		{"labels", "sku: a", "sku: a, nodeLabels: {a: b}", ""},
		{"last System pool", "mode: System", "mode: User", "mode"},
	})
	extension := func(refused string) []write {
		return []write{{"extension", "template: {disableVMBootstrapExtension: true}", "template: {disableVMBootstrapExtension: false}", refused}}
	}
	check(t, admission.Request{CAPZ: "v1.24.0"}, state.KindAzureMachinePool, "v1beta1", "", extension(""))
	check(t, admission.Request{CAPZ: "v1.25.0", PoolVersion: "v1.25.9"}, state.KindAzureMachinePool, "v1beta1", "", append(extension("disableVMBootstrapExtension"), []write{
		{"size", "template: {vmSize: a}", "template: {vmSize: b}", ""},
		{"no room", "", "strategy: {rollingUpdate: {maxSurge: 0}}", "rollingUpdate"},
		{"no surge", "", "strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}", ""},
		{"notice", "", "template: {terminateNotificationTimeout: 15}", ""},
		{"long notice", "", "template: {terminateNotificationTimeout: 16}", "terminateNotificationTimeout"},
		{"identities", "", "userAssignedIdentities: [{providerID: a}]", "identity"},
		{"Flexible", "", "orchestrationMode: Flexible", "orchestrationMode"},
	}...))
}

func TestControlPlanes(t *testing.T) {
	const local, external = "clusterConfiguration: {etcd: {local: {dataDir: d}}}", "clusterConfiguration: {etcd: {external: {caFile: c}}}"
	const timeouts = "initConfiguration: {timeouts: {controlPlaneComponentHealthCheckSeconds: 9}}"
	check(t, admission.Request{}, state.KindKubeadmControlPlane, "v1beta2", "kubeadmConfigSpec: {%s}", []write{
		{"etcd moved out", local, external, "etcd.external"},
		{"section removed", "format: ignition, joinConfiguration: {skipPhases: [a]}", "format: ignition", "joinConfiguration"},
		{"arguments as a map", "", "clusterConfiguration: {apiServer: {extraArgs: {a: b, c: d}}}", "extraArgs"},
		{"argument twice", "", "clusterConfiguration: {apiServer: {extraArgs: [{name: a, value: b}, {name: a, value: ''}]}}", "extraArgs[1].name"},
		{"empty object", "", "ntp: {}", "ntp"},
		{"empty object that is stored", "ntp: {}", "ntp: {}, verbosity: 1", ""},
		{"a file that holds {}", "", "files: [{path: a, content: '{}'}]", ""},
		{"two passwords", "", "users: [{name: a, passwd: b, passwdFrom: {secret: {name: c, key: d}}}]", "users[0]"},
		{"one timeout", "", timeouts, "controlPlaneComponentHealthCheckSeconds"},
	})
	check(t, admission.Request{}, state.KindKubeadmControlPlane, "v1beta1", "", []write{
		{"no replicas", "replicas: 1", "replicas: 0", "replicas"},
		{"even with external etcd", "kubeadmConfigSpec: {" + external + "}", "replicas: 2, kubeadmConfigSpec: {" + external + "}", ""},
		{"template elsewhere", "", "machineTemplate: {infrastructureRef: {name: t, namespace: other}}", "infrastructureRef.namespace"},
		{"few days", "", "rolloutBefore: {certificatesExpiryDays: 6}", "certificatesExpiryDays"},
	})
}

func TestTopologies(t *testing.T) {
	class := func(spec string) *state.ClusterClass {
		return document(t, "cluster.x-k8s.io/v1beta2", state.KindClusterClass, "", spec).(*state.ClusterClass)
	}
	const workers = "version: v1.32.1, workers: {machineDeployments: [%s]}"
	check(t, admission.Request{Class: class("workers: {machineDeployments: [{class: worker}]}")}, state.KindCluster, "v1beta2", "topology: {%s}", []write{
		{"next minor", "version: v1.32.1", "version: v1.33.1", ""},
		{"two minors", "version: v1.32.1", "version: v1.34.1", "version"},
		{"put on a Cluster", "", "version: v1.32.1", "topology"},
		{"taken off", "version: v1.32.1", "", "topology"},
		{"new entry", "version: v1.32.1", fmt.Sprintf(workers, "{name: a, class: worker}"), ""},
		{"unknown class", "version: v1.32.1", fmt.Sprintf(workers, "{name: a, class: gpu}"), "class"},
		{"entry twice", "version: v1.32.1", fmt.Sprintf(workers, "{name: a, class: worker}, {name: a, class: worker}"), "machineDeployments[a]"},
	})
	check(t, admission.Request{Class: class("kubernetesVersions: [v1.32.1, v1.33.1, v1.34.1]")}, state.KindCluster, "v1beta2", "topology: {%s}", []write{
		{"two minors, chained", "version: v1.32.1", "version: v1.34.1", ""},
	})
}
