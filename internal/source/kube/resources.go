package kube

import (
	"path"
	"slices"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

// Resource is a kind that a Reader may ask the management cluster for.
type Resource struct {
	Group, Plural, Kind string
	// Versions are those that can be decoded, the preferred one first. It is
	// empty where only metadata is kept, which any version gives.
	Versions []string
}

const (
	groupClusterAPI   = "cluster.x-k8s.io"
	groupControlPlane = "controlplane.cluster.x-k8s.io"
	groupCAPZ         = "infrastructure.cluster.x-k8s.io"
	groupOperator     = "operator.cluster.x-k8s.io"
	groupASO          = "containerservice.azure.com"
)

var (
	clusterAPIVersions = []string{"v1beta2", "v1beta1"}
	capzVersions       = []string{"v1beta1"}
	asoManagedVersions = []string{"v1beta1", "v1alpha1"}
	operatorVersions   = []string{"v1alpha2", "v1alpha1"}

	fleetResources = []Resource{
		{groupClusterAPI, "clusters", state.KindCluster, clusterAPIVersions},
		{groupClusterAPI, "machinepools", state.KindMachinePool, clusterAPIVersions},
		{groupClusterAPI, "machines", state.KindMachine, clusterAPIVersions},
		{groupClusterAPI, "machinedeployments", state.KindMachineDeployment, clusterAPIVersions},
		{groupControlPlane, "kubeadmcontrolplanes", state.KindKubeadmControlPlane, clusterAPIVersions},
		{groupCAPZ, "azureclusters", state.KindAzureCluster, capzVersions},
		{groupCAPZ, "azuremanagedcontrolplanes", state.KindManagedControlPlane, capzVersions},
		{groupCAPZ, "azuremachinepools", state.KindAzureMachinePool, capzVersions},
		{groupCAPZ, "azuremachinepoolmachines", state.KindAzureMachinePoolMachine, capzVersions},
		{groupCAPZ, "azuremachines", state.KindAzureMachine, capzVersions},
		{groupCAPZ, "azuremachinetemplates", state.KindAzureMachineTemplate, capzVersions},
	}
	providerResources = []Resource{
		{"clusterctl.cluster.x-k8s.io", "providers", state.KindProvider, []string{"v1alpha3"}},
		{groupOperator, "infrastructureproviders", state.KindInfrastructureProvider, operatorVersions},
		{groupOperator, "coreproviders", state.KindCoreProvider, operatorVersions},
	}
	asoManagedResources = []Resource{
		{groupCAPZ, "azureasomanagedclusters", state.KindASOManagedCluster, asoManagedVersions},
		{groupCAPZ, "azureasomanagedcontrolplanes", state.KindASOManagedControlPlane, asoManagedVersions},
		{groupCAPZ, "azureasomanagedmachinepools", state.KindASOManagedMachinePool, asoManagedVersions},
	}
	asoResources = []Resource{
		{groupASO, "fleetsmembers", state.KindFleetsMember, nil},
		{groupASO, "managedclusters", state.KindManagedCluster, nil},
		{groupASO, "managedclustersagentpools", state.KindManagedAgentPool, nil},
	}
	identities  = Resource{groupCAPZ, "azureclusteridentities", state.KindIdentity, capzVersions}
	deployments = Resource{"apps", "deployments", state.KindDeployment, []string{"v1"}}
	crds        = Resource{"apiextensions.k8s.io", "customresourcedefinitions", state.KindCRD, []string{"v1"}}
	secrets     = Resource{"", "secrets", "Secret", []string{"v1"}}
	nodes       = Resource{"", "nodes", state.KindNode, []string{"v1"}}
)

// Listed returns every resource that Read may list.
func Listed() []Resource {
	return slices.Concat(fleetResources, providerResources, asoManagedResources, asoResources, []Resource{identities, deployments})
}

func (r Resource) qualifiedName() string {
	if r.Group == "" {
		return r.Plural
	}
	return r.Plural + "." + r.Group
}

func (r Resource) apiVersion(version string) string { return path.Join(r.Group, version) }

// path is the URL path of the collection; an empty namespace means all.
func (r Resource) path(version, namespace string) string {
	root := "/apis"
	if r.Group == "" {
		root = "/api"
	}
	if namespace != "" {
		namespace = "namespaces/" + namespace
	}
	return path.Join(root, r.Group, version, namespace, r.Plural)
}
