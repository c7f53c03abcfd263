package render

import (
	"fmt"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// runbook writes a plan as the steps of a change request.
func (p *page) runbook() {
	r := p.report
	var pins []string
	elsewhere := map[string]bool{}
	for _, pool := range plannedPools(r) {
		if pool.Plan.PinCommand != "" && pool.Plan.Cause == report.CauseUpgrade {
			pins, elsewhere[pool.Plan.PinCommand] = append(pins, pool.Plan.PinCommand), true
		}
	}
	for _, hop := range r.Path {
		elsewhere[hop.Command] = true
	}
	own := func(words ...string) remedy.Command {
		command := remedy.New("capz-doctor").With(words...)
		for _, flag := range [][2]string{{"-n", r.Input.Namespace}, {"--cluster-name", r.Input.ClusterName}, {"-l", r.Input.Selector}} {
			if flag[1] != "" {
				command = command.With(flag[:]...)
			}
		}
		if r.Input.Context != "" {
			return command.With("--context", r.Input.Context)
		}
		if r.Input.Origin == "live" {
			return command
		}
		return command.With("--context").WithVariable("MGMT_CONTEXT")
	}

	p.heading(2, "What to expect")
	p.expectations()

	p.heading(2, "Before")
	if findings := shown(r, false, report.AnalysisPlan); len(findings) > 0 {
		p.heading(3, "Deal with these findings")
		p.findings(findings, elsewhere)
	}
	if len(pins) > 0 {
		p.heading(3, "Pin the images that must not change")
		p.paragraph("Apply these and let them sync, or save them with --write-pins and commit them. Each was planned again, and gives unchanged. " + pinWarning)
		p.code(pins...)
	}
	p.heading(3, "Check the fleet, and record the prediction")
	p.paragraph("Give snapshot the same planning flags as this plan had.")
	snapshot := own("snapshot", "--output-file", "before.json.gz", "--to", r.Provider.Target)
	if r.Provider.Assumed != "" {
		snapshot = snapshot.With("--assume-release", r.Provider.Assumed)
	}
	p.code(own("inspect").String(), snapshot.String())

	p.heading(2, "Apply")
	for i, hop := range r.Path {
		text := hop.Version + ": " + hopEffect(hop) + "."
		if len(pins) > 0 && len(hop.Rolls) > 0 {
			text += " That is without the pins."
		}
		if hop.MinCore != "" {
			text += " It needs Cluster API " + hop.MinCore + " or later, and a clusterctl to match."
		}
		if i < len(r.Path)-1 {
			text += " Wait until the fleet has settled before the next hop."
		}
		p.labelled(fmt.Sprintf("Hop %d.", i+1), text)
		p.code(hop.Command)
	}
	switch {
	case r.Provider.Change != "" && len(r.Path) > 0:
		p.paragraph("For " + r.Provider.Change + ", the hops assume this order: AzureMachinePools before the first, and MachinePools after the last.")
	case r.Provider.Change != "":
		p.paragraph("Apply " + r.Provider.Change + ".")
	case len(r.Path) == 0:
		p.paragraph("The target is the installed release, so there is nothing to apply.")
	}

	p.heading(2, "Verify")
	p.paragraph("verify lists the nodes that were predicted and the nodes that were replaced, and says when a roll is still under way.")
	p.code(own("verify", "--before", "before.json.gz").String(), own("inspect").String())
}

func (p *page) expectations() {
	var rows [][]string
	var unchanged []string
	for _, pool := range plannedPools(p.report) {
		if pool.Plan.Verdict == report.Unchanged {
			unchanged = append(unchanged, poolPath(pool))
			continue
		}
		row := planCells(pool)
		why := pool.Plan.Reason
		if len(pool.Plan.HeldBy) > 0 {
			why += "; held by " + strings.Join(pool.Plan.HeldBy, " and ")
		}
		row[0] = poolPath(pool)
		rows = append(rows, append(row, why))
	}
	p.table([]string{"Pool", "Verdict", "Nodes", "Waves", "Today", "After", "Why"}, rows)
	if len(rows) > 0 {
		p.paragraph("This is without pins. The pools start together, and waves are estimates.")
	}
	if len(unchanged) > 0 {
		p.labelled("Unchanged:", text.List(unchanged, manyPools))
	}
	rows = nil
	for _, group := range p.report.MachineGroups {
		if group.CurrentLabel != group.TargetLabel {
			rows = append(rows, groupCells(group))
		}
	}
	p.table([]string{"Machine group", "Next machine today", "After"}, rows)
	p.list(planNotes(p.report))
}
