package runbook

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
)

const (
	finalSnapshot = "before.json.gz"
	// rollTime is how long a step waits for machines to be replaced.
	rollTime = "2h"
)

// The plan's flags, by the commands that repeat them. Those of input files and output formats are never repeated.
var (
	readFlags = []string{
		"workload-context", "read-nodes", "no-azure", "require-azure", "azure-auth", "azure-endpoint", "timeout", "assume-release", "allow-incomplete",
		"as", "as-uid", "as-group", "cluster", "user", "server", "certificate-authority", "client-certificate", "client-key",
		"insecure-skip-tls-verify", "tls-server-name", "request-timeout",
	}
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
	if !w.upgraded {
		command = w.repeat(command, "from")
	}
	return command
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
	return w.repeat(plan(w.scoped("preflight")), slices.Concat(gateFlags, healthFlags)...)
}

func (w *writer) snapshot(file string, plan planFlags) remedy.Command {
	return plan(w.scoped("snapshot", "--output-file", file))
}

func (w *writer) verify(file string) remedy.Command {
	return w.repeat(w.doctor("verify", "--before", file, "--wait", rollTime), gateFlags...)
}

func (w *writer) wholeFleet() remedy.Command {
	w.Flags = maps.Clone(w.Flags)
	delete(w.Flags, "only-changed")
	return w.wholePlan()(w.doctor("plan-upgrade", "-o", "markdown"))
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
func (w *writer) wholePlan() planFlags {
	return func(command remedy.Command) remedy.Command {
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
			command = command.With("--with").WithVariable("MANIFESTS")
		}
		return w.repeat(command, changeFlags...)
	}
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
