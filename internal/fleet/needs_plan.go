package fleet

import (
	"github.com/capz-doctor/capz-doctor/internal/rules/image"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// NeedKind accounts for a kind that only some plans rest on.
func (l *Ledger) NeedKind(kind string) {
	l.consult(state.ReadKind, kind, report.Gap{What: kind + " objects"})
}

// NeedImageHardware accounts for the read that gives a gallery image's generation and architecture.
func (l *Ledger) NeedImageHardware(account state.Account, location string, ref report.Image) {
	want := state.ImageWant{Account: account, Location: location, Image: ref}
	l.consult(state.ReadDefinition, want.Key(), report.Gap{What: "the definition of image " + image.Label(ref)})
}

// Budgets asks for a workload cluster's disruption budgets and their pods, and reports whether they were read live.
func (l *Ledger) Budgets(c *Cluster) bool {
	gap := report.Gap{What: "PodDisruptionBudgets and Pods", Namespace: c.Namespace, Cluster: c.Name}
	if l.consult(state.ReadBudgets, c.Key(), gap) && l.fleet.Live() {
		l.Wants.Workloads = append(l.Wants.Workloads, state.WorkloadWant{Cluster: c.Key()})
	}
	return l.fleet.Read(state.ReadBudgets, c.Key()).Outcome == state.OK
}
