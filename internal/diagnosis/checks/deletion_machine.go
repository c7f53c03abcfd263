package checks

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// machineBlocks names the step of Cluster API's own deletion that a Machine is held at, if there is one.
func (r *run) machineBlocks(d *finding.Draft, i *fleet.Instance) bool {
	if infra, _ := i.Infra(); i.Machine == nil || !i.Machine.Deleting() || infra != nil && infra.Deleting() && !i.Serving() && !draining(i.Machine) {
		return false
	}
	machine := i.Machine
	conditions := machine.Status.AllConditions()
	deleting := conditions.Get("Deleting")
	switch detach := conditions.Get("VolumeDetachSucceeded"); {
	case hookOf(machine, state.AnnotationPreDrainHook) != "":
		r.hookBlocks(d, machine, hookOf(machine, state.AnnotationPreDrainHook))
	case draining(machine):
		r.drainBlocks(d, i)
	case detach.Status == "False" || deleting.Reason == "WaitingForVolumeDetach":
		sawCondition(d, &machine.Object, cmp.Or(detach, deleting))
		d.Summary += ": it waits for volumes to detach"
		d.Look("See which volumes are attached, in WORKLOAD cluster "+i.Cluster.Name+".", remedy.ListAttachments(r.fleet, i.Cluster))
	case hookOf(machine, state.AnnotationPreTerminateHook) != "":
		r.hookBlocks(d, machine, hookOf(machine, state.AnnotationPreTerminateHook))
	default:
		return false
	}
	return true
}

func draining(machine *state.Machine) bool {
	conditions := machine.Status.AllConditions()
	return conditions.Get("DrainingSucceeded").Status == "False" || conditions.Get("Deleting").Reason == "DrainingNode"
}

func hookOf(machine *state.Machine, prefix string) string {
	for _, name := range slices.Sorted(maps.Keys(machine.Metadata.Annotations)) {
		if strings.HasPrefix(name, prefix) {
			return name
		}
	}
	return ""
}

func (r *run) hookBlocks(d *finding.Draft, machine *state.Machine, hook string) {
	d.Summary += ": it waits for the hook " + hook
	d.Saw(finding.Name(&machine.Object), "annotation "+hook, "present", time.Time{}).
		Advise("Check the controller that owns the hook: it removes the annotation when its work is done.")
}

func (r *run) drainBlocks(d *finding.Draft, i *fleet.Instance) {
	machine := i.Machine
	conditions := machine.Status.AllConditions()
	condition := cmp.Or(conditions.Get("DrainingSucceeded"), conditions.Get("Deleting"))
	sawCondition(d, &machine.Object, condition)
	d.Summary += ": the drain of its Node has not finished"
	d.Detail = text.Clip(condition.Message, 300)

	timeout, err := time.ParseDuration(machine.Spec.NodeDrainTimeout)
	if err != nil {
		timeout = time.Duration(machine.Spec.Deletion.NodeDrainTimeoutSeconds) * time.Second
	}
	if timeout > 0 && !r.older(cmp.Or(condition.LastTransitionTime, i.DeletingSince()), timeout) {
		d.Severity = report.Info
		d.Then(report.Heals, "Cluster API gives up the drain after its timeout of %s, and deletes the VM.", text.Age(timeout))
		return
	}
	d.Then(report.MayHeal, "Cluster API keeps evicting, and deletes the VM only when the Node is empty.")
	if i.NodeName() != "" {
		d.Look("See which pods remain, in WORKLOAD cluster "+i.Cluster.Name+".", remedy.ListPods(r.fleet, i))
	}
	d.Look("See which disruption budget allows no eviction.", remedy.ListBudgets(r.fleet, i.Cluster))
}
