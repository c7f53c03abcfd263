package analysis

import (
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/planning"
	"github.com/capz-doctor/capz-doctor/internal/planning/runbook"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

func (a *analyser) plan(options planning.Options) error {
	if change := a.Plan.Change; change.Manifests != nil || change.KubernetesVersion != "" {
		proposed, notes, err := planning.Overlay(a.fleet, change)
		if err != nil {
			return err
		}
		if options.Proposed, err = fleet.Join(proposed, a.Scope); err != nil {
			return err
		}
		a.report.Notes = append(a.report.Notes, notes...)
		a.report.Provider.Change = describeChange(change)
		a.addPools(options.Proposed)
	}
	a.findings.Analysis = report.AnalysisPlan
	result := planning.Run(a.fleet, a.ledger, a.findings, options)
	for i := range a.report.Pools {
		pool := &a.report.Pools[i]
		pool.Plan = result.Plans[pool.Namespace+"/"+pool.Name]
	}
	a.addGroups(result.Groups)
	a.report.Path = result.Path
	a.report.Notes = append(a.report.Notes, result.Notes...)
	a.report.Runbook = runbook.Write(a.report)
	return nil
}

func describeChange(change planning.Change) string {
	var parts []string
	if change.KubernetesVersion != "" {
		parts = append(parts, "Kubernetes "+change.KubernetesVersion)
	}
	if change.Manifests != nil {
		parts = append(parts, "the proposed manifests")
	}
	return strings.Join(parts, " and ")
}
