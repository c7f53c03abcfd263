package admission

import (
	"maps"
	"slices"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

// immutable lists the fields of one kind's spec that an update may not change.
type immutable struct {
	// always holds the fields that may not be set, changed or removed.
	always string
	// onceSet holds those that may be set where they were not.
	onceSet string
	// filledIn holds those that a webhook or a controller completes, so that a manifest may leave them out.
	filledIn string
	// defaults holds the values that mean the same as none.
	defaults map[string]string
	instead  string
}

const (
	newCluster = "Keep today's value. Another one needs a new cluster."
	newPool    = "Add a pool with the new value, move the workloads, and then delete this one."
)

// immutables is from each kind's ValidateUpdate, at CAPZ v1.26.0 and Cluster API v1.13.3.
var immutables = map[string]immutable{
	state.KindMachineDeployment:  {onceSet: "clusterName", instead: "Make a new MachineDeployment in the other cluster."},
	state.KindMachinePool:        {onceSet: "clusterName", instead: "Make a new MachinePool in the other cluster."},
	state.KindMachineHealthCheck: {onceSet: "clusterName", instead: "Make a new MachineHealthCheck in the other cluster."},
	state.KindIdentity:           {onceSet: "type", instead: "Make a new AzureClusterIdentity, and point identityRef to it."},
	state.KindAzureMachinePool:   {filledIn: "systemAssignedIdentityRole.name", instead: newPool},
	state.KindAzureCluster: {
		always: "networkSpec.privateDNSZoneName networkSpec.privateDNSZoneResourceGroup " +
			"networkSpec.apiServerLB.availabilityZones networkSpec.nodeOutboundLB.availabilityZones",
		filledIn: "location subscriptionID resourceGroup azureEnvironment controlPlaneEndpoint networkSpec.privateDNSZone " +
			"networkSpec.controlPlaneOutboundLB bastionSpec.azureBastion networkSpec.apiServerLB.name networkSpec.apiServerLB.type networkSpec.apiServerLB.sku",
		defaults: map[string]string{"azureEnvironment": state.PublicCloud, "networkSpec.apiServerLB.type": "Public"},
		instead:  newCluster,
	},
	state.KindManagedControlPlane: {
		always: "dnsServiceIP networkPolicy networkDataplane httpProxyConfig outboundType apiServerAccessProfile.enablePrivateCluster " +
			"apiServerAccessProfile.privateDNSZone apiServerAccessProfile.enablePrivateClusterPublicFQDN",
		onceSet: "disableLocalAccounts",
		filledIn: "location subscriptionID resourceGroupName nodeResourceGroupName sshPublicKey dnsPrefix networkPlugin loadBalancerSKU azureEnvironment " +
			"virtualNetwork.name virtualNetwork.cidrBlock virtualNetwork.resourceGroup virtualNetwork.subnet.name virtualNetwork.subnet.cidrBlock",
		defaults: map[string]string{"networkPlugin": "azure", "loadBalancerSKU": "Standard", "azureEnvironment": state.PublicCloud},
		instead:  newCluster,
	},
	state.KindManagedMachinePool: {
		always: "sku osType osDiskSizeGB osDiskType availabilityZones maxPods scaleSetPriority enableUltraSSD enableNodePublicIP " +
			"nodePublicIPPrefixID kubeletConfig kubeletDiskType linuxOSConfig",
		onceSet:  "enableFIPS enableEncryptionAtHost",
		filledIn: "name subnetName",
		defaults: map[string]string{"osType": "Linux", "osDiskType": "Managed"},
		instead:  newPool,
	},
}

// setOnlyAtCreation holds the filledIn fields that stay empty in a stored object, and then cannot be added.
var setOnlyAtCreation = []string{"networkSpec.controlPlaneOutboundLB", "networkSpec.privateDNSZone"}

const immutableWhy = "cannot be changed"

func (r *review) checkImmutable() {
	rule, listed := immutables[r.next.Kind]
	if !listed || !r.hasOld() {
		return
	}
	old, next := rule.values(r.old), rule.values(r.next)
	check := func(fields string, changed func(field string, was, is state.Digests) bool) {
		for field := range strings.FieldsSeq(fields) {
			if changed(field, old.Only(field), next.Only(field)) {
				r.refuse("spec."+field, immutableWhy, rule.instead)
			}
		}
	}
	check(rule.always, differ)
	check(rule.onceSet, func(field string, was, is state.Digests) bool { return len(was) > 0 && differ(field, was, is) })
	check(rule.filledIn, func(field string, was, is state.Digests) bool {
		added := len(was) == 0 && len(is) > 0 && slices.Contains(setOnlyAtCreation, field)
		return added || len(overwritten(was, is)) > 0
	})
}

// values returns a spec with the defaults, and without what is empty.
func (rule immutable) values(o *state.Object) state.Digests {
	d := withoutEmpty(o.Digests.Under("spec"))
	for field, value := range rule.defaults {
		if _, set := d[field]; !set {
			d[field] = state.DigestOf(value)
		}
	}
	return d
}

func differ(field string, was, is state.Digests) bool {
	if strings.HasSuffix(field, "availabilityZones") {
		return !slices.Equal(slices.Sorted(maps.Values(was)), slices.Sorted(maps.Values(is)))
	}
	return !maps.Equal(was, is)
}

// overwritten returns the paths that both sides set, to different values.
func overwritten(was, is state.Digests) []string {
	return is.Where(func(path string, digest state.Digest) bool {
		old, had := was[path]
		return had && old != digest && !old.IsZero() && !digest.IsEmpty()
	}).Paths()
}
