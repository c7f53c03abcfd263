package capz

import (
	"slices"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/rules/image"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
)

// scenario settles what a replay cannot know.
type scenario struct {
	// olderImages takes every instance of unknown image as outdated.
	olderImages bool
	// noListedImages takes Azure's list of instances to lack their images.
	noListedImages bool
	// refused takes every write to fail.
	refused bool
}

// class is all that CAPZ's rules see of a machine, but for its age.
type class struct {
	// onModel decides the surge; stale decides what is deleted first.
	onModel, stale bool
	health         Health
	annotated      bool
	// pending capacity, and the machines that the replay made, are not today's nodes.
	pending, made bool
}

// member is a cohort during a replay.
type member struct {
	class
	id      string
	image   image.Deployed
	created time.Time
	count   int
}

// run holds members of one class that are neighbours in the delete order.
// Counting runs keeps a round's cost independent of the pool's size.
type run struct {
	class
	members []*member
	count   int
}

// replay is a scale set under reconciliation.
type replay struct {
	Outcome
	goal Goal
	scenario
	// members is oldest first, and ends with the machines that the replay makes.
	members []member
	// runs is in the delete order. made is the one that new machines join.
	runs         []*run
	made         *run
	lastReplicas int
}

func newReplay(start ScaleSet, goal Goal, s scenario) *replay {
	pool := &replay{goal: goal, scenario: s, lastReplicas: start.LastReplicas}
	pool.Changes, pool.Peak = Changes(start.Model, goal.Model, goal.Rules.ModelComparison), start.Size()
	model := goal.Model.Image
	if s.refused {
		model = start.Model.Image
	}
	judged := map[image.Deployed]class{}
	for i, c := range append(slices.Clone(start.Cohorts), Cohort{Image: goal.Model.Image, Created: NotYetCreated}) {
		if c.ImageUnknown && s.olderImages {
			c.Image = OlderImage
		}
		k, ok := judged[c.Image]
		if !ok {
			k = class{onModel: OnImage(c.Image, goal.Model.Image), stale: s.noListedImages || goal.stale(c.Image, model)}
			judged[c.Image] = k
		}
		k.health, k.annotated, k.pending, k.made = c.Health, c.Annotated, c.Pending, i == len(start.Cohorts)
		if k.made {
			c.Created = c.Created.Add(time.Second)
		}
		pool.members = append(pool.members, member{k, c.ID, c.Image, c.Created, c.Count})
	}
	pool.shrink(start)
	return pool
}

func (p *replay) clone() *replay {
	other := *p
	other.members, other.RemovedIDs = slices.Clone(p.members), slices.Clone(p.RemovedIDs)
	return &other
}

// capacity is what CAPZ's write would carry.
func (p *replay) capacity(modelChanged, mixed bool) int {
	if (modelChanged || mixed && !p.goal.Flexible) && !p.goal.External {
		return p.goal.Replicas + max(p.goal.MaxSurge, 0)
	}
	return p.goal.Replicas
}

// shrink is the first write, where it lowers the capacity. Azure then removes the newest instances, undrained.
func (p *replay) shrink(start ScaleSet) {
	mixed := slices.ContainsFunc(p.members, func(m member) bool { return !m.onModel })
	over := max(start.Size()-p.capacity(len(p.Changes) > 0, mixed), 0)
	switch {
	case p.refused:
	case len(p.Changes) > 0:
		p.Undrained = over
		for i := len(p.members) - 1; over > 0; i-- {
			over -= p.take(&p.members[i], over)
		}
	case p.goal.Rules.TokenRefresh == release.RefreshEveryPool, p.goal.Rules.TokenRefresh == release.RefreshExternalPools && p.goal.External:
		p.Exposed = over
	}
}

// finish runs the rounds with the unready machines as they are, and then with all of them Ready.
func (p *replay) finish() Outcome {
	p.settle(true)
	if stalled, unready := p.Outcome, p.count(isUnready); !p.Endless && unready > 0 {
		for _, r := range p.runs {
			r.health = Ready
		}
		p.settle(false)
		if p.Removed > stalled.Removed || p.Endless {
			p.StalledBy, p.RemovedAtStall = unready, stalled.Removed
		} else {
			// Only spare new machines were left to go, so the roll had ended.
			p.Waves, p.Peak = stalled.Waves, stalled.Peak
		}
	}
	slices.Sort(p.RemovedIDs)
	p.End = ScaleSet{Model: p.goal.Model, LastReplicas: p.lastReplicas}
	for _, m := range p.members {
		p.End.Add(Cohort{ID: m.id, Count: m.count, Image: m.image, Created: m.created})
	}
	return p.Outcome
}

// settle runs rounds until one changes nothing, or a state repeats.
func (p *replay) settle(first bool) {
	// The machines that the replay made are alike, so these numbers are the whole state.
	type state struct{ size, made, lastReplicas int }
	for seen := map[state]bool{}; !p.Endless; first = false {
		size, lastReplicas := p.count(anyClass), p.lastReplicas
		grown := p.grow(first && len(p.Changes) > 0)
		deleted := p.deleteSelected()
		if deleted > 0 || first && p.Undrained > 0 {
			p.Waves++
		}
		if size+grown-deleted <= p.goal.Replicas {
			p.lastReplicas = p.goal.Replicas
		}
		if grown+deleted == 0 && lastReplicas == p.lastReplicas {
			return
		}
		now := state{size + grown - deleted, p.made.count, p.lastReplicas}
		p.Endless, seen[now] = seen[now], true
	}
}

// grow is a write that adds capacity. It returns the number of new instances.
func (p *replay) grow(modelChanged bool) int {
	size := p.count(anyClass)
	added := p.capacity(modelChanged, p.count(func(c class) bool { return !c.onModel }) > 0) - size
	if added <= 0 || p.refused {
		return 0
	}
	p.made.count += added
	p.made.members[0].count += added
	p.Peak = max(p.Peak, size+added)
	return added
}

func (p *replay) count(match func(class) bool) int {
	n := 0
	for _, r := range p.runs {
		if match(r.class) {
			n += r.count
		}
	}
	return n
}

// take removes up to n instances of a member, and returns how many.
func (p *replay) take(m *member, n int) int {
	n = min(n, m.count)
	m.count -= n
	if m.pending || m.made || n == 0 {
		return n
	}
	p.Removed += n
	if !m.onModel {
		p.Outdated += n
	}
	if m.id != "" {
		p.RemovedIDs = append(p.RemovedIDs, m.id)
	}
	return n
}
