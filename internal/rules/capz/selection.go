package capz

import "github.com/capz-doctor/capz-doctor/internal/rules/release"

func anyClass(class) bool             { return true }
func isFailedOrDeleting(c class) bool { return c.health == FailedOrDeleting }
func isAnnotated(c class) bool        { return c.annotated }
func isStale(c class) bool            { return c.stale }
func isReady(c class) bool            { return c.health == Ready }
func isUnready(c class) bool          { return c.health == Unready }
func isReadyStale(c class) bool       { return isReady(c) && c.stale }
func isReadyFresh(c class) bool       { return isReady(c) && !c.stale }
func isUnreadyStale(c class) bool     { return isUnready(c) && c.stale }
func isUnreadyFresh(c class) bool     { return isUnready(c) && !c.stale }

// deleteSelected is the strategy's choice of machines, and their deletion. The first rule that applies wins.
func (p *replay) deleteSelected() int {
	goal := p.goal
	switch {
	case goal.External:
		return 0
	case p.count(isFailedOrDeleting) > 0:
		return p.remove(MaxInstances, isFailedOrDeleting)
	case goal.Rules.DeleteAnnotation == release.AnnotationDeletes && p.count(isAnnotated) > 0:
		return p.remove(MaxInstances, isAnnotated)
	}
	surplus := p.count(isReady) - goal.Replicas
	if goal.Rules.Selection.CountsUnready() {
		spare := p.count(isUnreadyFresh) - p.protected()
		if excess := surplus + p.count(isUnreadyStale) + spare; excess > 0 {
			return p.removeUnreadyFirst(excess, spare)
		}
	}
	switch {
	case surplus > 0:
		return p.removeSurplus(surplus)
	case surplus < 0 || goal.SkipStale:
		return 0
	}
	return p.remove(min(goal.MaxUnavailable, goal.Replicas), isReadyStale)
}

// protected counts the unready replacements that are given time: one for each Ready machine that they replace.
func (p *replay) protected() int {
	if p.goal.Rules.Selection == release.ProtectsInRollout && p.goal.Replicas < p.lastReplicas {
		return 0
	}
	return min(p.count(isReadyStale), p.count(isUnreadyFresh))
}

// removeUnreadyFirst fills the excess in the releases that count unready machines. It takes at most spare fresh ones of those.
func (p *replay) removeUnreadyFirst(excess, spare int) int {
	left := excess
	if !p.goal.SkipStale {
		left -= p.remove(left, isUnreadyStale)
	}
	for _, r := range p.runs {
		switch {
		case isUnreadyStale(r.class):
			left -= p.removeFrom(r, left)
		case isUnreadyFresh(r.class):
			n := p.removeFrom(r, min(left, spare))
			left, spare = left-n, spare-n
		}
	}
	if !p.goal.SkipStale {
		left -= p.remove(left, isReadyStale)
	}
	return excess - left + p.remove(left, isReady)
}

// removeSurplus fills the excess in the releases that count only Ready machines. They list the
// stale machines and then the Ready ones. A machine can so take two places, which leaves some excess for the next round.
func (p *replay) removeSurplus(surplus int) int {
	if p.goal.SkipStale {
		return p.remove(surplus, isReady)
	}
	removed, places := 0, surplus-p.count(isStale)
	for _, r := range p.runs {
		if n := min(places, r.count); n > 0 && isReady(r.class) {
			if places -= n; isReadyFresh(r.class) {
				removed += p.removeFrom(r, n)
			}
		}
	}
	return removed + p.remove(surplus, isStale)
}

// remove deletes the first n machines that match, and returns how many there were.
func (p *replay) remove(n int, match func(class) bool) int {
	removed := 0
	for _, r := range p.runs {
		if match(r.class) {
			removed += p.removeFrom(r, n-removed)
		}
	}
	return removed
}

func (p *replay) removeFrom(r *run, n int) int {
	n = max(min(n, r.count), 0)
	r.count -= n
	for left := n; left > 0; {
		if left -= p.take(r.members[0], left); left > 0 {
			r.members = r.members[1:]
		}
	}
	return n
}
