package runbook

import (
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// change writes the steps of a new Kubernetes version and of proposed manifests.
func (w *writer) change() {
	stage := report.StageBefore
	if w.upgraded {
		stage = report.StageApply
	}
	var unpinned []*fleet.Group
	var unpin, resume []remedy.Command
	for _, pin := range w.Pins {
		if !pin.Temporary {
			continue
		}
		if !pin.Pool.Paused() {
			unpin, resume = append(unpin, remedy.PausePool(w.Fleet, pin.Pool)), append(resume, remedy.ResumePool(w.Fleet, pin.Pool))
		}
		unpinned, unpin = append(unpinned, &pin.Pool.Group), append(unpin, remedy.Unpin(w.Fleet, pin.Pool))
	}
	plan := w.wholePlan()
	gate := ignoring(ignoring(w.preflight(plan), code.ChangeRollsNodes, w.Rolls), code.ImageVersionMismatch, unpinned)
	advice := "This plans the change again on the live cluster."
	if len(w.Rolls) > 0 {
		advice += " Each --ignore of " + code.ChangeRollsNodes + " names a group that does roll: go on only if you accept that."
	}
	w.add(stage, "Check the change.", advice, gate)
	if len(unpin) == 0 {
		w.add(stage, "", "Record the prediction.", w.snapshot(finalSnapshot, plan))
	}
	planes, workers := w.versionCommands()
	if len(planes) > 0 {
		w.add(report.StageApply, "Control planes first.", "This cannot be undone: Kubernetes does not support a downgrade. A cluster with a ClusterClass then moves its workers by itself. "+
			"Stop after this step only briefly, since workers of the old minor may be unable to scale or heal. "+
			"If Git owns the versions, commit them in the order of these steps instead.", planes...)
	}
	if len(unpin) > 0 {
		w.add(report.StageApply, "Remove the pins.", "The pause keeps each pool from rolling to a default image of its old version. Do not stop here: a paused pool neither scales nor heals. "+
			"If Git owns the pins, remove them there. Then record the prediction.", append(unpin, w.snapshot(finalSnapshot, plan))...)
	}
	if len(workers) > 0 {
		w.add(report.StageApply, "Then the workers.", "Their rolls start together. To spread them, run one line at a time.", workers...)
	}
	if w.Manifests {
		w.add(report.StageApply, "Apply the manifests.", "Use your usual way: kubectl apply, or a merge. Where they change a Kubernetes version, apply the control plane first and wait for it. "+
			"They must not hold an older version than the cluster now has.")
	}
	if len(resume) > 0 {
		w.add(report.StageApply, "End the pauses.", "These pools now roll, once.", resume...)
	}
	w.check(finalSnapshot, true)
}

// versionCommands sets the version of each control plane, and waits for them all. Workers must not be ahead of theirs.
func (w *writer) versionCommands() (planes, workers []remedy.Command) {
	if w.KubernetesVersion == "" {
		// The versions are then the manifests' to set.
		return nil, nil
	}
	var waits []remedy.Command
	for _, v := range w.Versions {
		set := remedy.SetVersion(w.Fleet, v.Object, v.Path, v.To)
		switch v.Object.Kind {
		case state.KindMachinePool, state.KindMachineDeployment:
			workers = append(workers, set)
		case state.KindCluster:
			planes = append(planes, set)
		default:
			planes, waits = append(planes, set), append(waits, remedy.AwaitField(w.Fleet, v.Object, "status.version", v.To, rollTime))
		}
	}
	return append(planes, waits...), workers
}
