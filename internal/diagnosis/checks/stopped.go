package checks

import (
	"cmp"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

var stoppedCheck = check{codes: []string{code.InstanceStopped}, instance: checkStopped}

func checkStopped(r *run, i *fleet.Instance) {
	if infra, _ := i.Infra(); infra == nil || !i.Stopped() && !i.Stopping() {
		return
	}
	_, status := i.Status("ProvisioningState/")
	severity := report.Warning
	// A power state has no time. The provisioning status dates it only while that is the stop itself.
	stopBegan := i.NotReadySince()
	if inTransition(i) {
		stopBegan = cmp.Or(status.Time, stopBegan)
	}
	if i.Stopping() && !r.older(stopBegan, grace) || i.State() == fleet.Creating {
		severity = report.Info
	}
	what := i.Power()
	if i.Stopping() && stopBegan.IsZero() {
		what += " for an unknown time"
	}
	if i.Spot() {
		what += " (a Spot VM, probably evicted)"
	}
	d := r.Add(code.InstanceStopped, severity, "%s, and still counted by CAPZ", what).OnInstance(i).Began(stopBegan)
	sawInstance(d, i)
	d.Then(report.DoesNotHeal, "CAPZ does not read power states: it neither starts nor replaces the VM.")
	if !i.Stopped() {
		d.Look("See what Azure is doing to it.", remedy.ShowVM(i))
		return
	}
	d.Do("Unless it was stopped on purpose, start it.", remedy.StartVM(i), "low; Azure may lack the capacity")
	r.replace(d, i)
	if i.Spot() {
		d.Advise("Set spotVMOptions.evictionPolicy to Delete, so that evicted VMs are replaced.")
	}
}
