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

// manyAlike is how many places must have the same fault, with no known common cause, to be told as one.
const manyAlike = 4

// place is a group, the rest of a cluster, or the management cluster, with its findings.
type place struct {
	namespace, cluster string
	group              *report.Group
	findings           []*report.Finding
	// lead is the finding that weighs most, and root the one that it follows from. Both are nil for a group that is only short.
	lead, root *report.Finding
	shortage   *report.Shortage
}

// troublesOf gives one Trouble for each troubled place, or for each cause that places share, worst first.
func troublesOf(r *report.Report) []report.Trouble {
	places := placesOf(r)
	alike, causes := map[string]int{}, map[*report.Finding]bool{}
	for _, p := range places {
		alike[p.likeness()]++
		if p.root != nil && !slices.Contains(p.findings, p.root) {
			causes[p.root] = true
		}
	}
	var shared [][]*place
	at := map[string]int{}
	for n, p := range places {
		key := p.sharedCause(causes)
		if key == "" && alike[p.likeness()] >= manyAlike {
			key = p.likeness()
		}
		key = cmp.Or(key, fmt.Sprint(n))
		if _, seen := at[key]; !seen {
			at[key], shared = len(shared), append(shared, nil)
		}
		shared[at[key]] = append(shared[at[key]], p)
	}
	losses := make([]loss, len(shared))
	for i, sharers := range shared {
		losses[i] = lossOf(sharers)
	}
	slices.SortStableFunc(losses, loss.compare)
	var troubles []report.Trouble
	for _, l := range losses {
		troubles = append(troubles, l.Trouble)
	}
	return troubles
}

func placesOf(r *report.Report) []*place {
	var places []*place
	byKey, byID := map[string]*place{}, map[string]*report.Finding{}
	for _, g := range r.Groups() {
		byKey[g.Key()] = &place{namespace: g.Namespace, cluster: g.Cluster, group: &g}
		places = append(places, byKey[g.Key()])
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		if byID[f.ID] = f; f.Analysis != report.AnalysisInspect || f.Routine {
			continue
		}
		key := f.GroupKey()
		if byKey[key] == nil {
			key = f.Cluster
			if f.Cluster != "" {
				key = f.Namespace + "/" + f.Cluster
			}
		}
		if byKey[key] == nil {
			byKey[key] = &place{namespace: f.Namespace, cluster: f.Cluster}
			places = append(places, byKey[key])
		}
		byKey[key].findings = append(byKey[key].findings, f)
	}
	places = slices.DeleteFunc(places, func(p *place) bool { return len(p.findings) == 0 && p.group.Health != report.Short })
	for _, p := range places {
		p.findCause(byID)
	}
	return places
}

func rootOf(f *report.Finding, byID map[string]*report.Finding) *report.Finding {
	// The bound ends a cycle.
	for range len(byID) {
		if byID[f.CausedBy] == nil {
			break
		}
		f = byID[f.CausedBy]
	}
	return f
}

func (p *place) findCause(byID map[string]*report.Finding) {
	if len(p.findings) == 0 {
		return
	}
	shortages := map[*report.Finding]*report.Shortage{}
	for _, f := range p.findings {
		root := rootOf(f, byID)
		shortages[root] = cmp.Or(shortages[root], f.Shortage)
	}
	weight := func(f *report.Finding) int {
		w := 4 * severityOf(f).Rank()
		if f.Code == code.ControlPlaneDegraded {
			w += 2
		} else if shortages[rootOf(f, byID)] != nil {
			w++
		}
		return w
	}
	p.lead = slices.MaxFunc(p.findings, func(a, b *report.Finding) int { return weight(a) - weight(b) })
	if p.root = p.lead; p.lead.Code != code.ControlPlaneDegraded {
		p.root = rootOf(p.lead, byID)
		p.shortage = shortages[p.root]
	}
}

// severityOf is empty for a finding that is waived.
func severityOf(f *report.Finding) report.Severity {
	if f == nil || f.Waived {
		return ""
	}
	return f.Severity
}

// sharedCause is equal for places that have one and the same cause, and is empty where the cause is
// their own. causes holds the findings that lead to faults in other places.
func (p *place) sharedCause(causes map[*report.Finding]bool) string {
	switch {
	case p.shortage != nil:
		return fmt.Sprint(*p.shortage, p.lead.Waived)
	case p.root != nil && p.root.GroupKey() == "" && causes[p.root]:
		return p.root.ID
	}
	return ""
}

