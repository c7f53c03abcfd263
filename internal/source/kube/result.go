package kube

import "github.com/capz-doctor/capz-doctor/internal/state"

// result is one read with its objects. Reads run concurrently, so each collects
// its own, and they join the State in a fixed order.
type result struct {
	read    state.Read
	objects state.Kubernetes
}

func kindResult(res Resource, outcome state.Outcome) result {
	return result{read: state.Read{Subject: state.ReadKind, Key: res.Kind, Outcome: outcome}}
}

// listResult is OK with the objects, or Failed if there is a failure.
func listResult(res Resource, objects state.Kubernetes, failed *failure) result {
	r := kindResult(res, state.OK)
	r.objects = objects
	if failed != nil {
		r.read.Outcome, r.read.Why, r.read.Shared = state.Failed, failed.why, failed.shared
	}
	return r
}

func (r result) addTo(st *state.State) {
	st.Reads = append(st.Reads, r.read)
	merge(&st.Kubernetes, r.objects)
}

func merge(into *state.Kubernetes, from state.Kubernetes) {
	into.Clusters = append(into.Clusters, from.Clusters...)
	into.MachinePools = append(into.MachinePools, from.MachinePools...)
	into.Machines = append(into.Machines, from.Machines...)
	into.MachineDeployments = append(into.MachineDeployments, from.MachineDeployments...)
	into.ControlPlanes = append(into.ControlPlanes, from.ControlPlanes...)
	into.AzureClusters = append(into.AzureClusters, from.AzureClusters...)
	into.Identities = append(into.Identities, from.Identities...)
	into.AzureMachinePools = append(into.AzureMachinePools, from.AzureMachinePools...)
	into.AzureMachinePoolMachines = append(into.AzureMachinePoolMachines, from.AzureMachinePoolMachines...)
	into.AzureMachines = append(into.AzureMachines, from.AzureMachines...)
	into.AzureMachineTemplates = append(into.AzureMachineTemplates, from.AzureMachineTemplates...)
	into.ASOManaged = append(into.ASOManaged, from.ASOManaged...)
	into.Providers = append(into.Providers, from.Providers...)
	into.Deployments = append(into.Deployments, from.Deployments...)
	into.CRDs = append(into.CRDs, from.CRDs...)
	into.ASOResources = append(into.ASOResources, from.ASOResources...)
	into.Nodes = append(into.Nodes, from.Nodes...)
}
