package remedy

import (
	"encoding/json"
	"fmt"

	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// Upgrade upgrades CAPZ, and with it the core if one is named.
func Upgrade(f *fleet.Fleet, version, core string) Command {
	if operator := f.Install.Managed[state.ProviderCAPZ]; operator != nil {
		patch, _ := json.Marshal(version) // a string always encodes
		return Patch(f, &operator.Object, `{"spec":{"version":`+string(patch)+`}}`)
	}
	command := Management(f, "--kubeconfig-context", "clusterctl", "upgrade", "apply")
	if core != "" {
		command = command.With("--core", "cluster-api:"+core, "--bootstrap", "kubeadm:"+core, "--control-plane", "kubeadm:"+core)
	}
	return command.With("--infrastructure", "azure:"+version)
}

// RemoveCondition takes one condition out of a status. It fails if another has taken that place.
func RemoveCondition(f *fleet.Fleet, o *state.Object, at int, conditionType string) Command {
	patch := fmt.Sprintf(`[{"op":"test","path":"/status/conditions/%d/type","value":%q},{"op":"remove","path":"/status/conditions/%[1]d"}]`, at, conditionType)
	return Verb(f, "patch", o, "--subresource", "status", "--type", "json", "-p", patch)
}

// ScalePool sets the replicas of a pool's MachinePool.
func ScalePool(f *fleet.Fleet, pool *fleet.Pool, replicas int) Command {
	return Patch(f, pool.MachinePool, fmt.Sprintf(`{"spec":{"replicas":%d}}`, replicas))
}

// Doctor is a command of this tool, on the scope and the cluster of a report.
func Doctor(input report.Input, words ...string) Command {
	command := New("capz-doctor").With(words...)
	for _, flag := range [][]string{{"-n", input.Namespace}, {"--cluster-name", input.ClusterName}, {"-l", input.Selector}, {"--context", input.Context}} {
		if flag[1] != "" {
			command = command.With(flag...)
		}
	}
	if input.Origin == "live" {
		return command
	}
	return command.With("--context").WithVariable(managementVariable)
}
