package checks

import (
	"cmp"
	"strings"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/state"
)

// replace adds the safe way to get rid of an instance that is known to run no
// pods. For any other it adds no delete at all.
func (r *run) replace(d *finding.Draft, i *fleet.Instance) {
	const drains = "DESTRUCTIVE; it drains the Node, if there is one, and deletes the VM and its disks"
	switch {
	case i.ControlPlane():
		d.Advise("This is a control-plane machine: check etcd's quorum, and let the control plane's own remediation replace it.")
	case !i.Dead():
		d.Advise("Whether it has a Ready Node is not known. Run again with --read-nodes or --workload-context before deleting anything.")
	case i.Machine != nil:
		step := "Delete the Machine, so that it is replaced."
		if i.Pool != nil && i.Pool.External() {
			step = "Delete the Machine. Whatever scales the pool decides on a replacement."
		}
		if i.Pool == nil && i.Machine.Owner("MachineSet") == "" && i.Machine.Metadata.Labels[state.LabelDeployment] == "" {
			step = "Delete the Machine. No MachineSet was seen to own it, so nothing may replace it."
		}
		d.Do(step, remedy.Delete(r.fleet, &i.Machine.Object), drains)
	case i.Pool == nil || !i.Pool.AMPMsRead || !i.Pool.MachinesRead && r.Installed.Behaviour.PoolMachines != release.No:
		d.Advise("Its Machine was not read. Find it, and delete that Machine: never the CAPZ object or the VM.")
	case i.AMPM != nil && r.Installed.Behaviour.PoolMachines == release.No:
		d.Advise("This release has no Machines for pools; it drains and replaces an instance through its AzureMachinePoolMachine.")
	case i.AMPM != nil:
		d.Advise("It has no Machine yet. Once Cluster API has made one, delete that Machine.")
	case i.Node != nil || !i.NodesRead:
		d.Advise("It has no Machine, and it may have a Node. Do not delete it in Azure while a Node exists: see the Nodes with --read-nodes.")
	default:
		d.Do("Delete the instance in Azure.", remedy.DeleteInstance(i),
			"DESTRUCTIVE, but it has neither Machine nor Node. Azure may refuse while an operation is open")
	}
}

// lookAt adds the command that shows a VM's errors.
func lookAt(d *finding.Draft, i *fleet.Instance) {
	if !remedy.InUniformSet(i) {
		d.Look("Save the boot log: it goes with the VM.", remedy.ShowBootLog(i))
		return
	}
	d.Look("Save the instance view, and the boot log that it points to: both go with the VM.", remedy.ShowVM(i))
}

// clearMarks adds the two patches in the order that sticks: Cluster API copies the mark from the CAPZ object.
func (r *run) clearMarks(d *finding.Draft, i *fleet.Instance) {
	const risk = "low; it changes only the status"
	if infra, status := i.Infra(); infra != nil && status.Marked() {
		d.Do("First clear the mark on the "+infra.Kind+", or it is copied back.", remedy.ClearMark(r.fleet, infra), risk)
	}
	if i.Machine != nil {
		d.Do("Clear the mark on the Machine.", remedy.ClearMark(r.fleet, &i.Machine.Object), risk)
	}
}

// sawInstance adds what Azure and Kubernetes each say of an instance.
func sawInstance(d *finding.Draft, i *fleet.Instance) {
	infra, _ := i.Infra()
	switch {
	case i.VM != nil:
		_, status := i.Status("ProvisioningState/")
		d.Saw("VM/"+i.ID, "provisioningState", i.AzureState(), cmp.Or(status.Time, i.Created()))
		if i.Power() != "" {
			d.Saw("VM/"+i.ID, "powerState", i.Power(), time.Time{})
		}
	case i.Gone:
		d.Saw("VM/"+i.ID, "in Azure", "absent", time.Time{})
	case infra != nil && i.RecordedState() != "":
		d.Saw(finding.Name(infra), "status (as CAPZ last saw the VM)", i.RecordedState(), time.Time{})
	}
	switch condition := i.NodeCondition(); {
	case i.Node != nil:
		sawCondition(d, &i.Node.Object, i.Node.Status.Conditions.Get("Ready"))
	case i.NodesRead:
		d.Saw("Nodes of "+i.Cluster.Name, "spec.providerID", "none matches", time.Time{})
	case infra != nil:
		sawCondition(d, infra, condition)
	}
}

func sawCondition(d *finding.Draft, o *state.Object, c state.Condition) {
	if c.Type != "" {
		d.Saw(finding.Name(o), "condition "+c.Type, strings.TrimSpace(c.Status+" "+c.Reason+" "+c.Message), c.LastTransitionTime)
	}
}

func sawMark(d *finding.Draft, o *state.Object, mark state.FailureMark) {
	if mark.Marked() {
		d.Saw(finding.Name(o), "failureReason, failureMessage", strings.Trim(mark.FailureReason+": "+mark.FailureMessage, ": "), time.Time{})
	}
}

func sawMarks(d *finding.Draft, i *fleet.Instance) {
	if infra, status := i.Infra(); infra != nil {
		sawMark(d, infra, status.FailureMark)
	}
	if i.Machine != nil {
		sawMark(d, &i.Machine.Object, i.Machine.Status.Mark())
	}
}
