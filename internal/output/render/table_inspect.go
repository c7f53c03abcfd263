package render

import (
	"fmt"
	"slices"

	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// manyPools is how many healthy pools get a line each before they are only counted.
const manyPools = 30

// follower labels a finding that follows from the one above it.
const follower = "    so "

// section is a pool, or the rest of a cluster, or the management cluster, with its findings.
type section struct {
	title     string
	pool      *report.Pool
	instances []report.Instance
	findings  []report.Finding
}

// sectionsOf returns the management cluster first, since it can be the cause of the rest, and then the worst first.
func sectionsOf(r *report.Report, wide bool) []*section {
	sections := []*section{{title: "management cluster"}}
	byPath := map[string]*section{"": sections[0]}
	at := func(path string) *section {
		if byPath[path] == nil {
			byPath[path] = &section{title: path}
			sections = append(sections, byPath[path])
		}
		return byPath[path]
	}
	for i, pool := range r.Pools {
		s := at(poolPath(pool))
		s.pool, s.instances = &r.Pools[i], pool.Instances
	}
	for _, machine := range r.Machines {
		s := at(join(machine.Namespace, machine.Cluster))
		s.instances = append(s.instances, machine.Instance)
	}
	for _, f := range shown(r, wide, report.AnalysisInspect) {
		s := sections[0]
		if f.Cluster != "" || f.Pool != "" || f.Instance != "" {
			s = at(join(f.Namespace, f.Cluster, f.Pool))
		}
		s.findings = append(s.findings, f)
	}
	rank := func(s *section) int { return worst(s.findings).Rank()*2 + min(len(s.findings), 1) }
	slices.SortStableFunc(sections[1:], func(a, b *section) int { return rank(b) - rank(a) })
	if len(sections[0].findings) == 0 {
		return sections[1:]
	}
	return sections
}

func (s *section) heading() string {
	switch pool := s.pool; {
	case pool == nil && len(s.instances) > 0:
		return s.title + ": " + text.Count(len(s.instances), "AzureMachine")
	case pool == nil || pool.Usable == nil || pool.Desired == nil:
		return s.title
	case pool.Ready && *pool.Usable < *pool.Desired && worst(s.findings) == report.Error:
		return fmt.Sprintf("%s: %d of %d nodes usable, although the AzureMachinePool says ready", s.title, *pool.Usable, *pool.Desired)
	default:
		return fmt.Sprintf("%s: %d of %s usable", s.title, *pool.Usable, text.Count(*pool.Desired, "node"))
	}
}

func (s *section) health() report.Health {
	if s.pool == nil {
		return report.Healthy
	}
	return s.pool.Health
}

func (v *tableView) inspection() {
	everyInstance := v.wide || v.report.Focus != ""
	causes := map[string]string{}
	for _, f := range v.report.Findings {
		causes[f.ID] = f.Code
	}
	v.gap()
	quiet := 0
	for _, s := range sectionsOf(v.report, v.wide) {
		switch {
		case len(s.findings) > 0:
			v.gap()
			v.badge(s.findings, s.heading())
		case s.health() == report.Short:
			v.say(yellow, "SHORT  ", s.heading()+", with no fault found")
		case quiet >= manyPools && !everyInstance:
			quiet++
			continue
		case s.health() == report.Unsure:
			quiet++
			v.say(yellow, "UNSURE ", s.heading()+", but not all was read")
		default:
			quiet++
			v.say(green, "OK     ", s.heading())
		}
		if everyInstance {
			v.everyInstance(s)
		}
		for n, e := range entriesOf(s.findings, alike) {
			if n > 0 {
				v.gap()
			}
			v.entry(s, e, causes[e.lead().CausedBy], !everyInstance)
		}
		if len(s.findings) > 0 || everyInstance {
			v.gap()
		}
	}
	if quiet > manyPools && !everyInstance {
		v.say(uncoloured, "       ", fmt.Sprintf("... and %d more with no finding (-o wide shows all)", quiet-manyPools))
	}
}

func (v *tableView) entry(s *section, e entry, cause string, withRows bool) {
	v.headEntry("  ", e.findings, cause)
	for _, group := range groupBy(e.followers, alike) {
		// Where rows follow, they carry each instance's own summary.
		if group[0].Instance == "" || !withRows {
			v.headEntry(follower, group, "")
		}
	}
	if withRows {
		for _, group := range groupBy(e.followers, func(f report.Finding) string { return f.Code + f.WaiverReason }) {
			if f := group[0]; f.Instance != "" {
				line := f.Code + ": " + text.Count(len(group), "instance")
				if f.Waived {
					line += " (waived: " + f.WaiverReason + ")"
				}
				line += ownNext(group, e.lead())
				v.say(uncoloured, follower, line)
			}
		}
		v.troubledRows(s, e)
	}
	v.advice(e)
}

// ownNext is what happens next to followers that need action, where their cause does not say it.
func ownNext(followers []report.Finding, cause report.Finding) string {
	next := followers[0].Next
	differs := slices.ContainsFunc(followers, func(f report.Finding) bool { return f.Next != next })
	if differs || next == cause.Next || worst(followers).Rank() <= report.Info.Rank() {
		return ""
	}
	return ". " + next
}

func (v *tableView) headEntry(label string, findings []report.Finding, cause string) {
	f := findings[0]
	line, noun := "", "instance"
	if f.Pool == "" {
		noun = "machine"
	}
	ids := instanceIDs(findings)
	switch {
	case len(ids) == 1:
		line += noun + " " + ids[0] + ": "
	case len(ids) > 1:
		line += fmt.Sprintf("%s (%s): ", text.Count(len(ids), noun), text.List(ids, few))
	case f.Pool == "" && f.Object.Name != "":
		line += join(f.Object.Kind, f.Object.Name) + ": "
	}
	line += f.Summary
	if f.Detail != "" && len(findings) == 1 {
		line += "; " + f.Detail
	}
	if cause != "" {
		line += " (follows from " + cause + ")"
	}
	if f.Waived && label == follower {
		line += " (waived: " + f.WaiverReason + ")"
	}
	v.say(uncoloured, label+Plain(f.Code)+": ", line)
}
