// Package runbook writes the steps that carry out a plan, so that they can be run from top to bottom.
package runbook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// Procedure is what the planner knows of the steps, beyond the report.
type Procedure struct {
	// Fleet is the observed one.
	Fleet *fleet.Fleet
	// Narrowed is true where the plan leaves out clusters that the same controllers serve.
	Narrowed bool
	// Pins, and the proposed AzureMachinePools that First names, go in before the first hop.
	Pins  []Pin
	First []string
	// Hops matches the report's Path.
	Hops []Hop
	// Versions are those that the change sets. Rolls are the groups that the change is known to roll.
	Versions []Version
	Rolls    []*fleet.Group
	// NewGates describes the feature gates that change while the release stays.
	NewGates []string
}

// Pin keeps a pool on its image during the hops.
type Pin struct {
	Pool *fleet.Pool
	Pin  report.Pin
	// Temporary is true where the change then gives the pool another image.
	Temporary bool
	// StopsRoll is true where nodes would go without it. preflight only warns of a new model that replaces none.
	StopsRoll bool
}

// Hop is one upgrade of the providers.
type Hop struct {
	Commands []remedy.Command
	// Rolls are the groups that roll here in spite of the pins.
	Rolls []*fleet.Group
	// Cures names the errors of today's fleet that this hop ends.
	Cures []string
}

// Version is the Kubernetes version of one object.
type Version struct {
	Object   *state.Object
	Path, To string
	// InManifests is true where the manifests hold the object.
	InManifests bool
	// Reporter has a control plane's version in its status once that is reached. It is nil where nothing does.
	Reporter *state.Object
}

// Request is what the user asked to plan.
type Request struct {
	KubernetesVersion string
	Manifests         bool
	Gates             map[string]bool
	// Flags holds the flags that the user set, by long name.
	Flags map[string][]string
}

type writer struct {
	Procedure
	Request
	report *report.Report
	steps  []report.RunbookStep
	// done counts the hops that have been made, and running is the last of them.
	done    int
	running *report.Hop
}

// Write returns the steps for a report that holds a plan.
func Write(r *report.Report, procedure Procedure, request Request) []report.RunbookStep {
	w := &writer{Procedure: procedure, Request: request, report: r}
	changes := r.Provider.Change != "" || len(w.NewGates) > 0
	switch {
	case len(r.Path) == 0 && !changes:
		w.add(report.StageApply, "", "The target is the installed release, so there is nothing to apply.")
		return w.steps
	case len(r.Path) > 0 && w.Narrowed:
		w.add(report.StageBefore, "Plan the whole fleet", "One controller serves every cluster, so the upgrade also reaches those that this plan leaves out. "+
			"This runbook therefore has no upgrade command. The plan of the whole fleet has them.", w.wholeFleet())
		return w.steps
	}
	if len(r.Path) > 0 {
		w.prepare()
		w.prove()
	}
	for at := range r.Path {
		w.hop(at, !changes && at == len(r.Path)-1)
	}
	if changes {
		w.change()
	}
	return slices.Insert(w.steps, 0, preface(w.steps))
}

// cures names the errors that only the hops still to come can end. They must not fail the checks before those.
func (w *writer) cures() []string {
	var cures []string
	for _, hop := range w.Hops[w.done:] {
		cures = append(cures, hop.Cures...)
	}
	return cures
}

func (w *writer) add(stage report.Stage, title, text string, commands ...remedy.Command) {
	step := report.RunbookStep{Stage: stage, Title: title, Text: text}
	for _, command := range commands {
		step.Commands = append(step.Commands, command.String())
	}
	w.steps = append(w.steps, step)
}

// prepare applies the pins, and what else must go in before the first hop.
func (w *writer) prepare() {
	var pins []remedy.Command
	var files []string
	for _, pin := range w.Pins {
		pins, files = append(pins, remedy.PinCommand(w.Fleet, pin.Pool, pin.Pin)), append(files, report.PinFileName(pin.Pool.Namespace, pin.Pool.Name))
	}
	if len(pins) > 0 {
		w.add(report.StageBefore, "Pin the images that must not change", "Each pin was planned again through every hop, and changes nothing. "+report.PinWarning, pins...)
		w.add(report.StageBefore, "", "If Git owns the pools, commit the pins instead, or the next sync may remove them. Save them with --write-pins pins. "+report.KustomizeAdvice)
		w.steps[len(w.steps)-1].YAML = report.KustomizeStanza("pins", files)
	}
	if len(w.First) > 0 {
		w.add(report.StageBefore, "Apply these AzureMachinePools first", "The hops were planned with the proposed form of "+text.List(w.First, 10)+
			". Apply those from your manifests now; by themselves they roll nothing.")
	}
}

