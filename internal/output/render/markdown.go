package render

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// page is a Markdown document. Text goes through escape, and commands into fences.
type page struct {
	bytes.Buffer
	report *report.Report
}

var (
	markup      = strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "#", `\#`, "$", `\$`, "<", "&lt;", "->", "->", ">", "&gt;", "&", "&amp;", "@", "&#64;", "://", `\://`, "www.", `www\.`)
	blockMarker = regexp.MustCompile(`^(\d*)([-+=]|[.)](?: |$))`)
	backticks   = regexp.MustCompile("`+")
)

func escape(text string) string {
	return blockMarker.ReplaceAllString(markup.Replace(strings.TrimSpace(Plain(text))), `$1\$2`)
}

func (p *page) heading(level int, text string) {
	fmt.Fprintf(p, "%s %s\n\n", strings.Repeat("#", level), escape(text))
}

func (p *page) paragraph(text string) { p.WriteString(escape(text) + "\n\n") }

func (p *page) labelled(label, text string) {
	p.WriteString("**" + label + "** " + escape(text) + "\n\n")
}

func (p *page) list(items []string) {
	for _, item := range items {
		p.WriteString("- " + escape(item) + "\n")
	}
	if len(items) > 0 {
		p.WriteByte('\n')
	}
}

// code fences commands with more backticks than any of them holds.
func (p *page) code(commands ...string) {
	if len(commands) == 0 {
		return
	}
	fence, lines := "```", make([]string, len(commands))
	for i, command := range commands {
		lines[i] = Plain(command)
		for _, run := range backticks.FindAllString(command, -1) {
			fence = max(fence, run+"`")
		}
	}
	fmt.Fprintf(p, "%ssh\n%s\n%s\n\n", fence, strings.Join(lines, "\n"), fence)
}

func (p *page) table(header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	p.WriteString("| " + strings.Join(header, " | ") + " |\n|" + strings.Repeat("---|", len(header)) + "\n")
	for _, row := range rows {
		for _, cell := range row {
			p.WriteString("| " + escape(cell) + " ")
		}
		p.WriteString("|\n")
	}
	p.WriteByte('\n')
}

// mostOnPage is how many alike rows or commands are shown before the rest are counted.
const mostOnPage = 20

func (p *page) more(total int) {
	if total > mostOnPage {
		p.paragraph(fmt.Sprintf("The JSON report has %d more like it.", total-mostOnPage))
	}
}

func writeMarkdown(w io.Writer, r *report.Report) error {
	p := &page{report: r}
	title := "capz-doctor " + r.Command
	if r.Plans() {
		title += ": " + r.Summary.Planned
	}
	p.heading(1, title)
	for _, headline := range headlines(r) {
		p.WriteString("**" + escape(headline) + "**\n\n")
	}
	p.paragraph(provenance(r))
	p.list(r.Notes)
	if r.Plans() {
		p.runbook()
	}
	if r.Inspects() {
		p.inspection()
	}
	if r.Verifies() {
		p.verification()
	}
	if remarks := shown(r, false, report.AnalysisWaivers); len(remarks) > 0 {
		p.heading(2, "Waivers")
		p.findings(remarks, nil)
	}
	p.gaps()
	if isGate(r) {
		p.paragraph(ResultLine(r))
	}
	_, err := w.Write(bytes.TrimSuffix(p.Bytes(), []byte("\n")))
	return err
}

// findings writes each entry with its subjects, evidence and remedy. Commands in skip were given elsewhere.
func (p *page) findings(findings []report.Finding, skip map[string]bool) {
	for _, e := range entriesOf(findings, alike) {
		lead := e.lead()
		p.heading(4, fmt.Sprintf("%s %s: %s", cmp.Or(strings.ToUpper(string(worst(e.all()))), "WAIVED"), lead.Code, lead.Summary))
		var lines []string
		for _, group := range groupBy(e.all(), lineKey) {
			lines = append(lines, findingLine(group, lead))
		}
		if len(e.findings) == 1 {
			for _, evidence := range lead.Evidence {
				lines = append(lines, evidenceLine(evidence))
			}
		}
		p.list(slices.DeleteFunc(lines, func(line string) bool { return line == "" }))
		for _, line := range e.azureErrors() {
			p.labelled("Azure:", line)
		}
		if lead.Next != "" {
			p.labelled("Next:", nextOf(lead))
		}
		p.steps(e.steps(), skip)
	}
}

