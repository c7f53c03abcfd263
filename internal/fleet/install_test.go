package fleet_test

import (
	"testing"

	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/test/support/testfleet"
)

func TestInstallers(t *testing.T) {
	deployment := func(meta, image string) string {
		return "\n---\n{apiVersion: apps/v1, kind: Deployment, metadata: {" + meta + "}, spec: {template: {spec: {containers: [{name: manager, image: '" + image + "'}]}}}}"
	}
	inventory := func(name, provider, kind, version string) string {
		return "\n---\n{apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3, kind: Provider, metadata: {name: " + name + "}, providerName: " + provider + ", type: " + kind + ", version: " + version + "}"
	}
	const digest = "quay.io/release@sha256:0123456789abcdef0123"
	const hosted = "\n---\n{apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureCluster, metadata: {name: a, namespace: clusters-a}}"
	type seen struct {
		installer     fleet.Installer
		version, core string
	}
	for name, c := range map[string]struct {
		objects string
		want    seen
	}{
		"kubeadm is not CAPZ": {
			inventory("bootstrap-kubeadm", "kubeadm", "BootstrapProvider", "v1.9.4") + inventory("infrastructure-azure", "azure", "InfrastructureProvider", "v1.18.0"),
			seen{fleet.Clusterctl, "v1.18.0", ""},
		},
		"Turtles": {
			"\n---\n{apiVersion: turtles-capi.cattle.io/v1alpha1, kind: CAPIProvider, metadata: {name: capz, uid: u}, spec: {name: azure, type: infrastructure}, status: {installedVersion: v1.21.1}}",
			seen{fleet.Turtles, "v1.21.1", ""},
		},
		"Helm, with a vendor's tags": {
			deployment("name: capz-controller-manager, labels: {app.kubernetes.io/managed-by: Helm}", "x/capz:v1.23.0-gs-5e1f") + deployment("name: capi-controller-manager", "x/capi:1.12.8-gs-5e1f"),
			seen{fleet.Helm, "v1.23.0-gs-5e1f", "v1.12.8"},
		},
		"a product's version beside the inventory": {
			deployment("name: capz-controller-manager", "x/capz:2.17.0-1") + inventory("infrastructure-azure", "azure", "InfrastructureProvider", "v1.22.0"),
			seen{fleet.Clusterctl, "v1.22.0", ""},
		},
		"OpenShift":                    {deployment("name: capz-controller-manager, namespace: openshift-cluster-api", digest), seen{version: "sha256:0123456789ab"}},
		"HyperShift":                   {hosted + deployment("name: capi-provider, namespace: clusters-a", digest), seen{version: "sha256:0123456789ab"}},
		"HyperShift, on another cloud": {hosted + deployment("name: capi-provider, namespace: clusters-b", digest), seen{}},
	} {
		install := join(t, testfleet.Manifests(t, poolManifests+c.objects)).Install
		if got := (seen{install.Installer, install.Version, install.Core}); got != c.want || install.Conflict != "" {
			t.Errorf("%s: got %+v (%s), want %+v", name, got, install.Conflict, c.want)
		}
	}
}
