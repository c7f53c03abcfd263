package capz

import (
	"cmp"
	"slices"

	"github.com/capz-doctor/capz-doctor/internal/rules/release"
)

// order is one way to break ties between machines. The zero order keeps them as they are.
type order struct {
	reversed bool
	// class goes first among its equals where shift is -1, and last where it is 1.
	class class
	shift int
}

func (g Goal) random() bool { return g.DeletePolicy != Oldest && g.DeletePolicy != Newest }

// orders lists the orders that are worth a replay. Machines of one class are
// alike, so only the order of the classes and the two ends of each one matter.
func (p *replay) orders() []order {
	var tied []class
	for i, m := range p.members {
		neighbour := i > 0 && p.members[i-1].created.Equal(m.created) || i+1 < len(p.members) && p.members[i+1].created.Equal(m.created)
		if (neighbour || p.goal.random()) && !slices.Contains(tied, m.class) {
			tied = append(tied, m.class)
		}
	}
	if len(tied) == 0 {
		return []order{{}}
	}
	p.Shuffled = true
	orders := []order{{}, {reversed: true}}
	if len(tied) == 1 {
		return orders
	}
	for _, c := range tied {
		orders = append(orders, order{false, c, -1}, order{false, c, 1}, order{true, c, -1}, order{true, c, 1})
	}
	return orders
}

// arrange sorts the machines as the delete policy does, and joins neighbours of one class into a run.
func (p *replay) arrange(o order) {
	sorted := make([]*member, len(p.members))
	for i := range p.members {
		sorted[i] = &p.members[i]
	}
	if o.reversed {
		slices.Reverse(sorted)
	}
	rank := func(holds bool, shift int) int {
		if holds {
			return shift
		}
		return 0
	}
	sortsFirst := p.goal.Rules.DeleteAnnotation == release.AnnotationSortsFirst
	direction := map[string]int{Oldest: 1, Newest: -1}[p.goal.DeletePolicy]
	slices.SortStableFunc(sorted, func(a, b *member) int {
		return cmp.Or(
			rank(sortsFirst && a.annotated, -1)-rank(sortsFirst && b.annotated, -1),
			direction*a.created.Compare(b.created),
			rank(a.class == o.class, o.shift)-rank(b.class == o.class, o.shift))
	})
	for _, m := range sorted {
		if n := len(p.runs); n == 0 || p.runs[n-1].class != m.class {
			p.runs = append(p.runs, &run{class: m.class})
		}
		last := p.runs[len(p.runs)-1]
		last.members, last.count = append(last.members, m), last.count+m.count
		if m.made {
			p.made = last
		}
	}
}
