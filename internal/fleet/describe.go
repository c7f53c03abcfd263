package fleet

import (
	"cmp"

	"github.com/capz-doctor/capz-doctor/internal/rules/image"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// Describe returns the pool as the report shows it.
func (p *Pool) Describe() report.Pool {
	described := report.Pool{
		Namespace: p.Namespace, Cluster: p.Cluster.Name, Name: p.Name, ScaleSet: p.ID.ScaleSet,
		Ready: p.amp.Status.Ready, Instances: make([]report.Instance, 0, len(p.Instances)),
	}
	described.Desired, described.Usable = ifKnown(p.Desired()), ifKnown(p.Usable())
	for _, i := range p.Instances {
		described.Instances = append(described.Instances, i.Describe())
	}
	return described
}

// DescribeGroup returns a group that is no scale set as the report shows it.
func DescribeGroup(g *Group) report.MachineGroup {
	return report.MachineGroup{
		Namespace: g.Namespace, Cluster: g.Cluster.Name, Kind: g.Object.Kind, Name: g.Name, Role: g.Kind,
		Desired: ifKnown(g.Desired()), Usable: ifKnown(g.Usable()),
		Template: g.TemplateName, DefaultImage: g.Template != nil && g.NamedImage() == nil,
	}
}

func ifKnown(count int, known bool) *int {
	if !known {
		return nil
	}
	return &count
}

// DescribeMachine returns a standalone VM as the report shows it.
func (i *Instance) DescribeMachine() report.Machine {
	described := report.Machine{Namespace: i.Cluster.Namespace, Cluster: i.Cluster.Name, ControlPlane: i.ControlPlane(), Instance: i.Describe()}
	if i.Group != nil {
		described.Group, described.GroupKind = i.Group.Name, i.Group.Object.Kind
	}
	return described
}

// Describe returns the instance as the report shows it.
func (i *Instance) Describe() report.Instance {
	described := report.Instance{
		ID: i.ID, VM: report.Unread, ProvisioningState: i.State(), PowerState: i.Power(), Size: i.Size(), CreatedAt: i.Created().UTC(),
		MachineState: "unread", FailureMark: i.Marked(), Node: i.NodeName(), NodeState: string(i.NodeState()),
	}
	_, described.Tainted = i.StartupTaint()
	switch {
	case i.VM != nil:
		described.VM = report.Present
	case i.Gone:
		described.VM = report.Absent
	}
	if deployed, ok := i.Image(); ok {
		described.Image, described.ImageLabel = &deployed.Reference, image.Label(deployed.Reference)
	}
	switch infra, _ := i.Infra(); {
	case i.Machine != nil:
		described.Machine, described.MachineState = i.Machine.Metadata.Name, cmp.Or(i.Machine.Status.Phase, "Pending")
	case infra != nil:
		// Before pools had Machines, and where they are unread, the CAPZ object stands in.
		described.Machine, described.MachineState = infra.Metadata.Name, infra.Kind+" only"
	case i.Pool != nil && i.Pool.AMPMsRead:
		described.MachineState = "none"
	}
	if !i.DeletingSince().IsZero() {
		described.MachineState = Deleting
	}
	return described
}
