// Package summary works out a report's headlines, and the health of each group, from the rest of the report.
package summary

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// Fill sets the summary. Call it again once findings have been waived.
func Fill(r *report.Report) {
	r.Summary = report.Summary{Counts: report.Counts{Groups: len(r.Pools)}}
	for i, f := range r.Findings {
		r.Findings[i].Routine = f.Code == code.ImageUnpinned
	}
	if r.Inspects() {
		r.Summary.Headline = inspectHeadline(r)
	}
	if r.Plans() {
		if r.Inspects() {
			r.Summary.Health = new(r.Summary.Headline)
		}
		r.Summary.Planned, r.Summary.Headline = change(r), planHeadline(r)
	}
	if r.Verifies() {
		r.Summary.Headline = verifyHeadline(r)
	}
}

func headline(word report.Word, sentence string) report.Headline {
	return report.Headline{Verdict: word, Sentence: sentence}
}

func inspectHeadline(r *report.Report) report.Headline {
	faults := map[[2]string]int{}
	elsewhere, pools := 0, 0
	for _, f := range r.Findings {
		if f.Analysis == report.AnalysisInspect && f.Severity != report.Info && !f.Waived {
			faults[[2]string{f.Namespace, f.Pool}]++
			elsewhere++
		}
	}
	for i, pool := range r.Pools {
		health := report.Healthy
		switch n := faults[[2]string{pool.Namespace, pool.Name}]; {
		case n > 0:
			health, pools, elsewhere = report.Faulty, pools+1, elsewhere-n
		case partlyRead(r, pool):
			health = report.Unsure
		case pool.Usable != nil && *pool.Usable < value(pool.Desired):
			health = report.Short
		}
		r.Pools[i].Health = health
	}
	r.Summary.Counts.NeedAction = pools
	word := report.WordAction
	total := text.Count(len(r.Pools), "pool")
	var line string
	switch {
	case pools > 0:
		line = fmt.Sprintf("%d of %s %s action", pools, total, text.ByNumber(pools, "needs", "need"))
		if elsewhere > 0 {
			line += ", and " + text.Count(elsewhere, "finding") + " outside the pools"
		}
	case elsewhere > 0:
		line = fmt.Sprintf("%s outside the pools %s action", text.Count(elsewhere, "finding"), text.ByNumber(elsewhere, "needs", "need"))
	case hasReadGap(r):
		return headline(report.WordIncomplete, "INCOMPLETE: no fault in what was read of "+total+", but see the gaps.")
	case slices.ContainsFunc(r.Pools, unseen):
		return headline(report.WordUnknown, "No fault in what was read of "+total+", but the input does not show whether they run.")
	default:
		word, line = report.WordNoAction, "No action needed in "+total
		if len(r.Machines) > 0 {
			line += " and " + text.Count(len(r.Machines), "machine")
		}
		if !slices.Contains(r.Input.Read, "Azure") {
			line += ", by Kubernetes alone"
		}
	}
	return headline(word, line+gapSuffix(r))
}

// partlyRead reports whether a failed or missing read may bear on a pool.
func partlyRead(r *report.Report, pool report.Pool) bool {
	within := func(part, of string) bool { return part == "" || part == of }
	return unseen(pool) || slices.ContainsFunc(r.Gaps, func(g report.Gap) bool {
		return g.Kind == report.GapRead && within(g.Namespace, pool.Namespace) && within(g.Cluster, pool.Cluster) && within(g.Pool, pool.Name)
	})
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

func planHeadline(r *report.Report) report.Headline {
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
	hasErrors := slices.ContainsFunc(r.Findings, func(f report.Finding) bool {
		return f.Analysis == report.AnalysisPlan && f.Severity == report.Error && !f.Waived
	})

	var word report.Word
	switch {
	case t.verdicts[report.Blocked]+t.verdicts[report.EndlessRoll] > 0:
		word = report.WordStop
	case t.pinned > 0:
		word = report.WordPinFirst
	case t.planned:
		word = report.WordNodesRoll
	case t.verdicts[report.Roll] > 0:
		word = report.WordAlreadyDue
	case t.verdicts[report.Unknown] > 0 || len(r.Gaps) > 0 && !hasReadGap(r):
		word = report.WordUnknown
	case hasErrors:
		word = report.WordFixFirst
	case len(r.Gaps) > 0:
		return headline(report.WordIncomplete, "INCOMPLETE: by what was read, "+change(r)+" replaces no pool node, but see the gaps.")
	case slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Code == code.ChangeRollsNodes }):
		return headline(report.WordNodesRoll, "NODES ROLL: "+change(r)+" replaces the machines of a MachineDeployment or control plane.")
	case slices.ContainsFunc(r.Path, func(hop report.Hop) bool { return len(hop.Rolls)+len(hop.Blocked)+len(hop.Unknown) > 0 }):
		return headline(report.WordCheckPath, "CHECK THE PATH: "+change(r)+" replaces no node in one step, but a release on the way may.")
	default:
		word = report.WordNoRoll
	}
	if len(parts) == 0 {
		parts = []string{"replaces no node in " + text.Count(len(r.Pools), "pool")}
		add(report.ModelOnly, "changes the model of %s")
	}
	r.Summary.Counts.Nodes = &t.nodes
	if !t.uncounted {
		r.Summary.Counts.NodesReplaced = &t.replaced
	}
	return headline(word, string(word)+": "+change(r)+" "+strings.Join(parts, ", and ")+gapSuffix(r))
}

func verifyHeadline(r *report.Report) report.Headline {
	outcomes, replaced, predicted := map[report.Outcome]int{}, 0, 0
	for _, pool := range r.Pools {
		outcomes[pool.Verification.Outcome]++
		replaced += value(pool.Verification.NodesReplaced)
		predicted += value(pool.Verification.NodesPredicted)
	}
	r.Summary.Counts.NodesReplaced = &replaced
	word, where := report.WordAsPredicted, ""
	if slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Analysis == report.AnalysisVerify }) {
		word = report.WordRollDue
	}
	for _, o := range []report.Outcome{report.FewerReplaced, report.NotStarted, report.UnderWay, report.Unpredicted, report.Undecided, report.Unexpected} {
		if outcomes[o] > 0 {
			word = report.Word(strings.ToUpper(strings.ReplaceAll(string(o), "-", " ")))
			where = fmt.Sprintf(" in %d of %s", outcomes[o], text.Count(len(r.Pools), "pool"))
		}
	}
	return headline(word, fmt.Sprintf("%s%s: %s replaced, %d predicted%s", word, where, text.Count(replaced, "node"), predicted, gapSuffix(r)))
}
