package render

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"strings"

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

// list shows the first few items, and counts the rest.
func (p *page) list(items []string, most int) {
	for _, item := range items[:min(len(items), most)] {
		p.WriteString("- " + escape(item) + "\n")
	}
	if len(items) > 0 {
		p.WriteByte('\n')
	}
	p.more(len(items) - most)
}

// code fences commands with more backticks than any of them holds.
func (p *page) code(commands ...string) { p.fenced("sh", commands) }

func (p *page) fenced(language string, commands []string) {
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
	fmt.Fprintf(p, "%s%s\n%s\n%s\n\n", fence, language, strings.Join(lines, "\n"), fence)
}

func (p *page) table(header []string, rows [][]string, most int) {
	if len(rows) == 0 {
		return
	}
	p.WriteString("| " + strings.Join(header, " | ") + " |\n|" + strings.Repeat("---|", len(header)) + "\n")
	for _, row := range rows[:min(len(rows), most)] {
		for _, cell := range row {
			p.WriteString("| " + escape(cell) + " ")
		}
		p.WriteString("|\n")
	}
	p.WriteByte('\n')
	p.more(len(rows) - most)
}

// mostOnPage is how many alike rows or commands are shown before the rest are counted.
const mostOnPage = 20

// unlimited is for what a reader must see all of.
const unlimited = math.MaxInt

func (p *page) more(n int) {
	if n > 0 {
		p.paragraph(fmt.Sprintf("The JSON report has %d more like it.", n))
	}
}
