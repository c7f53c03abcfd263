package finding

import (
	"encoding/json"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/shell"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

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
func Verb(f *fleet.Fleet, verb string, o *state.Object, args ...string) shell.Command {
	return f.Kubectl(f.Namespace(o), verb, Resource(o), o.Metadata.Name).With(args...)
}

// Patch is a merge patch on an object.
func Patch(f *fleet.Fleet, o *state.Object, patch string) shell.Command {
	return Verb(f, "patch", o, "--type", "merge", "-p", patch)
}

// PinCommand applies a pin to a pool.
func PinCommand(f *fleet.Fleet, pool *fleet.Pool, pin report.Pin) shell.Command {
	patch, err := json.Marshal(pin)
	if err != nil {
		return ""
	}
	return Patch(f, &pool.AMP.Object, string(patch))
}

// PausePool stops CAPZ from writing the scale set and from choosing machines to delete.
func PausePool(f *fleet.Fleet, pool *fleet.Pool) shell.Command {
	return Verb(f, "annotate", &pool.AMP.Object, state.AnnotationPaused+"=true", "--overwrite")
}

// ResumePool undoes PausePool.
func ResumePool(f *fleet.Fleet, pool *fleet.Pool) shell.Command {
	return Verb(f, "annotate", &pool.AMP.Object, state.AnnotationPaused+"-")
}

// StopChurn takes away the budget with which a pool replaces machines that only look outdated.
func (d *Draft) StopChurn(f *fleet.Fleet, pool *fleet.Pool, maxSurge int) *Draft {
	budget := `"maxUnavailable":0`
	if maxSurge <= 0 {
		// The webhook refuses 0 for both.
		budget = `"maxSurge":1,` + budget
	}
	return d.Do("Stop the churn: with maxUnavailable 0 the spelling is harmless.",
		Patch(f, &pool.AMP.Object, `{"spec":{"strategy":{"rollingUpdate":{`+budget+`}}}}`), "later rolls need room for a surge node")
}
