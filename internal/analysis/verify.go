package analysis

import (
	"errors"
	"fmt"

	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/planning"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

func (a *analyser) verify(options planning.Options) error {
	if !a.Before.FromSnapshot {
		return errors.New("--before is not a snapshot; make one with capz-doctor snapshot --output-file FILE")
	}
	before, err := fleet.Join(a.Before, a.Scope)
	if err != nil {
		return fmt.Errorf("in the snapshot, %w", err)
	}
	if prediction := a.Before.Prediction; prediction != nil && prediction.Target != "" {
		a.report.Provider.Target = prediction.Target
		if a.installed.Name != "" && a.installed.Name != prediction.Target {
			a.note("The snapshot predicts %s, but %s is installed.", prediction.Target, a.installed.Name)
		}
	}
	a.addPools(before)
	a.findings.Analysis = report.AnalysisVerify
	results := planning.Verify(before, a.fleet, a.ledger, a.findings, options)
	for i := range a.report.Pools {
		pool := &a.report.Pools[i]
		pool.Verification = results[pool.Namespace+"/"+pool.Name]
	}
	return nil
}
