package release

import (
	"reflect"
	"slices"
)

// ChangesFrom names, in a few words each, the modelled behaviours in which a release differs from another.
func (r Release) ChangesFrom(other Release) []string {
	var names []string
	add := func(differs bool, name string) {
		if differs {
			names = append(names, name)
		}
	}
	a, b := r.Behaviour, other.Behaviour
	_, hasGate := r.Gates[SkipModelGate]
	_, hadGate := other.Gates[SkipModelGate]
	add(!reflect.DeepEqual(r.Images.Linux, other.Images.Linux), "Linux image")
	add(!reflect.DeepEqual(r.Images.Windows, other.Images.Windows), "Windows image")
	add(a.ModelComparison != b.ModelComparison, "model comparison")
	add(hasGate != hadGate, "skip gate")
	add(a.TracksDuringOperation != b.TracksDuringOperation || a.ForgetsFailedOperation != b.ForgetsFailedOperation, "operations")
	add(a.MarksFailedInstances != b.MarksFailedInstances, "failure marks")
	add(a.TokenRefresh != b.TokenRefresh, "token refresh")
	add(a.DeleteAnnotation != b.DeleteAnnotation || a.PoolMachines != b.PoolMachines, "deletion")
	add(a.Selection != b.Selection, "selection")
	add(a.Staleness != b.Staleness, "staleness")
	add(a.ReadyWhileUpdating != b.ReadyWhileUpdating || a.ReadyWhenFailed != b.ReadyWhenFailed, "readiness")
	add(r.CoreAPI != other.CoreAPI, "core API")
	return names
}

// DriftIn gives one phrase for each function or value of those topics that is not as modelled. With no topic it gives them all.
func (r Release) DriftIn(topics ...Topic) []string {
	var phrases []string
	for _, drift := range r.Drift {
		phrase := drift.Name + " " + drift.Why
		if (len(topics) == 0 || slices.Contains(topics, drift.Topic)) && !slices.Contains(phrases, phrase) {
			phrases = append(phrases, phrase)
		}
	}
	return phrases
}
