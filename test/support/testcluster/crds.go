package testcluster

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// Kind describes a namespaced custom resource.
type Kind struct {
	Group, Version, Name, Plural string
}

// Install adds permissive CRDs for kinds that Start leaves out, such as the
// Cluster API Operator's. Installing a kind again in another version makes that
// the storage version, and leaves both in the CRD's storedVersions.
func (c *Cluster) Install(kinds ...Kind) error {
	for _, kind := range kinds {
		wanted := kind.permissiveCRD()
		var present apiextensionsv1.CustomResourceDefinition
		if err := c.admin.Get(context.Background(), client.ObjectKeyFromObject(wanted), &present); client.IgnoreNotFound(err) != nil {
			return err
		}
		for _, version := range present.Spec.Versions {
			if version.Name != kind.Version {
				version.Storage = false
				wanted.Spec.Versions = append(wanted.Spec.Versions, version)
			}
		}
		options := envtest.CRDInstallOptions{CRDs: []*apiextensionsv1.CustomResourceDefinition{wanted}, MaxTime: longestWait}
		if _, err := envtest.InstallCRDs(c.environment.Config, options); err != nil {
			return err
		}
	}
	return nil
}

func managementCRDs(clusterAPIVersion string) ([]*apiextensionsv1.CustomResourceDefinition, error) {
	if clusterAPIVersion != V1beta1 && clusterAPIVersion != V1beta2 {
		return nil, fmt.Errorf("unknown Cluster API version %q", clusterAPIVersion)
	}
	if folder := os.Getenv("CAPZ_DOCTOR_CRDS"); folder != "" {
		return upstreamCRDs(folder, clusterAPIVersion)
	}
	const core, capz = "cluster.x-k8s.io", "infrastructure.cluster.x-k8s.io"
	var definitions []*apiextensionsv1.CustomResourceDefinition
	for _, kind := range []Kind{
		{core, clusterAPIVersion, "Cluster", "clusters"},
		{core, clusterAPIVersion, "MachineDeployment", "machinedeployments"},
		{core, clusterAPIVersion, "MachinePool", "machinepools"},
		{core, clusterAPIVersion, "Machine", "machines"},
		{core, clusterAPIVersion, "MachineSet", "machinesets"},
		{core, clusterAPIVersion, "MachineHealthCheck", "machinehealthchecks"},
		{core, clusterAPIVersion, "ClusterClass", "clusterclasses"},
		{"bootstrap." + core, clusterAPIVersion, "KubeadmConfig", "kubeadmconfigs"},
		{"bootstrap." + core, clusterAPIVersion, "KubeadmConfigTemplate", "kubeadmconfigtemplates"},
		{"controlplane." + core, clusterAPIVersion, "KubeadmControlPlane", "kubeadmcontrolplanes"},
		{capz, "v1beta1", "AzureClusterIdentity", "azureclusteridentities"},
		{capz, "v1beta1", "AzureCluster", "azureclusters"},
		{capz, "v1beta1", "AzureMachinePoolMachine", "azuremachinepoolmachines"},
		{capz, "v1beta1", "AzureMachinePool", "azuremachinepools"},
		{capz, "v1beta1", "AzureMachine", "azuremachines"},
		{capz, "v1beta1", "AzureMachineTemplate", "azuremachinetemplates"},
		{capz, "v1beta1", "AzureManagedCluster", "azuremanagedclusters"},
		{capz, "v1beta1", "AzureManagedControlPlane", "azuremanagedcontrolplanes"},
		{capz, "v1beta1", "AzureManagedMachinePool", "azuremanagedmachinepools"},
		{"clusterctl." + core, "v1alpha3", "Provider", "providers"},
	} {
		definitions = append(definitions, kind.permissiveCRD())
	}
	return definitions, nil
}

// upstreamCRDs reads the subfolders capz, clusterctl and capi-VERSION. It keeps
// only storage versions, because no conversion webhook runs.
func upstreamCRDs(folder, clusterAPIVersion string) ([]*apiextensionsv1.CustomResourceDefinition, error) {
	options := envtest.CRDInstallOptions{ErrorIfPathMissing: true}
	for _, subfolder := range []string{"capz", "clusterctl", "capi-" + clusterAPIVersion} {
		options.Paths = append(options.Paths, filepath.Join(folder, subfolder))
	}
	if err := envtest.ReadCRDFiles(&options); err != nil {
		return nil, fmt.Errorf("reading CAPZ_DOCTOR_CRDS, which should be an absolute path: %w", err)
	}
	for _, crd := range options.CRDs {
		crd.Spec.Conversion = nil
		crd.Spec.Versions = slices.DeleteFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return !v.Storage })
	}
	return options.CRDs, nil
}

func (k Kind) permissiveCRD() *apiextensionsv1.CustomResourceDefinition {
	return &apiextensionsv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: k.Plural + "." + k.Group},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: k.Group,
			Scope: apiextensionsv1.NamespaceScoped,
			Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: k.Name, Plural: k.Plural, Singular: strings.ToLower(k.Name), Categories: []string{"cluster-api"}},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: k.Version, Served: true, Storage: true,
				Schema: &apiextensionsv1.CustomResourceValidation{
					OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)},
				},
				Subresources: &apiextensionsv1.CustomResourceSubresources{Status: &apiextensionsv1.CustomResourceSubresourceStatus{}},
			}},
		},
	}
}
