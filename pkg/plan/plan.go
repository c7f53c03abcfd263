// Package plan predicts what a provider upgrade or a proposed change does to a
// fleet, and verifies the prediction afterwards.
package plan

import (
	"errors"

	"github.com/capz-doctor/capz-doctor/internal/analysis"
	"github.com/capz-doctor/capz-doctor/internal/planning"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/pkg/snapshot"
)

// Options mean what the flags of the same names do. The zero value plans for the installed release.
type Options struct {
	To, From, CoreTo string
	AssumeRelease    string
	// FeatureGates are the target's. With nil, the worse of the installed gates and the target's defaults is reported.
	FeatureGates map[string]bool

	KubernetesVersion string
	// With holds proposed manifests.
	With *snapshot.Snapshot

	Namespace, ClusterName, Selector string
	RequireAzure                     bool
}

// Run plans on a snapshot. A report with gaps is incomplete.
func Run(observed *snapshot.Snapshot, options Options) (*report.Report, error) {
	return analysis.RunSealed((*state.Sealed)(observed), analysis.Request{
		Command: "plan-upgrade", Catalogue: release.Embedded(), From: options.From, Assume: options.AssumeRelease, RequireAzure: options.RequireAzure,
		Scope: state.Scope{Namespace: options.Namespace, Cluster: options.ClusterName, Selector: options.Selector},
		Plan: &analysis.Plan{
			To: options.To, CoreTo: options.CoreTo, Gates: options.FeatureGates,
			Change: planning.Change{Manifests: (*state.Sealed)(options.With).Open(), KubernetesVersion: options.KubernetesVersion},
		},
	})
}

// Verify compares the fleet now with a snapshot that the snapshot command stored, and with its prediction.
func Verify(before, now *snapshot.Snapshot) (*report.Report, error) {
	earlier := (*state.Sealed)(before).Open()
	if earlier == nil {
		return nil, errors.New("the earlier snapshot is empty; get one from snapshot.Load")
	}
	return analysis.RunSealed((*state.Sealed)(now), analysis.Request{Command: "verify", Catalogue: release.Embedded(), Scope: earlier.Scope, Before: earlier})
}
