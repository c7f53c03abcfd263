package kube

import (
	"context"
	"slices"

	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/state/decode"
)

// blockingVersions are the stored versions that stop ASO from starting after an
// upgrade, if the CRD has objects.
var blockingVersions = []string{"v1api20230315previewstorage", "v1api20231001storage"}

// aksKinds are ASO's kinds for AKS.
var aksKinds = kindsWhere(func(kind state.Kind) bool { return kind.Group == state.GroupASO })

// foundationKinds are the ASO kinds that CAPZ waits for before a cluster is ready.
var foundationKinds = []state.Kind{
	asoKind("resources.azure.com", "ResourceGroup"),
	asoKind("network.azure.com", "VirtualNetwork"),
	asoKind("network.azure.com", "VirtualNetworksSubnet"),
	asoKind("network.azure.com", "NatGateway"),
	asoKind("network.azure.com", "BastionHost"),
	asoKind("network.azure.com", "PrivateEndpoint"),
}

func asoKind(group, name string) state.Kind {
	kind, _ := state.KindOf(group+"/v1", name)
	return kind
}

// asoJobs reads the ASO kinds that the objects read so far give a reason to read.
func (r *Reader) asoJobs(ctx context.Context, served discovery, k *state.Kubernetes) []job {
	hasAKS := len(k.ASOManaged) > 0 ||
		slices.ContainsFunc(k.AzureClusters, func(c *state.AzureCluster) bool { return c.Kind == state.KindManagedControlPlane })
	var jobs []job
	for _, kind := range aksKinds {
		switch {
		case slices.ContainsFunc(k.CRDs, func(crd *state.CRD) bool { return crd.Metadata.Name == kind.Resource() && mayBlockUpgrade(crd) }):
			// An object in any namespace blocks the upgrade.
			jobs = append(jobs, func() result { return r.readKind(ctx, served, kind, "") })
		case hasAKS && kind.Use == state.ForFleet:
			jobs = append(jobs, func() result { return r.readKind(ctx, served, kind, r.options.Namespace) })
		}
	}
	if slices.ContainsFunc(k.AzureClusters, clusterWaits) || slices.ContainsFunc(k.ASOManaged, managedWaits) {
		for _, kind := range foundationKinds {
			jobs = append(jobs, func() result { return r.readKind(ctx, served, kind, r.options.Namespace) })
		}
	}
	return jobs
}

func clusterWaits(c *state.AzureCluster) bool {
	isFalse := func(condition state.Condition) bool { return condition.Status == "False" }
	return !c.Status.Ready || c.Deleting() || slices.ContainsFunc(c.Status.Conditions, isFalse)
}

func managedWaits(m *state.ASOManaged) bool {
	for _, resource := range m.Status.Resources {
		if !resource.Ready {
			return true
		}
	}
	return !m.Status.Ready
}

func mayBlockUpgrade(crd *state.CRD) bool {
	stored := crd.Status.StoredVersions
	return len(stored) > 1 || slices.ContainsFunc(stored, func(v string) bool { return slices.Contains(blockingVersions, v) })
}

// readASOCRDs gets the CRDs by name, since a list of all CRDs runs to many megabytes.
func (r *Reader) readASOCRDs(ctx context.Context, served discovery) result {
	if served.lacksGroup(state.GroupASO) {
		return kindResult(crds, state.Absent)
	}
	byName := listing{Kind: crds, version: "v1"}
	var found state.State
	builder := decode.NewBuilder(&found)
	for _, kind := range aksKinds {
		definition, failed := r.management.object(ctx, byName, kind.Resource())
		if failed == nil {
			failed = byName.add(builder, definition)
		}
		if failed != nil && !failed.notFound {
			return listResult(crds, state.Kubernetes{}, failed)
		}
	}
	if len(found.Kubernetes.CRDs) == 0 {
		return kindResult(crds, state.Absent)
	}
	return listResult(crds, found.Kubernetes, nil)
}
