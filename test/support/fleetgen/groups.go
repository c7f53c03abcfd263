package fleetgen

import (
	"fmt"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

// ControlPlaneSize is the number of machines in each control plane.
const ControlPlaneSize = 3

// Mixed reports whether each cluster has one pool, a control plane and MachineDeployments.
func (f Fleet) Mixed() bool { return f.Deployments > 0 }

// StandaloneVMs counts the machines that are in no pool.
func (f Fleet) StandaloneVMs() int {
	if !f.Mixed() {
		return 0
	}
	return f.Pools * (ControlPlaneSize + f.Deployments*f.Workers)
}

// ClusterVMs returns the standalone VMs of the pool's cluster as ARM does, with their instance views.
func (p Pool) ClusterVMs() [][]byte {
	var vms [][]byte
	for _, machine := range membersOf(append(p.controlPlanes(), p.deployments()...)) {
		vms = append(vms, machine.render("vm"))
	}
	return vms
}

// group describes a control plane or a MachineDeployment as a pool of that name and size would be.
func (p Pool) group(name string, size int, controlPlane bool) subject {
	p.Name, p.Instances = p.Cluster+"-"+name, size
	return subject{Pool: p, ControlPlane: controlPlane}
}

func (p Pool) controlPlanes() []subject {
	if !p.Mixed() {
		return nil
	}
	return []subject{p.group("cp", ControlPlaneSize, true)}
}

func (p Pool) deployments() []subject {
	var groups []subject
	for i := range p.Deployments {
		groups = append(groups, p.group(fmt.Sprint("md", i), p.Workers, false))
	}
	return groups
}

func membersOf(groups []subject) []subject {
	var members []subject
	for _, group := range groups {
		members = append(members, group.Members()...)
	}
	return members
}

func (s subject) VMID() string {
	return state.ResourceID{Subscription: Subscription, ResourceGroup: s.ResourceGroup(), VM: s.Machine()}.String()
}
