package snapshot

import (
	"errors"

	"github.com/capz-doctor/capz-doctor/internal/analysis"
	"github.com/capz-doctor/capz-doctor/internal/output/summary"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// Query is the Options of package inspect or plan, checked and ready to run on
// any number of snapshots. It is opaque, and safe for concurrent use.
type Query analysis.Sealed

var errEmpty = errors.New("the snapshot is empty; get one from snapshot.Load")

// Run answers the query. A report with gaps is incomplete: check them before
// you trust an absence of findings.
func (q *Query) Run(observed *Snapshot) (*report.Report, error) {
	st := (*state.Sealed)(observed).Open()
	if st == nil {
		return nil, errEmpty
	}
	r, _, err := analysis.Run(st, (*analysis.Sealed)(q).Open())
	if err != nil {
		return nil, err
	}
	summary.Fill(r)
	return r, nil
}

// OnlyInspects reports whether the query neither plans nor verifies.
func (q *Query) OnlyInspects() bool {
	request := (*analysis.Sealed)(q).Open()
	return request.Plan == nil && request.Before == nil
}

// Record returns what the snapshot command stores: the query's scope and nothing
// else, with the prediction of the report that Run gave for the same snapshot.
func (q *Query) Record(observed *Snapshot, r *report.Report) (*Snapshot, error) {
	st := (*state.Sealed)(observed).Open()
	if st == nil {
		return nil, errEmpty
	}
	record, err := analysis.Snapshot(st, (*analysis.Sealed)(q).Open(), r)
	return (*Snapshot)(state.Seal(record)), err
}