// prove checks on the live cluster that the pins hold, and that the fleet is healthy.
func (w *writer) prove() {
	var rolls []*fleet.Group
	for _, hop := range w.Hops {
		rolls = append(rolls, hop.Rolls...)
	}
	advice := "This reads the live cluster. It fails if the fleet is unhealthy, or if anything would roll that this plan does not expect, as when a pin is missing."
	if cures := w.cures(); len(cures) > 0 {
		advice = "This reads the live cluster. It fails if anything would roll that this plan does not expect, as when a pin is missing. " +
			"The upgrade is the cure for " + text.List(cures, 3) + ", so today's faults do not fail it: read them yourself."
	}
	if len(rolls) > 0 {
		advice += " Each --ignore names a group that does roll: go on only if you accept that."
	}
	// A pin may matter only at a hop on the way, which a plan for the target would pass with a warning.
	var proofs []remedy.Command
	for at, hop := range w.report.Path[:len(w.Hops)-1] {
		if at > 0 && len(hop.Rolls) > len(w.Hops[at].Rolls) {
			proofs = append(proofs, ignoring(w.preflight(w.target(hop.Version, hop.CoreTo)), code.UpgradeRollsNodes, rolls))
		}
	}
	provider := w.report.Provider
	proofs = append(proofs, ignoring(w.preflight(w.target(provider.Target, provider.CoreTarget)), code.UpgradeRollsNodes, rolls))
	for _, pin := range w.Pins {
		if !pin.StopsRoll {
			proofs = append(proofs, remedy.CheckPin(w.Fleet, pin.Pool, pin.Pin))
		}
	}
	w.add(report.StageBefore, "Prove that the fleet is ready", advice+" Up to here, everything can be undone.", proofs...)
}

// hop writes one upgrade with its own prediction and check, so that a roll at the wrong hop is seen.
func (w *writer) hop(at int, last bool) {
	hop, step := w.report.Path[at], w.Hops[at]
	target, file := w.target(hop.Version, hop.CoreTo), finalSnapshot
	if !last {
		file = fmt.Sprintf("before-hop-%d.json.gz", at+1)
	}
	title := fmt.Sprintf("Hop %d: CAPZ %s", at+1, hop.Version)
	if hop.CoreTo != "" {
		title += ", Cluster API " + hop.CoreTo
	}
	var commands []remedy.Command
	if len(w.Hops) > 1 {
		commands = append(commands, ignoring(w.preflight(target), code.UpgradeRollsNodes, step.Rolls))
	}
	w.add(report.StageApply, title+".", w.effect(hop)+" First record the prediction.", append(commands, w.snapshot(file, target))...)
	w.add(report.StageApply, "", hop.How+" This cannot be undone: neither CAPZ nor Cluster API supports a downgrade.", step.Commands...)
	w.done, w.running = at+1, &hop
	if w.untagged() {
		w.add(report.StageApply, "", "The controller's tag does not tell its release, so the next lines name it with --from. See for yourself that the new controller runs.")
	}
	w.check(file, last)
}

// effect says what a hop does once the pins are in.
func (w *writer) effect(hop report.Hop) string {
	pinned := map[string]bool{}
	for _, pin := range w.Pins {
		pinned[pin.Pool.Key()] = true
	}
	unpinned := func(keys []string) []string {
		return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return pinned[key] })
	}
	hop.Rolls, hop.Blocked, hop.Unknown = unpinned(hop.Rolls), unpinned(hop.Blocked), unpinned(hop.Unknown)
	if len(pinned) > 0 {
		return "With the pins: " + Effect(hop) + "."
	}
	return "Expected: " + Effect(hop) + "."
}

// check waits for the prediction in a snapshot to come true.
func (w *writer) check(file string, last bool) {
	stage, end := report.StageApply, "Once it has passed, it is safe to stop here."
	if last {
		stage, end = report.StageVerify, "A node that has been replaced does not come back."
	}
	w.add(stage, "", "This waits until what was predicted has happened, and fails if anything else is replaced; its report then says how to stop that. "+end, w.verify(file))
}

// Effect says in a few words what a hop does to the groups.
func Effect(hop report.Hop) string {
	var parts []string
	add := func(what string, groups []string) {
		if len(groups) > 0 {
			parts = append(parts, what+" "+text.List(groups, 3))
		}
	}
	add("rolls", hop.Rolls)
	add("blocks", hop.Blocked)
	add("unknown for", hop.Unknown)
	return cmp.Or(strings.Join(parts, "; "), "nothing rolls")
}
