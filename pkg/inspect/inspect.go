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

// DefaultStuckAfter is what a StuckAfter of zero stands for.
const DefaultStuckAfter = analysis.DefaultStuckAfter

// Options mean what the flags of the same names do. The zero value is ready to use.
type Options struct {
	// Name is a cluster, group, machine or node.
	Name                             string
	Namespace, ClusterName, Selector string
	From, AssumeRelease              string
	StuckAfter                       time.Duration
	RequireAzure                     bool
}

// Run inspects a snapshot. A report with gaps is incomplete: check them before
// you trust an absence of findings.
func Run(observed *snapshot.Snapshot, options Options) (*report.Report, error) {
	query, err := options.Query()
	if err != nil {
		return nil, err
	}
	return query.Run(observed)
}

// Query checks the options, for a caller that has no snapshot yet or has several.
func (o Options) Query() (*snapshot.Query, error) {
	sealed, err := analysis.Seal(analysis.Request{
		Command:      report.CommandInspect,
		Catalogue:    release.Embedded(),
		Scope:        state.Scope{Namespace: o.Namespace, Cluster: o.ClusterName, Selector: o.Selector},
		From:         o.From,
		Assume:       o.AssumeRelease,
		RequireAzure: o.RequireAzure,
		Inspect:      &analysis.Inspect{Name: o.Name, StuckAfter: o.StuckAfter},
	})
	return (*snapshot.Query)(sealed), err
}
