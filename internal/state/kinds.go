package state

import (
	"reflect"
	"strings"
)

// The API groups that are read.
const (
	GroupCore         = "cluster.x-k8s.io"
	GroupControlPlane = "controlplane.cluster.x-k8s.io"
	GroupInfra        = "infrastructure.cluster.x-k8s.io"
	GroupClusterctl   = "clusterctl.cluster.x-k8s.io"
	GroupOperator     = "operator.cluster.x-k8s.io"
	GroupASO          = "containerservice.azure.com"
)

// The kinds that are read.
const (
	KindCluster                 = "Cluster"
	KindMachinePool             = "MachinePool"
	KindMachine                 = "Machine"
	KindMachineDeployment       = "MachineDeployment"
	KindKubeadmControlPlane     = "KubeadmControlPlane"
	KindAzureCluster            = "AzureCluster"
	KindAzureManagedCluster     = "AzureManagedCluster"
	KindManagedControlPlane     = "AzureManagedControlPlane"
	KindIdentity                = "AzureClusterIdentity"
	KindAzureMachinePool        = "AzureMachinePool"
	KindAzureMachinePoolMachine = "AzureMachinePoolMachine"
	KindAzureMachine            = "AzureMachine"
	KindAzureMachineTemplate    = "AzureMachineTemplate"
	KindASOManagedCluster       = "AzureASOManagedCluster"
	KindASOManagedControlPlane  = "AzureASOManagedControlPlane"
	KindASOManagedMachinePool   = "AzureASOManagedMachinePool"
	KindProvider                = "Provider"
	KindInfrastructureProvider  = "InfrastructureProvider"
	KindCoreProvider            = "CoreProvider"
	KindDeployment              = "Deployment"
	KindCRD                     = "CustomResourceDefinition"
	KindFleetsMember            = "FleetsMember"
	KindManagedCluster          = "ManagedCluster"
	KindManagedAgentPool        = "ManagedClustersAgentPool"
	KindNode                    = "Node"
)

// Use says what a kind is read for, and so when and where a live run lists it.
type Use int

// The uses of a kind.
const (
	// ForFleet kinds are listed in every run, within the scope's namespace.
	ForFleet Use = iota
	// ForInstall kinds describe the controllers. They are listed in every run, in all namespaces.
	ForInstall
	// ForPlan kinds are listed only to plan, within the scope's namespace.
	ForPlan
	// ForWorkload kinds live in a workload cluster.
	ForWorkload
)

// Kind is one row of the table of kinds.
type Kind struct {
	Group, Name, Plural string
	// Versions are those that can be decoded, the preferred one first. Nil means any.
	Versions []string
	Use      Use
	// Proposed is true if a manifest of this kind in --with replaces the live object.
	Proposed bool

	// document is the Go type that the kind decodes to. Kubernetes has one list of each.
	document reflect.Type
}

var (
	clusterAPIVersions = []string{"v1beta2", "v1beta1"}
	capzVersions       = []string{"v1beta1"}
	asoManagedVersions = []string{"v1beta1", "v1alpha1"}
	operatorVersions   = []string{"v1alpha2", "v1alpha1"}
	stableVersion      = []string{"v1"}
)

// Kinds is every Kubernetes kind that a State holds. It drives decoding, live
// reads, --with and the test of the ClusterRole.
var Kinds = []Kind{
	kind[Cluster](GroupCore, KindCluster, clusterAPIVersions, ForFleet).proposed(),
	kind[MachinePool](GroupCore, KindMachinePool, clusterAPIVersions, ForFleet).proposed(),
	kind[Machine](GroupCore, KindMachine, clusterAPIVersions, ForFleet),
	kind[MachineDeployment](GroupCore, KindMachineDeployment, clusterAPIVersions, ForFleet).proposed(),
	kind[ControlPlane](GroupControlPlane, KindKubeadmControlPlane, clusterAPIVersions, ForFleet).proposed(),

	kind[AzureCluster](GroupInfra, KindAzureCluster, capzVersions, ForFleet).proposed(),
	kind[AzureCluster](GroupInfra, KindManagedControlPlane, capzVersions, ForFleet).proposed(),
	kind[Identity](GroupInfra, KindIdentity, capzVersions, ForFleet).proposed(),
	kind[AzureMachinePool](GroupInfra, KindAzureMachinePool, capzVersions, ForFleet).proposed(),
	kind[AzureMachinePoolMachine](GroupInfra, KindAzureMachinePoolMachine, capzVersions, ForFleet),
	kind[AzureMachine](GroupInfra, KindAzureMachine, capzVersions, ForFleet),
	kind[AzureMachineTemplate](GroupInfra, KindAzureMachineTemplate, capzVersions, ForFleet).proposed(),
	kind[ASOManaged](GroupInfra, KindASOManagedCluster, asoManagedVersions, ForPlan).proposed(),
	kind[ASOManaged](GroupInfra, KindASOManagedControlPlane, asoManagedVersions, ForPlan).proposed(),
	kind[ASOManaged](GroupInfra, KindASOManagedMachinePool, asoManagedVersions, ForPlan).proposed(),

	kind[Object](GroupASO, KindFleetsMember, nil, ForPlan),
	kind[Object](GroupASO, KindManagedCluster, nil, ForPlan),
	kind[Object](GroupASO, KindManagedAgentPool, nil, ForPlan),
	kind[CRD]("apiextensions.k8s.io", KindCRD, stableVersion, ForPlan),

	kind[Provider](GroupClusterctl, KindProvider, []string{"v1alpha3"}, ForInstall),
	kind[Provider](GroupOperator, KindInfrastructureProvider, operatorVersions, ForInstall),
	kind[Provider](GroupOperator, KindCoreProvider, operatorVersions, ForInstall),
	kind[Deployment]("apps", KindDeployment, stableVersion, ForInstall),

	kind[Node]("", KindNode, stableVersion, ForWorkload),
}

func kind[T any](group, name string, versions []string, use Use) Kind {
	plural := strings.ToLower(name) + "s"
	if stem, ok := strings.CutSuffix(plural, "ys"); ok {
		plural = stem + "ies"
	}
	return Kind{Group: group, Name: name, Plural: plural, Versions: versions, Use: use, document: reflect.TypeFor[T]()}
}

func (k Kind) proposed() Kind {
	k.Proposed = true
	return k
}

// New returns an empty document of the kind.
func (k Kind) New() Document { return reflect.New(k.document).Interface().(Document) }

// Resource is the name that kubectl and RBAC know, such as "machines.cluster.x-k8s.io".
func (k Kind) Resource() string { return strings.TrimSuffix(k.Plural+"."+k.Group, ".") }

var kindsByName = func() map[string]Kind {
	byName := map[string]Kind{}
	for _, k := range Kinds {
		byName[k.Name] = k
	}
	return byName
}()

// KindNamed returns the row of one of the Kind constants, or the zero Kind.
func KindNamed(name string) Kind { return kindsByName[name] }

// KindOf returns the row for a document's apiVersion and kind, if there is one.
func KindOf(apiVersion, name string) (Kind, bool) {
	k, ok := kindsByName[name]
	return k, ok && k.Group == GroupOf(apiVersion)
}

// GroupOf returns the API group of an apiVersion. That of "v1" is empty.
func GroupOf(apiVersion string) string {
	if apiVersion == "v1" {
		return ""
	}
	group, _, _ := strings.Cut(apiVersion, "/")
	return group
}
