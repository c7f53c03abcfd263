package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// hidden is the one code that only wide output shows: it is true of most pools, all the time.
const hidden = "image-unpinned"

func shown(r *report.Report, wide bool, analyses ...string) []report.Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f report.Finding) bool {
		return !slices.Contains(analyses, f.Analysis) || f.Code == hidden && !wide && !f.Waived && !slices.Contains(r.Result.Failing, f.ID)
	})
}

func allShown(r *report.Report) []report.Finding {
	return shown(r, false, report.AnalysisInspect, report.AnalysisPlan, report.AnalysisVerify, report.AnalysisWaivers)
}

func inspects(r *report.Report) bool { return r.Command == "inspect" || r.Command == "preflight" }
func verifies(r *report.Report) bool { return r.Command == "verify" }
func plans(r *report.Report) bool    { return r.Provider.Target != "" && !verifies(r) }

func join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "/")
}

func poolPath(p report.Pool) string { return join(p.Namespace, p.Cluster, p.Name) }

// subject names what a finding is about, short of the instance.
func subject(f report.Finding) string {
	if f.Pool != "" || f.Instance != "" {
		return join(f.Namespace, f.Cluster, f.Pool)
	}
	return strings.TrimSpace(join(f.Namespace, f.Cluster) + " " + join(f.Object.Kind, f.Object.Name))
}

func gapSubject(g report.Gap) string {
	return strings.TrimPrefix(join(g.Namespace, g.Cluster, g.Pool)+": ", ": ") + g.What
}

// alikeGaps groups the gaps that have one reason and one fix.
func alikeGaps(r *report.Report) [][]report.Gap {
	return groupBy(r.Gaps, func(g report.Gap) report.Gap { return report.Gap{Kind: g.Kind, Why: g.Why, Fix: g.Fix} })
}

func gapLine(gaps []report.Gap, most int) string {
	var subjects []string
	for _, gap := range gaps {
		subjects = append(subjects, gapSubject(gap))
	}
	return text.List(subjects, most) + ": " + gaps[0].Why
}

// headlines are the answer, one sentence for each analysis.
func headlines(r *report.Report) []string {
	var lines []string
	if plans(r) {
		lines = append(lines, planHeadline(r))
	}
	switch {
	case inspects(r) && plans(r):
		// Unlabelled, "No action needed" would seem to answer for the plan too.
		lines = append(lines, "Health today: "+inspectHeadline(r))
	case inspects(r):
		lines = append(lines, inspectHeadline(r))
	}
	if verifies(r) {
		lines = append(lines, verifyHeadline(r))
	}
	return lines
}

func inspectHeadline(r *report.Report) string {
	listed, pools, elsewhere := map[string]bool{}, map[string]bool{}, 0
	for _, pool := range r.Pools {
		listed[poolPath(pool)] = true
	}
	for _, f := range shown(r, false, report.AnalysisInspect) {
		switch {
		case f.Severity == report.Info || f.Waived:
		case listed[subject(f)]:
			pools[subject(f)] = true
		default:
			elsewhere++
		}
	}
	total := text.Count(len(r.Pools), "pool")
	var line string
	switch {
	case len(pools) > 0:
		line = fmt.Sprintf("%d of %s %s action", len(pools), total, text.ByNumber(len(pools), "needs", "need"))
		if elsewhere > 0 {
			line += ", and " + text.Count(elsewhere, "finding") + " outside the pools"
		}
	case elsewhere > 0:
		line = fmt.Sprintf("%s outside the pools %s action", text.Count(elsewhere, "finding"), text.ByNumber(elsewhere, "needs", "need"))
	case hasReadGap(r):
		return "INCOMPLETE: no fault in what was read of " + total + ", but see the gaps."
	case slices.ContainsFunc(r.Pools, unseen):
		return "No fault in what was read of " + total + ", but the input does not show whether they run."
	default:
		line = "No action needed in " + total
		if len(r.Machines) > 0 {
			line += " and " + text.Count(len(r.Machines), "machine")
		}
		if !slices.Contains(r.Input.Read, "Azure") {
			line += ", by Kubernetes alone"
		}
	}
	return line + gapSuffix(r)
}

// unseen reports whether a pool should have nodes and nothing was read of them, as with a manifest.
func unseen(pool report.Pool) bool {
	return pool.Usable == nil && len(pool.Instances) == 0 && value(pool.Desired) > 0
}

func hasReadGap(r *report.Report) bool {
	return slices.ContainsFunc(r.Gaps, func(g report.Gap) bool { return g.Kind == report.GapRead })
}

func gapSuffix(r *report.Report) string {
	if hasReadGap(r) {
		return ". INCOMPLETE: see the gaps."
	}
	return "."
}

// change names what is planned, such as "v1.17.2 -> v1.18.0".
func change(r *report.Report) string {
	p := r.Provider
	switch upgrade := cmp.Or(p.Installed, "unknown") + " -> " + p.Target; {
	case p.Change == "" && p.Installed == p.Target:
		return "staying on " + p.Target
	case p.Change == "":
		return upgrade
	case p.Installed == p.Target:
		return "applying " + p.Change
	default:
		return upgrade + " with " + p.Change
	}
}

// tally sums up a plan.
type tally struct {
	verdicts                map[report.Verdict]int
	nodes, replaced, pinned int
	uncounted, planned      bool
}

