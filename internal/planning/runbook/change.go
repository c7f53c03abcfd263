package runbook

import (
	"slices"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// change writes the steps of a new Kubernetes version, of proposed manifests and of new feature gates.
func (w *writer) change() {
	stage := report.StageBefore
	if w.done > 0 {
		stage = report.StageApply
	}
	var pinned []*fleet.Group
	owners := map[string]bool{}
	for _, pin := range w.Pins {
		if pin.Temporary {
			pinned, owners[w.name(pin.Pool.MachinePool)] = append(pinned, &pin.Pool.Group), true
		}
	}
	var planes, workers, pinnedWorkers []Version
	for _, v := range w.Versions {
		switch {
		case v.Object.Kind != state.KindMachinePool && v.Object.Kind != state.KindMachineDeployment:
			planes = append(planes, v)
		case owners[w.name(v.Object)]:
			pinnedWorkers = append(pinnedWorkers, v)
		default:
			workers = append(workers, v)
		}
	}
	advice := "This plans the change again on the live cluster."
	if len(w.Rolls) > 0 {
		advice += " Each --ignore of " + code.ChangeRollsNodes + " names a group that does roll: go on only if you accept that."
	}
	w.add(stage, "Check the change.", advice, ignoring(ignoring(w.preflight(w.wholePlan), code.ChangeRollsNodes, w.Rolls), code.ImageVersionMismatch, pinned))

	if len(pinned) > 0 && len(planes) > 0 && !w.Manifests {
		// The pinned pools get a turn of their own, so that they are not paused while the control planes roll.
		const file = "before-control-planes.json.gz"
		w.add(stage, "", "Record the prediction. The pinned pools stay as they are for now.", w.snapshot(file, w.wholePlan))
		w.controlPlanes(planes)
		w.workers(workers)
		w.check(file, false)
		planes, workers = nil, nil
	}
	resume := w.unpin()
	w.add(stage, "", "Record the prediction.", w.snapshot(finalSnapshot, w.wholePlan))
	if len(w.NewGates) > 0 {
		w.add(report.StageApply, "Set the feature gates.", "With the tool that installed CAPZ, set "+strings.Join(w.NewGates, " and ")+", and wait for its controller to restart.")
	}
	w.controlPlanes(planes)
	w.workers(slices.Concat(workers, pinnedWorkers))
	if len(resume) > 0 {
		w.add(report.StageApply, "End the pauses.", "These pools now go to their new image, once.", resume...)
	}
	w.check(finalSnapshot, true)
}

func (w *writer) name(o *state.Object) string {
	return o.Kind + " " + w.Fleet.Namespace(o) + "/" + o.Metadata.Name
}

// unpin removes the temporary pins under a pause, and returns the commands that end it.
func (w *writer) unpin() (resume []remedy.Command) {
	var commands []remedy.Command
	for _, pin := range w.Pins {
		if !pin.Temporary {
			continue
		}
		if !pin.Pool.Paused() {
			commands, resume = append(commands, remedy.PauseGroup(w.Fleet, &pin.Pool.Group)), append(resume, remedy.ResumeGroup(w.Fleet, &pin.Pool.Group))
		}
		commands = append(commands, remedy.Unpin(w.Fleet, pin.Pool))
	}
	if len(commands) > 0 {
		w.add(report.StageApply, "Remove the pins.", "The pause keeps each pool from rolling to a default image of its old version. "+
			"Do not stop here: a paused pool neither scales nor heals. If Git owns the pins, remove them there.", commands...)
	}
	return resume
}

// setVersions returns the commands that set versions, and the objects that must get theirs from the manifests instead.
// A patch would roll those twice, the first time with the old template.
func (w *writer) setVersions(versions []Version) (commands []remedy.Command, inManifests []string) {
	for _, v := range versions {
		if v.InManifests {
			inManifests = append(inManifests, w.name(v.Object)+" ("+v.To+")")
		} else {
			commands = append(commands, remedy.SetVersion(w.Fleet, v.Object, v.Path, v.To))
		}
	}
	return commands, inManifests
}

// controlPlanes moves the control planes, and waits for them all. Workers must not be ahead of theirs.
func (w *writer) controlPlanes(planes []Version) {
	if len(planes) == 0 {
		return
	}
	commands, inManifests := w.setVersions(planes)
	advice := "This cannot be undone: Kubernetes does not support a downgrade. "
	if len(inManifests) > 0 {
		advice += "Apply now the manifests of " + text.List(inManifests, 10) + ", with that version in them, and the templates that they name. Leave the workers' manifests for later. "
	}
	if slices.ContainsFunc(planes, func(v Version) bool { return v.Object.Kind == state.KindCluster }) {
		advice += "A cluster with a ClusterClass then moves its workers by itself. "
	}
	for _, v := range planes {
		if v.Reporter != nil {
			commands = append(commands, remedy.AwaitField(w.Fleet, v.Reporter, "status.version", v.To, rollTime))
		}
	}
	w.add(report.StageApply, "Control planes first.", advice+"Stop after this step only briefly, since workers of the old minor may be unable to scale or heal. "+
		"If Git owns the versions, commit them in the order of these steps instead.", commands...)
}

// workers moves the workers, and applies what is left of the manifests.
func (w *writer) workers(workers []Version) {
	commands, inManifests := w.setVersions(workers)
	if len(commands) > 0 {
		w.add(report.StageApply, "Then the workers.", "Their rolls start together. To spread them, run one line at a time.", commands...)
	}
	if !w.Manifests {
		return
	}
	advice := "Use your usual way: kubectl apply, or a merge. They must not hold an older version than the cluster now has."
	if len(inManifests) > 0 && w.KubernetesVersion != "" {
		advice += " First put the version into those of " + text.List(inManifests, 10) + ", so that each rolls once."
	}
	w.add(report.StageApply, "Apply the manifests.", advice)
}
