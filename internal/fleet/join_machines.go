package fleet

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/rules/capz"
	"github.com/capz-doctor/capz-doctor/internal/state"
)

// joinMachines makes an instance of each standalone VM, from its Machine, its AzureMachine or both.
func (j *joiner) joinMachines() {
	machines := map[name]*state.Machine{}
	for _, machine := range j.machines {
		if ref := machine.Spec.InfrastructureRef; ref.Kind == state.KindAzureMachine {
			machines[name{j.Namespace(&machine.Object), ref.Name}] = machine
		}
	}
	if len(j.k.AzureMachines)+len(machines) == 0 {
		return
	}
	vms := make(map[string]*state.VM, len(j.State.Azure.VMs))
	for _, vm := range j.State.Azure.VMs {
		vms[state.Key(vm.ID)] = vm
	}
	configs := index(j, j.k.KubeadmConfigs)
	configOf := func(machine *state.Machine) *state.KubeadmConfig {
		return configs[name{j.Namespace(&machine.Object), machine.Spec.Bootstrap.ConfigRef.Name}]
	}
	for _, object := range sortedObjects(j.k.AzureMachines) {
		key := j.nameOf(&object.Object)
		i := &Instance{ID: key.name, AzureMachine: object, Machine: machines[key], Operations: j.operations(&object.Object, &object.Status.InfraStatus)}
		clusterName := clusterNameOf(&object.Object)
		if i.Machine != nil {
			clusterName, i.KubeadmConfig = cmp.Or(i.Machine.Spec.ClusterName, clusterName), configOf(i.Machine)
		}
		c := j.cluster(key.namespace, clusterName)
		id, provisioned := state.ParseResourceID(object.Spec.ProviderID)
		if !provisioned && c.Account.Subscription != "" {
			id = state.ResourceID{Subscription: c.Account.Subscription, ResourceGroup: c.ResourceGroup, VM: vmName(object)}
		}
		vmKey := state.Key(id.String())
		i.Cluster, i.Resource, i.VM = c, id, vms[vmKey]
		i.Gone = provisioned && j.Read(state.ReadVM, vmKey).Outcome == state.Absent
		i.Halts = j.halts(c, capz.Reconciled{Object: &object.Object, Marked: object.Status.Marked()})
		c.Machines = append(c.Machines, i)
		delete(machines, key)
	}
	for _, machine := range sortedObjects(slices.Collect(maps.Values(machines))) {
		c := j.cluster(j.Namespace(&machine.Object), cmp.Or(machine.Spec.ClusterName, clusterNameOf(&machine.Object)))
		id, _ := state.ParseResourceID(machine.Spec.ProviderID)
		c.BareMachines = append(c.BareMachines, &Instance{
			Cluster: c, ID: machine.Metadata.Name, Resource: id, Machine: machine, KubeadmConfig: configOf(machine), VM: vms[state.Key(id.String())],
		})
	}
}

// vmName is CAPZ's naming: a Windows host name has at most 15 characters.
func vmName(machine *state.AzureMachine) string {
	name := machine.Metadata.Name
	if machine.Spec.OSDisk.OSType == "Windows" && len(name) > 15 {
		return strings.TrimSuffix(name[:9], "-") + "-" + name[len(name)-5:]
	}
	return name
}
