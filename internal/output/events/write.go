package events

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/output/render"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// Formats lists the formats of an event.
func Formats() []string { return []string{render.Table, render.Wide, render.JSON} }

// Write gives each event one line. The table leaves out routine findings, as inspect's does.
func Write(w io.Writer, events []Event, format string) error {
	for _, event := range events {
		var err error
		switch {
		case format == render.JSON:
			err = json.NewEncoder(w).Encode(event.data())
		case event.Finding == nil || !event.Finding.Routine || format == render.Wide:
			_, err = fmt.Fprintln(w, render.Plain(event.line()))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// heading comes before the keys of the finding or gap.
type heading struct {
	Time     time.Time       `json:"time"`
	Event    Type            `json:"event"`
	Previous report.Severity `json:"previousSeverity,omitempty"`
}

// data fills "group" for pools too, so that one key serves every kind of group.
func (e Event) data() any {
	head := heading{e.Time.UTC().Truncate(time.Second), e.Type, e.Previous}
	if e.Finding == nil {
		gap := *e.Gap
		gap.Group = cmp.Or(gap.Group, gap.Pool)
		return struct {
			heading
			report.Gap
		}{head, gap}
	}
	finding := *e.Finding
	finding.Group = cmp.Or(finding.Group, finding.Pool)
	return struct {
		heading
		report.Finding
	}{head, finding}
}

func (e Event) line() string {
	start := fmt.Sprintf("%s  %-10s", e.Time.UTC().Format(time.RFC3339), e.Type)
	if gap := e.Gap; gap != nil {
		what := join(" ", gap.What, inBrackets(join("/", gap.Namespace, gap.Cluster, gap.Pool, gap.Group)))
		if e.Type == GapClosed {
			return start + "  " + what
		}
		return join("; fix: ", start+"  "+what+": "+gap.Why, gap.Fix)
	}
	f := e.Finding
	place := join("/", f.Namespace, f.Cluster, f.Pool, f.Group, f.Instance)
	if f.Pool+f.Group+f.Instance == "" && f.Object.Name != "" {
		place = join(" ", place, f.Object.Kind+"/"+f.Object.Name)
	}
	var remarks []string
	if e.Previous != "" {
		remarks = append(remarks, "was "+string(e.Previous))
	}
	if f.Waived {
		remarks = append(remarks, "waived: "+f.WaiverReason)
	}
	return join("  ", start, fmt.Sprintf("%-7s", f.Severity), f.Code, place, f.Summary, inBrackets(strings.Join(remarks, "; ")))
}

// join leaves out the parts that are empty.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

func inBrackets(text string) string {
	if text == "" {
		return ""
	}
	return "(" + text + ")"
}
