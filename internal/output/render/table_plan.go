package render

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

func plannedPools(r *report.Report) []report.Pool {
	pools := slices.DeleteFunc(slices.Clone(r.Pools), func(p report.Pool) bool { return p.Plan == nil })
	order := []report.Verdict{report.Blocked, report.EndlessRoll, report.Roll, report.Unknown, report.ModelOnly, report.Unchanged}
	slices.SortStableFunc(pools, func(a, b report.Pool) int {
		return slices.Index(order, a.Plan.Verdict) - slices.Index(order, b.Plan.Verdict)
	})
	return pools
}

func (v *tableView) plan() {
	r := v.report
	quietClusters := 0
	for _, pools := range groupBy(plannedPools(r), func(p report.Pool) string { return join(p.Namespace, p.Cluster) }) {
		cluster := join(pools[0].Namespace, pools[0].Cluster)
		rows := [][]string{{cluster, "VERDICT", "NODES", "WAVES", "TODAY", "AFTER"}}
		var unchanged []string
		for _, pool := range pools {
			if pool.Plan.Verdict == report.Unchanged && !v.wide {
				unchanged = append(unchanged, pool.Name)
			} else {
				rows = append(rows, planCells(pool))
			}
		}
		label := "unchanged: "
		if len(rows) > 1 || quietClusters == 0 {
			v.gap()
		}
		if len(rows) > 1 {
			v.table(0, rows, 4)
		} else if quietClusters++; quietClusters > manyPools {
			continue
		} else {
			label = "unchanged in " + Plain(cluster) + ": "
		}
		if len(unchanged) > 0 {
			v.say(green, label, text.List(unchanged, 12))
		}
	}
	if quietClusters > manyPools {
		v.say(uncoloured, "", fmt.Sprintf("... and in %d more clusters (-o wide shows all)", quietClusters-manyPools))
	}
	if v.wide {
		v.planDetails()
	}
	v.gap()
	for _, note := range planNotes(r) {
		v.say(bold, "Note: ", note)
	}
	// The path is shown by itself, with more than its finding's steps say.
	findings := shown(r, v.wide, report.AnalysisPlan)
	for i, f := range findings {
		findings[i].Remedy = slices.DeleteFunc(slices.Clone(f.Remedy), func(s report.Step) bool {
			return len(r.Path) > 1 && slices.ContainsFunc(r.Path, func(hop report.Hop) bool { return hop.Command == s.Command })
		})
	}
	v.fleetWide(findings)
	v.path()
	if pins := len(slices.DeleteFunc(plannedPools(r), func(p report.Pool) bool { return p.Plan.Pin == nil })); pins > 0 {
		v.gap()
		v.say(bold, "Pins: ", fmt.Sprintf("%d offered, each planned again as unchanged. --write-pins DIR saves them as patches. "+pinWarning, pins))
	}
}

const pinWarning = report.PinWarning

func (v *tableView) planDetails() {
	v.gap()
	for _, pool := range plannedPools(v.report) {
		v.say(uncoloured, "", fmt.Sprintf("%s (by %s): %s.", poolPath(pool), pool.Plan.Basis, pool.Plan.Reason))
	}
	if len(v.report.MachineGroups) == 0 {
		return
	}
	v.gap()
	rows := [][]string{{"MACHINE GROUP", "NEXT MACHINE TODAY", "AFTER"}}
	for _, g := range v.report.MachineGroups {
		rows = append(rows, groupCells(g))
	}
	v.table(0, rows, len(rows[0]))
}

func groupCells(g report.MachineGroup) []string {
	return []string{join(g.Namespace, g.Cluster) + " " + join(g.Kind, g.Name), cmp.Or(g.CurrentLabel, "unknown"), cmp.Or(g.TargetLabel, "unknown")}
}

func (v *tableView) path() {
	if len(v.report.Path) < 2 && !v.wide {
		return
	}
	v.gap()
	for i, hop := range v.report.Path {
		core := ""
		if hop.MinCore != "" {
			core = " (needs core " + hop.MinCore + " or later)"
		}
		v.say(bold, fmt.Sprintf("Hop %d: ", i+1), hop.Version+core+": "+hopEffect(hop)+".")
		v.command(2, hop.Command)
	}
}

func (v *tableView) verification() {
	v.gap()
	rows := [][]string{{"POOL", "OUTCOME", "PREDICTED", "REPLACED", ""}}
	var quiet []string
	for _, pool := range v.report.Pools {
		remark := verificationRemark(pool.Verification)
		if pool.Verification.Outcome == report.AsPredicted && value(pool.Verification.NodesReplaced) == 0 && remark == "" && !v.wide {
			quiet = append(quiet, pool.Name)
		} else {
			rows = append(rows, append(verificationCells(pool), remark))
		}
	}
	if len(rows) > 1 {
		v.table(0, rows, 4)
	}
	if len(quiet) > 0 {
		v.say(green, "none replaced, as predicted: ", text.List(quiet, 12))
	}
	v.fleetWide(shown(v.report, v.wide, report.AnalysisVerify))
}
