package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// The columns that every table of instances starts with.
const (
	machineColumn = 2
	nodeColumn    = 3
	commonColumns = 4
)

// troubledRows writes one row for each instance of an entry. The rarest trouble comes first, being the likely cause.
func (v *tableView) troubledRows(s *section, e entry) {
	instances := map[string]report.Instance{}
	for _, i := range s.instances {
		instances[i.ID] = i
	}
	notes := map[string]string{}
	var ids []string
	for n, f := range e.all() {
		if _, listed := notes[f.Instance]; listed || instances[f.Instance].ID == "" {
			continue
		}
		if ids, notes[f.Instance] = append(ids, f.Instance), ""; n >= len(e.findings) {
			notes[f.Instance] = f.Summary
		}
	}
	if len(ids) == 0 {
		return
	}
	groups := groupBy(ids, func(id string) string { return notes[id] })
	slices.SortStableFunc(groups, func(a, b []string) int { return cmp.Compare(len(a), len(b)) })
	rows := [][]string{{"ID", "AZURE", "MACHINE", "NODE", ""}}
	var listed []report.Instance
	for _, group := range groups {
		for _, id := range group[:v.limit(len(group))] {
			rows, listed = append(rows, append(instanceCells(instances[id]), notes[id])), append(listed, instances[id])
		}
	}
	lines := Align(rows)
	notesFit := v.fit(len(rowMargin), lines)
	if !notesFit {
		for n := range rows {
			rows[n] = rows[n][:commonColumns]
		}
		lines = v.narrowed(rows, listed)
	}
	v.writeRows(lines[:1])
	lines = lines[1:]
	for _, group := range groups {
		n := v.limit(len(group))
		v.writeRows(lines[:n])
		lines = lines[n:]
		v.more("  ", len(group)-n)
		if note := notes[group[0]]; note != "" && !notesFit {
			v.say(uncoloured, "    ^ ", note)
		}
	}
}

func (v *tableView) everyInstance(s *section) {
	if len(s.instances) == 0 {
		return
	}
	model := func(i report.Instance) string { return cmp.Or(i.Size, "-") + ", " + cmp.Or(i.ImageLabel, "-") }
	mixed := len(groupBy(s.instances, model)) > 1
	rows := [][]string{{"ID", "AZURE", "MACHINE", "NODE"}}
	if v.wide {
		rows[0] = append(rows[0], "AGE")
	}
	if v.wide && mixed {
		rows[0] = append(rows[0], "SIZE", "IMAGE")
	}
	rows[0] = append(rows[0], "")
	for _, i := range s.instances {
		age := "-"
		if !i.CreatedAt.IsZero() {
			age = text.Age(v.report.ObservedAt.Sub(i.CreatedAt))
		}
		row := append(instanceCells(i), age, cmp.Or(i.Size, "-"), cmp.Or(i.ImageLabel, "-"))[:len(rows[0])-1]
		marker := ""
		if focus := v.report.Focus[strings.LastIndex(v.report.Focus, "/")+1:]; focus != "" && (strings.EqualFold(focus, i.Node) || focus == i.Machine) {
			marker = "<-"
		}
		rows = append(rows, append(row, marker))
	}
	if v.wide {
		v.writeRows(Align(rows))
	} else {
		v.writeRows(v.narrowed(rows, s.instances))
	}
	if first := s.instances[0]; v.wide && !mixed && first.Size+first.ImageLabel != "" {
		v.say(uncoloured, "  Size and image: ", model(first))
	}
}

// narrowed aligns a heading and a row for each instance. Where that is too wide it
// leaves out the Machines' names and then the Nodes', which the remedies and -o wide still give.
func (v *tableView) narrowed(rows [][]string, instances []report.Instance) []string {
	if lines := Align(rows); v.fit(len(rowMargin), lines) {
		return lines
	}
	for n, i := range instances {
		i.Machine = ""
		rows[n+1][machineColumn] = instanceCells(i)[machineColumn]
	}
	if lines := Align(rows); v.fit(len(rowMargin), lines) {
		return lines
	}
	for n, i := range instances {
		i.Node = ""
		rows[n+1][nodeColumn] = instanceCells(i)[nodeColumn]
	}
	return Align(rows)
}

const rowMargin = "  "

func (v *tableView) writeRows(lines []string) {
	for _, line := range lines {
		v.WriteString(rowMargin + line + "\n")
	}
}
