package plan

import (
	"errors"

	"github.com/capz-doctor/capz-doctor/internal/analysis"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/pkg/snapshot"
)

// VerifyOptions mean what verify's flags of the same names do.
type VerifyOptions struct {
	// Before is a snapshot that the snapshot command stored.
	Before *snapshot.Snapshot
	// Each part of the scope that is left empty is Before's.
	Namespace, ClusterName, Selector string
	From, AssumeRelease              string
	RequireAzure                     bool
}

// Verify compares the fleet now with a snapshot that the snapshot command stored, and with its prediction.
func Verify(before, now *snapshot.Snapshot) (*report.Report, error) {
	query, err := VerifyOptions{Before: before}.Query()
	if err != nil {
		return nil, err
	}
	return query.Run(now)
}

// Query checks the options. Run the query on a snapshot of the fleet now.
func (o VerifyOptions) Query() (*snapshot.Query, error) {
	before := (*state.Sealed)(o.Before).Open()
	if before == nil {
		return nil, errors.New("the earlier snapshot is empty; get one from snapshot.Load")
	}
	sealed, err := analysis.Seal(analysis.Request{
		Command:      report.CommandVerify,
		Catalogue:    release.Embedded(),
		Scope:        before.Scope.Within(state.Scope{Namespace: o.Namespace, Cluster: o.ClusterName, Selector: o.Selector}),
		From:         o.From,
		Assume:       o.AssumeRelease,
		RequireAzure: o.RequireAzure,
		Before:       before,
	})
	return (*snapshot.Query)(sealed), err
}
