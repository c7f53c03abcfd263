package kube

import (
	"net/http"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

// result is one read with its objects. Reads run concurrently, so each collects
// its own, and they join the State in a fixed order.
type result struct {
	read    state.Read
	objects state.Kubernetes
}

func kindResult(kind state.Kind, outcome state.Outcome) result {
	return result{read: state.Read{Subject: state.ReadKind, Key: kind.Name, Outcome: outcome}}
}

// listResult is OK with the objects, or Failed if there is a failure. Being
// refused a kind that older roles lack is Skipped, and names the rule to add.
func listResult(kind state.Kind, objects state.Kubernetes, failed *failure) result {
	r := kindResult(kind, state.OK)
	r.objects = objects
	if failed == nil {
		return r
	}
	r.read.Outcome, r.read.Why, r.read.Shared = state.Failed, failed.why, failed.shared
	if kind.Optional && failed.status == http.StatusForbidden {
		r.read.Outcome, r.read.Needs = state.Skipped, "list "+kind.Resource()
	}
	return r
}

func addResults(st *state.State, results []result) {
	for _, r := range results {
		st.Reads = append(st.Reads, r.read)
		st.Kubernetes.Merge(r.objects)
	}
}
