package remedy

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/state"
)

// RemoveCondition takes one condition out of a status. It fails if another has taken that place.
func RemoveCondition(f *fleet.Fleet, o *state.Object, at int, conditionType string) Command {
	patch := fmt.Sprintf(`[{"op":"test","path":"/status/conditions/%d/type","value":%q},{"op":"remove","path":"/status/conditions/%[1]d"}]`, at, conditionType)
	return Verb(f, "patch", o, "--subresource", "status", "--type", "json", "-p", patch)
}

// ScalePool sets the replicas of a pool's MachinePool.
func ScalePool(f *fleet.Fleet, pool *fleet.Pool, replicas int) Command {
	return Patch(f, pool.MachinePool, fmt.Sprintf(`{"spec":{"replicas":%d}}`, replicas))
}

// Unpin removes the image from a pool's spec.
func Unpin(f *fleet.Fleet, pool *fleet.Pool) Command {
	return Patch(f, pool.Object, `{"spec":{"template":{"image":null}}}`)
}

// SetVersion sets the Kubernetes version at a path such as spec.version.
func SetVersion(f *fleet.Fleet, o *state.Object, path, version string) Command {
	patch, _ := json.Marshal(version) // a string always encodes
	names := strings.Split(path, ".")
	return Patch(f, o, `{"`+strings.Join(names, `":{"`)+`":`+string(patch)+strings.Repeat("}", len(names)))
}

// AwaitField waits until a field of an object, such as status.version, has a value.
func AwaitField(f *fleet.Fleet, o *state.Object, path, value, timeout string) Command {
	return Verb(f, "wait", o, "--for", "jsonpath={."+path+"}="+value, "--timeout", timeout)
}

// All joins commands into one line that stops at the first failure.
func All(commands []Command) Command {
	var lines []string
	for _, command := range commands {
		lines = append(lines, command.String())
	}
	return Command(strings.Join(lines, " && "))
}

// Doctor starts a command of this tool against the live management cluster.
func Doctor(f *fleet.Fleet, words ...string) Command {
	return Management(f, "--context", append([]string{"capz-doctor"}, words...)...)
}
