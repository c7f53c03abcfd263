package runbook

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

const (
	finalSnapshot     = "before.json.gz"
	manifestsVariable = "MANIFESTS"
	// rollTime is how long a step waits for machines to be replaced.
	rollTime = "2h"
)

// The plan's flags, by the commands that repeat them. Those of input files and output formats are never
// repeated, and those of the connection come with the fleet.
var (
	readFlags   = []string{"workload-context", "read-nodes", "no-azure", "require-azure", "azure-auth", "azure-endpoint", "timeout", "request-timeout", "assume-release", "allow-incomplete"}
	gateFlags   = []string{"waivers", "ignore"}
	healthFlags = []string{"fail-scope", "stuck-after"}
	changeFlags = []string{"prune", "only-changed"}
)

// planFlags adds the flags that say what to plan.
type planFlags = func(remedy.Command) remedy.Command

// repeat adds the user's flags of those names. Some take their value only after an equals sign.
func (w *writer) repeat(command remedy.Command, names ...string) remedy.Command {
	for _, name := range names {
		for _, value := range w.Flags[name] {
			switch {
			case value == "true":
				command = command.With("--" + name)
			case value == "false" || name == "allow-incomplete" || name == "prune":
				command = command.With("--" + name + "=" + value)
			default:
				command = command.With("--"+name, value)
			}
		}
	}
	return command
}

func (w *writer) doctor(words ...string) remedy.Command {
	command := w.repeat(remedy.Doctor(w.Fleet, words...), readFlags...)
	switch {
	case w.running == nil:
		return w.repeat(command, "from")
	case w.untagged() && release.Base(w.running.Version) != "":
		return command.With("--from", w.running.Version)
	}
	return command
}

// untagged reports whether the cluster will not tell its release after a hop either, as with a digest or a product's version.
func (w *writer) untagged() bool {
	tag := w.Fleet.Install.Version
	return release.Base(tag) == "" && (tag != "" || w.Fleet.Live())
}

func (w *writer) scoped(words ...string) remedy.Command {
	command, input := w.doctor(words...), w.report.Input
	for _, flag := range [][]string{{"-n", input.Namespace}, {"--cluster-name", input.ClusterName}, {"-l", input.Selector}} {
		if flag[1] != "" {
			command = command.With(flag...)
		}
	}
	return command
}

func (w *writer) preflight(plan planFlags) remedy.Command {
	command := w.repeat(plan(w.scoped("preflight")), slices.Concat(gateFlags, healthFlags)...)
	if len(w.cures()) > 0 && !slices.Contains(w.Flags["fail-scope"], "plan") {
		return command.With("--fail-scope", "plan")
	}
	return command
}

func (w *writer) snapshot(file string, plan planFlags) remedy.Command {
	return plan(w.scoped("snapshot", "--output-file", file))
}

func (w *writer) verify(file string) remedy.Command {
	return w.repeat(w.doctor("verify", "--before", file, "--wait", rollTime), gateFlags...)
}

// wholeFleet is the same plan without its scope.
func (w *writer) wholeFleet() remedy.Command {
	w.Flags = maps.Clone(w.Flags)
	delete(w.Flags, "only-changed")
	return w.wholePlan(w.doctor("plan-upgrade", "-o", "markdown"))
}

// target plans the providers' move to one release, with the core if one is given.
func (w *writer) target(version, core string) planFlags {
	return func(command remedy.Command) remedy.Command {
		if release.Base(version) != "" || len(w.Flags["to"]) > 0 {
			command = command.With("--to", version)
		}
		if version == w.report.Provider.Target {
			command = w.repeat(command, "capz-source")
		}
		if core != "" {
			command = command.With("--core-to", core)
		}
		var gates []string
		for _, name := range slices.Sorted(maps.Keys(w.Gates)) {
			gates = append(gates, name+"="+strconv.FormatBool(w.Gates[name]))
		}
		if len(gates) > 0 {
			command = command.With("--feature-gates", strings.Join(gates, ","))
		}
		return command
	}
}

// wholePlan plans all that this plan did.
func (w *writer) wholePlan(command remedy.Command) remedy.Command {
	if provider := w.report.Provider; len(w.report.Path) > 0 || len(w.Flags["to"]) > 0 || len(w.Gates) > 0 {
		command = w.target(provider.Target, provider.CoreTarget)(command)
	}
	if w.KubernetesVersion != "" {
		command = command.With("--kubernetes-version", w.KubernetesVersion)
	}
	paths := slices.DeleteFunc(slices.Clone(w.Flags["with"]), func(path string) bool { return path == "-" })
	for _, path := range paths {
		command = command.With("--with", path)
	}
	if w.Manifests && (len(paths) == 0 || len(paths) < len(w.Flags["with"])) {
		// They came from standard input, or through the Go API.
		command = command.With("--with").WithVariable(manifestsVariable)
	}
	return w.repeat(command, changeFlags...)
}

// ignoring waives one code for the groups that the plan expects to raise it.
func ignoring(command remedy.Command, code string, groups []*fleet.Group) remedy.Command {
	var keys []string
	for _, g := range groups {
		keys = append(keys, g.Key())
	}
	var words []string
	for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
		words = append(words, "--ignore", code+"="+key)
	}
	return command.With(words...)
}

// variables says what to set each shell variable to.
var variables = [][2]string{
	{remedy.ManagementVariable, "the management cluster's context"},
	{remedy.ClusterctlVariable, "a kubeconfig whose current context has the server and the identity of this plan, since clusterctl takes no flags for those"},
	{manifestsVariable, "a saved copy of the proposed manifests"},
	{"KUBE_SERVER", "the plan's --server"},
	{"KUBE_TOKEN", "the plan's --token"},
	{"KUBE_PASSWORD", "the plan's --password"},
}

// preface says how to run the steps, and which variables they need.
func preface(steps []report.RunbookStep) report.RunbookStep {
	text := "Run the lines in order, and stop at the first that fails."
	for _, variable := range variables {
		uses := func(command string) bool { return strings.Contains(command, "${"+variable[0]+":?}") }
		if slices.ContainsFunc(steps, func(step report.RunbookStep) bool { return slices.ContainsFunc(step.Commands, uses) }) {
			text += " Set " + variable[0] + " to " + variable[1] + "."
		}
	}
	return report.RunbookStep{Stage: report.StageBefore, Title: "How to run this", Text: text}
}
