package render

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/capz-doctor/capz-doctor/pkg/report"
)

var (
	annotationData     = strings.NewReplacer("%", "%25", "\n", "%0A")
	annotationProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// writeGitHub writes workflow annotations, the worst first, since GitHub shows only the first few.
func writeGitHub(w io.Writer, r *report.Report) error {
	var out bytes.Buffer
	annotate := func(level, title string, source report.Source, lines ...string) {
		fmt.Fprintf(&out, "::%s ", level)
		if source.File != "" {
			fmt.Fprintf(&out, "file=%s,line=%d,", annotationProperty.Replace(Plain(filepath.ToSlash(source.File))), max(source.Line, 1))
		}
		fmt.Fprintf(&out, "title=%s::%s\n", annotationProperty.Replace(Plain(title)), annotationData.Replace(plainLines(lines)))
	}
	out.WriteString(plainLines(preamble(r)) + "\n")
	if r.Provider.Assumed != "" {
		annotate("notice", "assumed release", report.Source{}, r.Notes...)
	}
	findings := allShown(r)
	slices.SortStableFunc(findings, func(a, b report.Finding) int { return b.Severity.Rank() - a.Severity.Rank() })
	for _, group := range groupBy(findings, func(f report.Finding) string { return fmt.Sprint(subject(f), alike(f)) }) {
		f := group[0]
		level, lines := string(f.Severity), findingText(f)
		about := strings.TrimSpace(subject(f) + " " + f.Instance)
		if len(group) > 1 {
			about += fmt.Sprintf(" and %d more", len(group)-1)
		}
		lines[0] = strings.TrimPrefix(about+": ", ": ") + lines[0]
		if f.Waived {
			lines = []string{lines[0], "Waived: " + f.WaiverReason}
		}
		if f.Waived || f.Severity == report.Info {
			level = "notice"
		}
		annotate(level, f.Code, f.Source, lines...)
	}
	for _, gap := range r.Gaps {
		level := "error"
		if slices.Contains(r.Result.GapsAllowed, gap.Kind) {
			level = "warning"
		}
		annotate(level, "gap", report.Source{}, strings.TrimSpace(gapSubject(gap)+": "+gap.Why+" "+gap.Fix))
	}
	out.WriteString(ResultLine(r) + "\n")
	_, err := w.Write(out.Bytes())
	return err
}
