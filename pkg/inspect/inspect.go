// Package inspect reports what is wrong with a fleet now.
package inspect

import (
	"time"

	"github.com/capz-doctor/capz-doctor/internal/analysis"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/pkg/snapshot"
)

// Options mean what the flags of the same names do. The zero value is ready to use.
type Options struct {
	// Name is a cluster, pool, machine or node.
	Name                             string
	Namespace, ClusterName, Selector string
	From                             string
	StuckAfter                       time.Duration
	RequireAzure                     bool
}

// Run inspects a snapshot. A report with gaps is incomplete: check them before trusting an absence of findings.
func Run(observed *snapshot.Snapshot, options Options) (*report.Report, error) {
	return analysis.RunSealed((*state.Sealed)(observed), analysis.Request{
		Command: "inspect", Catalogue: release.Embedded(), From: options.From, RequireAzure: options.RequireAzure,
		Scope:   state.Scope{Namespace: options.Namespace, Cluster: options.ClusterName, Selector: options.Selector},
		Inspect: &analysis.Inspect{Name: options.Name, StuckAfter: options.StuckAfter},
	})
}
