package render

import (
	"slices"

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
	p.titledStage("Apply", report.StageApply)
	p.titledStage("Verify", report.StageVerify)
}

func (p *page) titledStage(title string, stage report.Stage) {
	if slices.ContainsFunc(p.report.Runbook, func(step report.RunbookStep) bool { return step.Stage == stage }) {
		p.heading(2, title)
		p.stage(stage)
	}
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
		p.fenced("yaml", step.YAML)
	}
}

func (p *page) expectations() {
	var rows [][]string
	var unchanged []string
	for _, g := range plannedGroups(p.report) {
		if untouched(g) {
			unchanged = append(unchanged, groupPath(g))
		} else {
			rows = append(rows, slices.Concat([]string{groupPath(g)}, planCells(g), modelCells(g), []string{planReason(g.Plan)}))
		}
	}
	p.table([]string{"Group", "Kind", "Verdict", "Nodes", "Waves", "Today", "After", "Why"}, rows, unlimited)
	if len(rows) > 0 {
		p.paragraph("This is without pins. The pools start together, and waves are estimates.")
	}
	if len(unchanged) > 0 {
		p.labelled("Unchanged:", text.List(unchanged, mostOnPage))
	}
	p.list(planNotes(p.report), unlimited)
}
