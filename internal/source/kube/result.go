package kube

import "github.com/capz-doctor/capz-doctor/internal/state"

// result is one read with its objects. Reads run concurrently, so each collects
// its own, and they join the State in a fixed order.
type result struct {
	read    state.Read
	objects state.Kubernetes
}

func kindResult(kind state.Kind, outcome state.Outcome) result {
	return result{read: state.Read{Subject: state.ReadKind, Key: kind.Name, Outcome: outcome}}
}

// listResult is OK with the objects, or Failed if there is a failure.
func listResult(kind state.Kind, objects state.Kubernetes, failed *failure) result {
	r := kindResult(kind, state.OK)
	r.objects = objects
	if failed != nil {
		r.read.Outcome, r.read.Why, r.read.Shared = state.Failed, failed.why, failed.shared
	}
	return r
}

func (r result) addTo(st *state.State) {
	st.Reads = append(st.Reads, r.read)
	st.Kubernetes.Merge(r.objects)
}
