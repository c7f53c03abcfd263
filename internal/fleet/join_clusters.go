package fleet

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/rules/capz"
	"github.com/capz-doctor/capz-doctor/internal/state"
)

func (j *joiner) joinClusters() {
	type reference struct {
		kind string
		name
	}
	wantedBy := map[reference]*Cluster{}
	for _, object := range sortedObjects(j.k.Clusters) {
		ref := object.Spec.InfrastructureRef
		// A ClusterClass manifest has no reference yet; it counts once a pool or machine names it.
		if !strings.HasPrefix(ref.Kind, "Azure") {
			continue
		}
		c := j.cluster(j.Namespace(&object.Object), object.Metadata.Name)
		if ref.Kind == state.KindAzureManagedCluster {
			ref = object.Spec.ControlPlaneRef
		}
		wantedBy[reference{ref.Kind, name{c.Namespace, ref.Name}}] = c
	}
	identities := index(j, j.k.Identities)
	for _, infra := range sortedObjects(j.k.AzureClusters) {
		key := j.nameOf(&infra.Object)
		c := wantedBy[reference{infra.Kind, key}]
		if c == nil {
			if c = j.cluster(key.namespace, cmp.Or(clusterNameOf(&infra.Object), key.name)); c.Infra != nil {
				continue
			}
		}
		spec := infra.Spec
		c.Infra, c.Location = infra, spec.Location
		c.Account = state.Account{Cloud: spec.AzureEnvironment, Subscription: spec.SubscriptionID}
		if identity := identities[name{cmp.Or(spec.IdentityRef.Namespace, key.namespace), spec.IdentityRef.Name}]; identity != nil {
			c.Account.Tenant = identity.Spec.TenantID
		}
		c.ResourceGroup = cmp.Or(spec.ResourceGroup, key.name)
		if infra.Kind == state.KindManagedControlPlane {
			c.ResourceGroup = cmp.Or(spec.NodeResourceGroupName, "MC_"+spec.ResourceGroupName+"_"+key.name+"_"+spec.Location)
		}
		c.Operations = j.operations(&infra.Object, &infra.Status)
	}
}

func (j *joiner) joinGroups() {
	templates := index(j, j.k.AzureMachineTemplates)
	add := func(object *state.Object, clusterName, version string, replicas *int, kind GroupKind, ref state.Ref) {
		if ref.Kind != state.KindAzureMachineTemplate {
			return
		}
		c := j.cluster(j.Namespace(object), clusterName)
		c.Groups = append(c.Groups, &Group{
			Cluster: c, Kind: kind, Namespace: c.Namespace, Name: object.Metadata.Name, Object: object, version: version, replicas: replicas,
			TemplateName: ref.Name, Template: templates[name{c.Namespace, ref.Name}],
		})
	}
	byControlPlane := map[name]string{}
	for _, c := range sortedObjects(j.k.Clusters) {
		byControlPlane[name{j.Namespace(&c.Object), c.Spec.ControlPlaneRef.Name}] = c.Metadata.Name
	}
	for _, plane := range sortedObjects(j.k.ControlPlanes) {
		template := plane.Spec.MachineTemplate
		add(&plane.Object, cmp.Or(byControlPlane[j.nameOf(&plane.Object)], clusterNameOf(&plane.Object), plane.Metadata.Name),
			plane.Spec.Version, plane.Spec.Replicas, ControlPlane, cmp.Or(template.InfrastructureRef, template.Spec.InfrastructureRef))
	}
	for _, deployment := range sortedObjects(j.k.MachineDeployments) {
		spec := deployment.Spec.Template.Spec
		add(&deployment.Object, cmp.Or(deployment.Spec.ClusterName, clusterNameOf(&deployment.Object)), spec.Version, deployment.Spec.Replicas, Deployment, spec.InfrastructureRef)
	}
}

func (j *joiner) joinAzureMachines() {
	machines := map[name]*state.Machine{}
	for _, machine := range sortedObjects(j.k.Machines) {
		if ref := machine.Spec.InfrastructureRef; ref.Kind == state.KindAzureMachine {
			machines[name{j.Namespace(&machine.Object), ref.Name}] = machine
		}
	}
	vms := map[string]*state.VM{}
	if len(j.k.AzureMachines)+len(machines) > 0 {
		for _, vm := range j.State.Azure.VMs {
			vms[state.Key(vm.ID)] = vm
		}
	}
	for _, object := range sortedObjects(j.k.AzureMachines) {
		key := j.nameOf(&object.Object)
		machine, clusterName := machines[key], clusterNameOf(&object.Object)
		if machine != nil {
			clusterName = cmp.Or(machine.Spec.ClusterName, clusterName)
		}
		c := j.cluster(key.namespace, clusterName)
		instance := &Instance{
			Cluster: c, ID: key.name, AzureMachine: object, Machine: machine,
			Operations: j.operations(&object.Object, &object.Status.InfraStatus),
			Halts:      j.halts(c, capz.Reconciled{Object: &object.Object, Marked: object.Status.Marked()}),
		}
		id, provisioned := state.ParseResourceID(object.Spec.ProviderID)
		if !provisioned && c.Account.Subscription != "" {
			id = state.ResourceID{Subscription: c.Account.Subscription, ResourceGroup: c.ResourceGroup, VM: vmName(object)}
		}
		instance.Resource = id
		instance.VM = vms[state.Key(id.String())]
		instance.Gone = provisioned && j.Read(state.ReadVM, state.Key(id.String())).Outcome == state.Absent
		c.Machines = append(c.Machines, instance)
		delete(machines, key)
	}
	for _, machine := range sortedObjects(slices.Collect(maps.Values(machines))) {
		if machine.Deleting() {
			c := j.cluster(j.Namespace(&machine.Object), cmp.Or(machine.Spec.ClusterName, clusterNameOf(&machine.Object)))
			id, _ := state.ParseResourceID(machine.Spec.ProviderID)
			c.BareMachines = append(c.BareMachines, &Instance{Cluster: c, ID: machine.Metadata.Name, Resource: id, Machine: machine, VM: vms[state.Key(id.String())]})
		}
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