// lineKey gives the instances of one pool one line, whatever their details.
func lineKey(f report.Finding) string {
	if f.Instance != "" {
		f.Detail = ""
	}
	return f.Code + subject(f) + f.Summary + f.Detail + f.WaiverReason
}

func findingLine(group []report.Finding, lead report.Finding) string {
	f := group[0]
	parts := []string{subject(f)}
	if ids := instanceIDs(group); len(ids) > 0 {
		parts = append(parts, text.Count(len(ids), "instance")+" ("+text.List(ids, 10)+")")
	}
	if f.Code != lead.Code {
		parts = append(parts, "so "+f.Code, f.Summary)
	}
	if !slices.ContainsFunc(group, func(each report.Finding) bool { return each.Detail != f.Detail }) {
		parts = append(parts, strings.TrimSuffix(f.Detail, "."))
	}
	if at := places(group); len(at) > 0 {
		parts = append(parts, "at "+text.List(at, few))
	}
	if f.Waived {
		parts = append(parts, "waived: "+f.WaiverReason)
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ")
}

func (p *page) steps(steps []step, skip map[string]bool) {
	number, moved := 0, false
	for _, s := range steps {
		commands := slices.DeleteFunc(slices.Clone(s.commands), func(c string) bool { return skip[c] })
		if len(commands) == 0 && len(s.commands) > 0 {
			moved = true
			continue
		}
		number++
		p.labelled(fmt.Sprintf("Step %d.", number), withRisk(s.text, s.risk))
		p.code(commands[:min(len(commands), mostOnPage)]...)
		p.more(len(commands))
	}
	if moved {
		p.labelled("Remedy:", "The pins and the upgrade commands are in their own sections below.")
	}
}

func (p *page) inspection() {
	p.heading(2, "Health")
	var quiet, unsure []string
	for _, s := range sectionsOf(p.report, false) {
		switch {
		case len(s.findings) == 0 && s.health() == report.Unsure:
			unsure = append(unsure, s.title)
		case len(s.findings) == 0 && s.health() == report.Short:
			p.labelled("SHORT", s.heading()+", with no fault found")
		case len(s.findings) == 0:
			quiet = append(quiet, s.title)
		default:
			p.heading(3, s.heading())
			troubled := map[string]bool{}
			for _, f := range s.findings {
				troubled[f.Instance] = true
			}
			var rows [][]string
			for _, i := range s.instances {
				if troubled[i.ID] {
					rows = append(rows, instanceCells(i))
				}
			}
			p.table([]string{"ID", "Azure", "Machine", "Node"}, rows[:min(len(rows), mostOnPage)])
			p.more(len(rows))
			p.findings(s.findings, nil)
		}
	}
	if len(quiet) > 0 {
		p.labelled("No finding:", text.List(quiet, manyPools))
	}
	if len(unsure) > 0 {
		p.labelled("No finding, but not all was read:", text.List(unsure, manyPools))
	}
}

func (p *page) verification() {
	var rows [][]string
	for _, pool := range p.report.Pools {
		rows = append(rows, append(verificationCells(pool), verificationRemark(pool.Verification)))
	}
	p.table([]string{"Pool", "Outcome", "Predicted", "Replaced", "Remark"}, rows)
	p.findings(shown(p.report, false, report.AnalysisVerify), nil)
}

func (p *page) gaps() {
	if len(p.report.Gaps) > 0 {
		p.heading(2, "Gaps")
	}
	for _, gaps := range alikeGaps(p.report) {
		p.list([]string{gapLine(gaps, manyPools)})
		if gaps[0].Fix != "" {
			p.code(gaps[0].Fix)
		}
	}
	if len(p.report.Unchecked) > 0 {
		p.heading(2, "Not checked")
		p.list(p.report.Unchecked)
	}
}
