package summary_test

import (
	"testing"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/output/summary"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

func TestThePlansHeadlineCountsEveryKindOfGroup(t *testing.T) {
	plan := func(verdict report.Verdict, replaced, removed int) *report.Plan {
		return &report.Plan{Verdict: verdict, Cause: report.CauseChange, Nodes: new(3), NodesReplaced: &replaced, NodesRemoved: removed}
	}
	same, roll := plan(report.Unchanged, 0, 0), plan(report.Roll, 3, 0)
	refused := []report.Finding{{Code: code.ChangeRejected, Severity: report.Error, Analysis: report.AnalysisPlan}}
	for want, c := range map[string]struct {
		pool, plane *report.Plan
		findings    []report.Finding
		gaps        []report.Gap
	}{
		"NO ROLL: applying it replaces no node in 2 groups.":                                      {pool: same, plane: same},
		"NODES ROLL: applying it replaces 3 of 6 nodes, in 1 of 1 control plane.":                 {pool: same, plane: roll},
		"NODES ROLL: applying it replaces 6 of 6 nodes, in 1 of 1 control plane and 1 of 1 pool.": {pool: roll, plane: roll},
		"NODES REMOVED: applying it removes 2 nodes from 1 of 1 pool.":                            {pool: plan(report.Unchanged, 0, 2), plane: same},
		"STOP: applying it will be refused for 1 object.":                                         {pool: same, plane: same, findings: refused},
		"UNKNOWN: applying it has an unknown effect on 1 of 1 control plane.":                     {pool: same, plane: plan(report.Unknown, 0, 0)},
		"UNKNOWN: applying it has an effect that is not known; see the gaps.":                     {pool: same, plane: same, gaps: []report.Gap{{Kind: report.GapVerdict}}},
	} {
		r := &report.Report{
			Command: report.CommandPlan, Provider: report.Provider{Installed: "v1.26.0", Target: "v1.26.0", Change: "it"}, Findings: c.findings, Gaps: c.gaps,
			Pools: []report.Pool{{Plan: c.pool}}, MachineGroups: []report.MachineGroup{{Role: report.RoleControlPlane, Plan: c.plane}},
		}
		if summary.Fill(r); r.Summary.Sentence != want {
			t.Errorf("got %q, want %q", r.Summary.Sentence, want)
		}
	}
}

func TestGroupsThatOneFindingStopsAreOneTrouble(t *testing.T) {
	r := &report.Report{Command: report.CommandInspect}
	fault := func(id, name, pool, cause string, usable int) {
		r.Findings = append(r.Findings, report.Finding{ID: id, Code: name, Summary: id, Severity: report.Error, Analysis: report.AnalysisInspect, Pool: pool, CausedBy: cause})
		if pool != "" {
			r.Pools = append(r.Pools, report.Pool{Name: pool, Desired: new(9), Usable: &usable})
		}
	}
	fault("a few lost", code.GroupShort, "a", "", 8)
	fault("many lost", code.GroupShort, "b", "", 2)
	fault("c", code.GroupShort, "c", "controller", 8)
	fault("d", code.GroupShort, "d", "controller", 8)
	fault("controller", code.ControllerDown, "", "", 0)
	summary.Fill(r)
	troubles := r.Summary.Troubles
	if len(troubles) != 3 || len(troubles[0].Places) != 3 || troubles[0].Cause != "controller" || troubles[1].Cause != "many lost" {
		t.Errorf("got %+v", troubles)
	}
}
