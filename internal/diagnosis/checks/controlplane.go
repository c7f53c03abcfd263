package checks

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

var controlPlaneCheck = check{codes: []string{code.ControlPlaneDegraded}, group: checkControlPlane}

// components names what each condition of a control-plane Machine is about.
var components = map[string]string{
	"EtcdMemberHealthy": "the etcd member", "EtcdPodHealthy": "etcd", "APIServerPodHealthy": "the API server",
	"ControllerManagerPodHealthy": "the controller manager", "SchedulerPodHealthy": "the scheduler",
}

// unhealthyComponent returns a condition of a component that is not True, a False one first. It may be the zero one.
func unhealthyComponent(i *fleet.Instance) state.Condition {
	var unknown state.Condition
	if i.Machine == nil || !i.ControlPlane() {
		return unknown
	}
	for _, c := range i.Machine.Status.AllConditions() {
		switch {
		case components[c.Type] == "" || c.Status == "True":
		case c.Status == "False":
			return c
		default:
			unknown = cmp.Or(unknown, c)
		}
	}
	return unknown
}

func (r *run) lookAtComponents(d *finding.Draft, i *fleet.Instance, c state.Condition) {
	d.Look("Read the pods of that Node, in WORKLOAD cluster "+i.Cluster.Name+".", remedy.ListSystemPods(r.fleet, i))
	if c.Status != "False" {
		d.Advise("It cannot be inspected: check that the management cluster reaches that pod through the API server.")
	}
}

// memberFault is what is wrong with one member of a control plane.
type memberFault struct {
	what  string
	since time.Time
	// vm is true where Azure or CAPZ says that the VM does not run, which no restart of a pod explains.
	vm        bool
	losesVote bool
}

func (r *run) faultOf(i *fleet.Instance) (fault memberFault, faulty bool) {
	var etcd state.Condition
	if i.Machine != nil {
		etcd = i.Machine.Status.Condition("EtcdMemberHealthy")
	}
	component := unhealthyComponent(i)
	switch {
	case i.Removed():
		return memberFault{"gone", i.NotReadySince(), true, true}, true
	case i.Stopped():
		return memberFault{i.Power(), i.NotReadySince(), true, true}, true
	case !r.older(i.Made(), grace) && !i.Made().IsZero():
		// A new member takes a while to start its pods.
	case i.Dead():
		// A kubelet that still reports, as when it lacks a network plugin, still runs etcd.
		votes := etcd.Status == "True" && i.Node != nil && i.Readiness().Reason == "KubeletNotReady"
		return memberFault{"NotReady", i.NotReadySince(), false, !votes}, true
	case component.Status == "False":
		inEtcd := etcd.Status == "False" || i.Machine.Status.Condition("EtcdPodHealthy").Status == "False"
		return memberFault{"unhealthy in " + components[component.Type], component.LastTransitionTime, false, inEtcd}, true
	}
	return fault, false
}

func checkControlPlane(r *run, g *fleet.Group) {
	if g.ControlPlane == nil {
		return
	}
	var members, lost int
	var faulty []*fleet.Instance
	var worst memberFault
	var since time.Time
	persists := false
	for _, i := range g.Instances {
		// A member that is leaving is stopped on purpose.
		if !i.Joined() || i.Leaving() {
			continue
		}
		members++
		fault, found := r.faultOf(i)
		if !found {
			continue
		}
		if faulty = append(faulty, i); fault.losesVote {
			lost++
		}
		if worst.what == "" || fault.vm && !worst.vm {
			worst = fault
		}
		if since.IsZero() || !fault.since.IsZero() && fault.since.Before(since) {
			since = fault.since
		}
		persists = persists || fault.vm || r.afterGrace(fault.since) == report.Warning
	}
	external := g.ControlPlane.ExternalEtcd()
	down := lost > 0 && (lost == members || !external && members-lost <= members/2)
	if !down && !persists {
		r.checkReachable(g)
		return
	}
	d := r.Add(code.ControlPlaneDegraded, report.Warning, "%d of %s %s", len(faulty), text.Count(members, "member"), worst.what).OnGroup(g).Began(since)
	var names []string
	for _, i := range faulty {
		fault, _ := r.faultOf(i)
		names = append(names, i.Object().Metadata.Name)
		if d.Saw(finding.Name(i.Object()), "member", fault.what, fault.since); fault.what != worst.what {
			d.Summary = fmt.Sprintf("%d of %s down", len(faulty), text.Count(members, "member"))
		}
	}
	d.Detail = strings.Join(names, ", ")
	d.Then(report.MayHeal, "The control plane starts no rollout while a member is unhealthy, and replaces one only if a health check covers it.")
	switch {
	case down && external:
		d.Severity, d.Summary = report.Error, "no API server is left: "+d.Summary
	case down:
		d.Severity, d.Summary = report.Error, "etcd has lost quorum: "+d.Summary
		d.Then(report.DoesNotHeal, "Without quorum the API server does not answer, and Cluster API repairs nothing.")
	case lost > 0 && !external && members-lost-1 <= members/2:
		d.Summary = "quorum at risk: " + d.Summary
	}
	r.adviseOnMembers(d, faulty, down)
}

func (r *run) adviseOnMembers(d *finding.Draft, faulty []*fleet.Instance, down bool) {
	told := map[string]bool{}
	for _, i := range faulty {
		fault, _ := r.faultOf(i)
		switch {
		case i.Stopped():
			d.Do("Start "+i.ID+".", remedy.StartVM(i), "low; Azure may lack the capacity")
		case told[fault.what]:
		case i.Removed() && down:
			d.Advise("The VMs took their etcd data with them. Restore etcd from a backup, or rebuild the cluster.")
		case i.Removed():
			d.Advise("Let a MachineHealthCheck replace the member whose VM is gone: the control plane then removes it from etcd first.")
		case i.Dead():
			d.Look("See what Azure says of "+i.ID+".", remedy.ShowVM(i))
		default:
			r.lookAtComponents(d, i, unhealthyComponent(i))
		}
		told[fault.what] = true
	}
	d.Advise("Remove no control-plane Machine: that can lose etcd's data.")
}

// checkReachable is for a control plane whose members cannot be seen, as happens when it is down.
func (r *run) checkReachable(g *fleet.Group) {
	c := g.Cluster
	if c.Object == nil || c.NodesListed || c.Paused() || !built(c) {
		return
	}
	probe := c.Object.Status.Condition("RemoteConnectionProbe")
	if probe.Status != "False" || !r.older(probe.LastTransitionTime, grace) {
		return
	}
	d := r.Add(code.ControlPlaneDegraded, report.Warning, "its API server does not answer Cluster API").OnGroup(g).Began(probe.LastTransitionTime).
		Then(report.MayHeal, "Cluster API neither rolls nor repairs machines that it cannot see. Whether etcd has quorum is not known.").
		Look("See whether it answers you, in WORKLOAD cluster "+c.Name+".", remedy.ListNodes(r.fleet, c))
	sawCondition(d, &c.Object.Object, probe)
	r.ledger.GroupGap(g, report.GapVerdict, "the members of control plane "+g.Name, "Cluster API cannot reach its API server, so their health is not known")
}
