// Package runbook writes the steps that carry out a plan.
package runbook

import (
	"fmt"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// Write returns the steps for a report that holds a plan.
func Write(r *report.Report) []report.RunbookStep {
	var steps []report.RunbookStep
	add := func(stage report.Stage, title, text string, commands ...string) {
		steps = append(steps, report.RunbookStep{Stage: stage, Title: title, Text: text, Commands: commands})
	}
	doctor := func(words ...string) remedy.Command { return remedy.Doctor(r.Input, words...) }

	var pins []string
	for _, verdict := range []report.Verdict{report.Blocked, report.EndlessRoll, report.Roll, report.ModelOnly} {
		for _, pool := range r.Pools {
			if plan := pool.Plan; plan != nil && plan.Verdict == verdict && plan.PinCommand != "" && plan.Cause == report.CauseUpgrade {
				pins = append(pins, plan.PinCommand)
			}
		}
	}
	if len(pins) > 0 {
		add(report.StageBefore, "Pin the images that must not change",
			"Apply these and let them sync, or save them with --write-pins and commit them. Each was planned again, and gives unchanged. "+report.PinWarning, pins...)
	}
	snapshot := doctor("snapshot", "--output-file", "before.json.gz", "--to", r.Provider.Target)
	if r.Provider.Assumed != "" {
		snapshot = snapshot.With("--assume-release", r.Provider.Assumed)
	}
	add(report.StageBefore, "Check the fleet, and record the prediction", "Give snapshot the same planning flags as this plan had.",
		doctor("inspect").String(), snapshot.String())

	for i, hop := range r.Path {
		text := hop.Version + ": " + hop.Effect() + "."
		if len(pins) > 0 && len(hop.Rolls) > 0 {
			text += " That is without the pins."
		}
		if hop.MinCore != "" {
			text += " It needs Cluster API " + hop.MinCore + " or later, and a clusterctl to match."
		}
		if i < len(r.Path)-1 {
			text += " Wait until the fleet has settled before the next hop."
		}
		add(report.StageApply, fmt.Sprintf("Hop %d.", i+1), text, hop.Command)
	}
	switch {
	case r.Provider.Change != "" && len(r.Path) > 0:
		add(report.StageApply, "", "For "+r.Provider.Change+", the hops assume this order: AzureMachinePools before the first, and MachinePools after the last.")
	case r.Provider.Change != "":
		add(report.StageApply, "", "Apply "+r.Provider.Change+".")
	case len(r.Path) == 0:
		add(report.StageApply, "", "The target is the installed release, so there is nothing to apply.")
	}

	add(report.StageVerify, "", "verify lists the nodes that were predicted and the nodes that were replaced, and says when a roll is still under way.",
		doctor("verify", "--before", "before.json.gz").String(), doctor("inspect").String())
	return steps
}
