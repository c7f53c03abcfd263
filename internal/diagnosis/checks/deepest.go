package checks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/text"
)

// conditionOn is a condition with the object that has it.
type conditionOn struct {
	object *state.Object
	state.Condition
}

func conditionsOn(o *state.Object, conditions state.Conditions) []conditionOn {
	listed := make([]conditionOn, len(conditions))
	for n, c := range conditions {
		listed[n] = conditionOn{o, c}
	}
	return listed
}

var (
	// activities are the conditions that are False when all is well.
	activities = []string{"RollingOut", "ScalingUp", "ScalingDown", "Remediating", "Paused", "Deleting", "Updating"}
	// summaries only repeat other conditions, or count machines.
	summaries = []string{
		"Ready", "Available", "MachinesReady", "ReplicasReady", "Resized", "ScaleSetDesiredReplicas", "WorkersAvailable", "ControlPlaneAvailable",
		"UpToDate", "MachinesUpToDate", "MachinesSpecUpToDate", "ScaleSetModelUpdated", "WorkerMachinesReady", "ControlPlaneMachinesReady",
	}
)

// telling ranks how much a condition says of why its object is not ready. 0 is nothing.
func telling(c state.Condition) int {
	waits := strings.HasPrefix(c.Reason, "WaitingFor") || strings.HasPrefix(c.Message, "Waiting for") || strings.Contains(c.Reason, "Scaling")
	switch {
	case c.Status == "True" || slices.Contains(activities, c.Type) || c.Reason == "" && c.Message == "":
		return 0
	case slices.Contains(summaries, c.Type) && (c.Type != "Ready" || waits || c.Message == ""):
		return 0
	case waits && slices.Contains([]string{"InfrastructureReady", "NodeHealthy", "NodeReady"}, c.Type), waits && c.Status != "False":
		return 0
	case waits || c.Message == "":
		return 1
	case c.Type == "Ready":
		return 2
	}
	return 3
}

// deepest returns the condition that says most, given them from the deepest object up. Its object is nil if none says anything.
func deepest(layers ...[]conditionOn) conditionOn {
	var best conditionOn
	for _, layer := range layers {
		for _, c := range layer {
			// A deeper object's own words beat a copy of them further up.
			if rank := telling(c.Condition); rank > telling(best.Condition) && (best.object == c.object || telling(best.Condition) < 2) {
				best = c
			}
		}
	}
	return best
}

func instanceConditions(i *fleet.Instance) []conditionOn {
	var conditions []conditionOn
	if infra, status := i.Infra(); infra != nil {
		conditions = conditionsOn(infra, status.Conditions)
	}
	if i.Machine != nil {
		conditions = append(conditions, conditionsOn(&i.Machine.Object, i.Machine.Status.AllConditions())...)
	}
	return conditions
}

func resourceConditions(resources []*state.ASOResource) []conditionOn {
	var conditions []conditionOn
	for _, resource := range resources {
		conditions = append(conditions, conditionsOn(&resource.Object, resource.Status.Conditions)...)
	}
	return conditions
}

func groupConditions(g *fleet.Group) []conditionOn {
	var conditions []conditionOn
	if g.AKS != nil {
		conditions = resourceConditions(g.AKS.Resources)
	}
	conditions = append(conditions, conditionsOn(g.Object, g.InfraConditions())...)
	for _, set := range g.MachineSets {
		conditions = append(conditions, conditionsOn(&set.Object, set.Status.AllConditions())...)
	}
	// With external etcd, EtcdClusterHealthy is Unknown for good.
	own := slices.DeleteFunc(slices.Clone(g.CoreStatus().AllConditions()), func(c state.Condition) bool { return c.Status != "False" })
	return append(conditions, conditionsOn(g.Owner(), own)...)
}

// quote puts a condition in a finding's detail and evidence. It reports false for none.
func quote(d *finding.Draft, c conditionOn) bool {
	if c.object == nil {
		return false
	}
	sawCondition(d, c.object, c.Condition)
	said := cmp.Or(c.Message, c.Reason)
	if d.AzureError = finding.ErrorInText(c.Message); d.AzureError != nil {
		// The error's own message is shown with it, and the rest is CAPZ's wrapping.
		said = cmp.Or(d.AzureError.Code, said)
	}
	d.Detail = finding.Name(c.object) + " " + c.Type + ": " + text.Clip(said, 300)
	return true
}