// likeness is equal for places whose faults read the same.
func (p *place) likeness() string {
	switch {
	case p.root == nil:
		return "short"
	case severityOf(p.lead).Rank() <= report.Info.Rank():
		return p.root.Code + " " + string(severityOf(p.lead))
	}
	return strings.Join([]string{p.root.Code, p.root.Summary, string(p.lead.Severity), azureCode(p.root)}, " ")
}

func azureCode(f *report.Finding) string {
	if f.AzureError == nil {
		return ""
	}
	return f.AzureError.Code
}

// loss is a Trouble with what puts it in order.
type loss struct {
	report.Trouble
	tier  tier
	nodes int
}

type tier int

// The tiers, worst first. Within one, more lost nodes come first.
const (
	quorumLost tier = iota
	controllerDown
	noUsableNode
	quorumAtRisk
	needAction
	onlyShort
	forInformation
)

func (l loss) compare(other loss) int {
	return cmp.Or(cmp.Compare(l.tier, other.tier), other.nodes-l.nodes, other.Severity.Rank()-l.Severity.Rank())
}

func (p *place) tier() tier {
	switch severity := severityOf(p.lead); {
	case p.lead == nil:
		return onlyShort
	case severity.Rank() <= report.Info.Rank():
		return forInformation
	case p.lead.Code == code.ControlPlaneDegraded && severity == report.Error:
		return quorumLost
	case p.lead.Code == code.ControllerDown:
		return controllerDown
	case p.group != nil && p.group.Usable != nil && *p.group.Usable == 0 && value(p.group.Desired) > 0:
		return noUsableNode
	case p.lead.Code == code.ControlPlaneDegraded:
		return quorumAtRisk
	}
	return needAction
}

func lossOf(places []*place) loss {
	first := places[0]
	l := loss{Trouble: report.Trouble{Shortage: first.shortage, Cause: causeOf(places)}, tier: forInformation}
	var desired, usable int
	counted := true
	for _, p := range places {
		l.tier = min(l.tier, p.tier())
		where := report.Place{Namespace: p.namespace, Cluster: p.cluster}
		if g := p.group; g != nil {
			where.Kind, where.Name, where.Role = g.Kind, g.Name, g.Role
			desired, usable, counted = desired+value(g.Desired), usable+value(g.Usable), counted && g.Desired != nil && g.Usable != nil
			l.Desired, l.Usable = &desired, &usable
			if g.Usable != nil {
				l.nodes += max(value(g.Desired)-*g.Usable, 0)
			}
		} else if p.cluster == "" {
			where.Namespace = ""
		}
		l.Places = append(l.Places, where)
		for _, f := range p.findings {
			l.Findings = append(l.Findings, f.ID)
		}
		if severityOf(p.lead).Rank() > l.Severity.Rank() {
			l.Severity = severityOf(p.lead)
		}
		if p.lead != nil {
			if since := cmp.Or(p.root.Since, p.lead.Since); !since.IsZero() && (l.Since.IsZero() || since.Before(l.Since)) {
				l.Since = since
			}
		}
	}
	if !counted {
		l.Desired, l.Usable = nil, nil
	}
	return l
}

func causeOf(places []*place) string {
	first := places[0]
	switch {
	case first.root == nil:
		return "short of nodes, with no fault found"
	case first.shortage != nil:
		return describeShortage(*first.shortage)
	case slices.ContainsFunc(places, func(p *place) bool { return p.root.Summary != first.root.Summary }):
		return first.root.Code
	case first.root.Instance == "" || len(places) > 1:
		return first.root.Summary
	}
	// A summary of an instance does not say how many have it.
	alike := 0
	for _, f := range first.findings {
		if f.Code == first.root.Code && f.Summary == first.root.Summary {
			alike++
		}
	}
	return text.Count(alike, "machine") + ": " + first.root.Summary
}

func describeShortage(s report.Shortage) string {
	cause := "no " + s.Size + " " + s.Class
	if s.Region != "" {
		cause += " in " + s.Region
	}
	if s.Zone != "" {
		cause += ", zone " + s.Zone
	}
	return cause
}
