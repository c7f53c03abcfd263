package gate

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// waive marks the findings that a waiver covers, and adds a finding for each waiver in scope that does nothing.
func waive(r *report.Report, waivers []Waiver, today time.Time) {
	var remarks []report.Finding
	groups := r.Groups()
	for _, w := range waivers {
		var covered []*report.Finding
		for i, f := range r.Findings {
			if w.covers(f) {
				covered = append(covered, &r.Findings[i])
			}
		}
		reaches := len(covered) > 0 || slices.ContainsFunc(groups, w.selects)
		within := w.within(r, reaches)
		switch broken := w.brokenBound(r, groups, covered); {
		case !reaches && !within:
		case !w.Expires.IsZero() && !today.Before(w.Expires.AddDate(0, 0, 1)):
			remarks = w.remark(remarks, code.WaiverExpired, report.Warning, "the waiver for %s expired on %s, and no longer waives", w, w.Expires.Format(time.DateOnly))
		case len(covered) > 0 && broken != "":
			remarks = w.remark(remarks, code.WaiverUnused, report.Info, "the waiver for %s does not hold: %s", w, broken)
		case len(covered) == 0 && broken == "" && within:
			remarks = w.remark(remarks, code.WaiverUnused, report.Info, "the waiver for %s is unused: it matches no finding", w)
		default:
			for _, f := range covered {
				if !f.Waived {
					f.Waived, f.WaiverReason = true, w.Reason
				}
			}
		}
	}
	r.Findings = append(r.Findings, remarks...)
}

// remark adds a finding about the waiver, unless an equal waiver has it already.
func (w Waiver) remark(remarks []report.Finding, name string, severity report.Severity, format string, args ...any) []report.Finding {
	// The empty parts are those of a finding's place, and keep the released IDs.
	id := code.FindingID(name, "", "", "", "", w.String(), "", "")
	if slices.ContainsFunc(remarks, func(f report.Finding) bool { return f.ID == id }) {
		return remarks
	}
	return append(remarks, report.Finding{
		ID: id, Code: name, Severity: severity, Analysis: report.AnalysisWaivers, Source: w.Source,
		Summary: fmt.Sprintf(format, args...), Detail: "Its reason: " + w.Reason,
	})
}

// within reports whether the run saw all that a waiver can match, so that it cannot be of use elsewhere.
func (w Waiver) within(r *report.Report, reaches bool) bool {
	in := r.Input
	switch {
	case reaches && isLiteral(w.Pool+w.Group):
		return true
	case r.Focus != "":
		return false
	case in.ClusterName != "" || in.Selector != "" || in.OnlyChanged:
		return isLiteral(w.Cluster) && slices.ContainsFunc(r.Groups(), func(g report.Group) bool { return w.inCluster(g.Namespace, g.Cluster) })
	}
	return in.Namespace == "" || in.Namespace == w.Namespace || reaches && isLiteral(w.Cluster)
}

// brokenBound says which of a waiver's bounds the run is outside, or returns "".
func (w Waiver) brokenBound(r *report.Report, groups []report.Group, covered []*report.Finding) string {
	if w.To != "" && strings.TrimPrefix(w.To, "v") != strings.TrimPrefix(r.Provider.Target, "v") {
		return "it is only for the target " + w.To
	}
	if w.MaxNodes == nil {
		return ""
	}
	// A finding that is about no one group stands for all those of its cluster, or of the fleet.
	about := map[string]bool{}
	for _, f := range covered {
		if key := f.GroupKey(); key != "" {
			about[key] = true
		} else {
			about[f.Cluster] = true
		}
	}
	total := 0
	for _, g := range groups {
		if about[g.Key()] || about[g.Cluster] || about[""] {
			nodes, known := nodesGoing(g)
			if !known {
				return fmt.Sprintf("it allows %d nodes to go, and the number in %s is not known", *w.MaxNodes, g.Name)
			}
			total += nodes
		}
	}
	if total > *w.MaxNodes {
		return fmt.Sprintf("%d nodes go, and it allows %d", total, *w.MaxNodes)
	}
	return ""
}

func nodesGoing(g report.Group) (nodes int, known bool) {
	switch v, plan := g.Verification, g.Plan; {
	case v != nil && (v.NodesReplaced == nil || v.Outcome == report.Unexpected && v.NodesDue == nil):
		return 0, false
	case v != nil && v.NodesDue != nil:
		return *v.NodesReplaced + *v.NodesDue, true
	case v != nil:
		return *v.NodesReplaced, true
	case plan == nil:
		return 0, true
	case plan.Verdict == report.Unknown || plan.Verdict == report.EndlessRoll || plan.Verdict == report.Roll && plan.NodesReplaced == nil:
		return 0, false
	default:
		return plan.NodesGoing(), true
	}
}
