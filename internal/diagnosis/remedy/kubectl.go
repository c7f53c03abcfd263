package remedy

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// managementVariable stands in for the context where the State was not read live.
const managementVariable = "MGMT_CONTEXT"

// Management starts a command against the management cluster, naming its context with the given flag.
func Management(f *fleet.Fleet, contextFlag string, words ...string) Command {
	command := withKubeconfig(f, New(words...))
	switch {
	case f.State.Context != "":
		return command.With(contextFlag, f.State.Context)
	case f.Live():
		// Inside a pod there is no context to name.
		return command
	}
	return command.With(contextFlag).WithVariable(managementVariable)
}

// Kubectl starts a kubectl command in a namespace of the management cluster.
func Kubectl(f *fleet.Fleet, namespace string, words ...string) Command {
	return Management(f, "--context", append([]string{"kubectl"}, words...)...).With("-n", namespace)
}

// WorkloadKubectl starts a kubectl command against a workload cluster.
func WorkloadKubectl(f *fleet.Fleet, c *fleet.Cluster, words ...string) Command {
	command := New("kubectl").With(words...)
	if context := cmp.Or(f.State.WorkloadContexts[c.Key()], f.State.WorkloadContexts[c.Name]); context != "" {
		return withKubeconfig(f, command).With("--context", context)
	}
	return command.With("--context").WithVariable(cmp.Or(c.Name, "WORKLOAD") + "_CONTEXT")
}

func withKubeconfig(f *fleet.Fleet, command Command) Command {
	if f.State.Kubeconfig == "" {
		return command
	}
	return command.With("--kubeconfig", f.State.Kubeconfig)
}

// Resource names an object's kind for kubectl. Cluster API's kinds get their
// group, since other projects have a Machine and a Cluster too.
func Resource(o *state.Object) string {
	kind := strings.ToLower(o.Kind)
	if strings.HasPrefix(o.APIVersion, "cluster.x-k8s.io/") {
		return kind + ".cluster.x-k8s.io"
	}
	return kind
}

// Verb is a kubectl command on one object.
func Verb(f *fleet.Fleet, verb string, o *state.Object, args ...string) Command {
	return Kubectl(f, f.Namespace(o), verb, Resource(o), o.Metadata.Name).With(args...)
}

// Patch is a merge patch on an object.
func Patch(f *fleet.Fleet, o *state.Object, patch string) Command {
	return Verb(f, "patch", o, "--type", "merge", "-p", patch)
}

// PinCommand applies a pin to a pool.
func PinCommand(f *fleet.Fleet, pool *fleet.Pool, pin report.Pin) Command {
	patch, err := json.Marshal(pin)
	if err != nil {
		return ""
	}
	return Patch(f, pool.Object, string(patch))
}

// PausePool stops CAPZ from writing the scale set and from choosing machines to delete.
func PausePool(f *fleet.Fleet, pool *fleet.Pool) Command {
	return Verb(f, "annotate", pool.Object, state.AnnotationPaused+"=true", "--overwrite")
}

// ResumePool undoes PausePool.
func ResumePool(f *fleet.Fleet, pool *fleet.Pool) Command {
	return Verb(f, "annotate", pool.Object, state.AnnotationPaused+"-")
}