func tallyOf(r *report.Report) tally {
	t := tally{verdicts: map[report.Verdict]int{}}
	for _, pool := range r.Pools {
		plan := pool.Plan
		if plan == nil {
			continue
		}
		t.verdicts[plan.Verdict]++
		t.nodes += value(plan.Nodes)
		if plan.Verdict == report.Roll {
			t.replaced += value(plan.NodesReplaced)
			t.uncounted = t.uncounted || plan.NodesReplaced == nil
			t.planned = t.planned || plan.Cause != report.CausePending
			if plan.Pin != nil && plan.Cause == report.CauseUpgrade {
				t.pinned++
			}
		}
	}
	return t
}

func value(n *int) int { return *cmp.Or(n, new(0)) }

func count(n *int) string {
	if n == nil {
		return "?"
	}
	return strconv.Itoa(*n)
}

func planHeadline(r *report.Report) string {
	t := tallyOf(r)
	var parts []string
	add := func(verdict report.Verdict, format string) {
		if n := t.verdicts[verdict]; n > 0 {
			parts = append(parts, fmt.Sprintf(format, fmt.Sprintf("%d of %s", n, text.Count(len(r.Pools), "pool"))))
		}
	}
	nodes := fmt.Sprintf("%d of %d nodes,", t.replaced, t.nodes)
	if t.uncounted {
		nodes = "nodes"
	}
	add(report.Blocked, "blocks %s")
	add(report.EndlessRoll, "replaces nodes without end in %s")
	add(report.Roll, "replaces "+nodes+" in %s")
	add(report.Unknown, "has an unknown effect on %s")
	hasErrors := slices.ContainsFunc(shown(r, false, report.AnalysisPlan), func(f report.Finding) bool { return f.Severity == report.Error && !f.Waived })

	var word string
	switch {
	case t.verdicts[report.Blocked]+t.verdicts[report.EndlessRoll] > 0:
		word = "STOP"
	case t.pinned > 0:
		word = "PIN FIRST"
	case t.planned:
		word = "NODES ROLL"
	case t.verdicts[report.Roll] > 0:
		word = "ALREADY DUE"
	case t.verdicts[report.Unknown] > 0 || len(r.Gaps) > 0 && !hasReadGap(r):
		word = "UNKNOWN"
	case hasErrors:
		word = "FIX FIRST"
	case len(r.Gaps) > 0:
		return "INCOMPLETE: by what was read, " + change(r) + " replaces no pool node, but see the gaps."
	case slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Code == "change-rolls-nodes" }):
		return "NODES ROLL: " + change(r) + " replaces the machines of a MachineDeployment or control plane."
	case slices.ContainsFunc(r.Path, func(hop report.Hop) bool { return len(hop.Rolls)+len(hop.Blocked)+len(hop.Unknown) > 0 }):
		return "CHECK THE PATH: " + change(r) + " replaces no node in one step, but a release on the way may."
	default:
		word = "NO ROLL"
	}
	if len(parts) == 0 {
		parts = []string{"replaces no node in " + text.Count(len(r.Pools), "pool")}
		add(report.ModelOnly, "changes the model of %s")
	}
	return word + ": " + change(r) + " " + strings.Join(parts, ", and ") + gapSuffix(r)
}

func verifyHeadline(r *report.Report) string {
	outcomes, replaced, predicted := map[report.Outcome]int{}, 0, 0
	for _, pool := range r.Pools {
		outcomes[pool.Verification.Outcome]++
		replaced += value(pool.Verification.NodesReplaced)
		predicted += value(pool.Verification.NodesPredicted)
	}
	word := "AS PREDICTED"
	if len(shown(r, false, report.AnalysisVerify)) > 0 {
		word = "AS PREDICTED SO FAR, BUT A ROLL IS DUE"
	}
	for _, o := range []report.Outcome{report.FewerReplaced, report.NotStarted, report.UnderWay, report.Unpredicted, report.Undecided, report.Unexpected} {
		if outcomes[o] > 0 {
			word = fmt.Sprintf("%s in %d of %s", strings.ToUpper(strings.ReplaceAll(string(o), "-", " ")), outcomes[o], text.Count(len(r.Pools), "pool"))
		}
	}
	return fmt.Sprintf("%s: %s replaced, %d predicted%s", word, text.Count(replaced, "node"), predicted, gapSuffix(r))
}

// provenance says what was read, and when.
func provenance(r *report.Report) string {
	origin := map[string]string{"live": "Live", "files": "From files", "demo": "DEMO sample fleet"}[r.Input.Origin]
	if r.Input.Context != "" {
		origin += " from " + r.Input.Context
	}
	clock := map[string]string{"files": "newest file", "flag": "--now"}[r.Input.TimeSource]
	return fmt.Sprintf("CAPZ %s. %s: %s. At %s (%s).", cmp.Or(r.Provider.Installed, "release unknown"), origin,
		strings.Join(r.Input.Read, ", "), r.ObservedAt.Format(time.RFC3339), cmp.Or(clock, r.Input.TimeSource))
}

// ResultLine says why the run passed or failed.
func ResultLine(r *report.Report) string {
	if r.Result.ExitCode == 0 {
		return Plain("PASS: " + r.Result.Reason)
	}
	return Plain(fmt.Sprintf("FAIL (exit %d): %s", r.Result.ExitCode, r.Result.Reason))
}

// isGate reports whether the output ends with the ResultLine.
func isGate(r *report.Report) bool {
	return r.Command == "preflight" || verifies(r) || r.Result.ExitCode != 0
}
