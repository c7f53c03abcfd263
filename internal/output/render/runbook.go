package render

import (
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// runbook lays out a plan as the steps of a change request.
func (p *page) runbook() {
	r := p.report
	inSteps := map[string]bool{}
	for _, step := range r.Runbook {
		for _, command := range step.Commands {
			inSteps[command] = true
		}
	}
	p.heading(2, "What to expect")
	p.expectations()

	p.heading(2, "Before")
	if findings := shown(r, false, report.AnalysisPlan); len(findings) > 0 {
		p.heading(3, "Deal with these findings")
		p.findings(findings, inSteps)
	}
	p.stage(report.StageBefore)
	p.heading(2, "Apply")
	p.stage(report.StageApply)
	p.heading(2, "Verify")
	p.stage(report.StageVerify)
}

func (p *page) stage(stage report.Stage) {
	for _, step := range p.report.Runbook {
		switch {
		case step.Stage != stage:
			continue
		case step.Title == "":
			p.paragraph(step.Text)
		case stage == report.StageApply:
			p.labelled(escape(step.Title), step.Text)
		default:
			p.heading(3, step.Title)
			p.paragraph(step.Text)
		}
		p.code(step.Commands...)
	}
}

func (p *page) expectations() {
	var rows [][]string
	var unchanged []string
	for _, pool := range plannedPools(p.report) {
		if pool.Plan.Verdict == report.Unchanged {
			unchanged = append(unchanged, poolPath(pool))
			continue
		}
		row := planCells(pool)
		why := pool.Plan.Reason
		if len(pool.Plan.HeldBy) > 0 {
			why += "; held by " + strings.Join(pool.Plan.HeldBy, " and ")
		}
		row[0] = poolPath(pool)
		rows = append(rows, append(row, why))
	}
	p.table([]string{"Pool", "Verdict", "Nodes", "Waves", "Today", "After", "Why"}, rows)
	if len(rows) > 0 {
		p.paragraph("This is without pins. The pools start together, and waves are estimates.")
	}
	if len(unchanged) > 0 {
		p.labelled("Unchanged:", text.List(unchanged, manyPools))
	}
	rows = nil
	for _, group := range p.report.MachineGroups {
		if group.CurrentLabel != group.TargetLabel {
			rows = append(rows, groupCells(group))
		}
	}
	p.table([]string{"Machine group", "Next machine today", "After"}, rows)
	p.list(planNotes(p.report))
}
