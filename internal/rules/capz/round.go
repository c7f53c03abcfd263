package capz

import (
	"slices"
)

// run is a cohort with CAPZ's two judgements of it, which no round changes.
type run struct {
	Cohort
	// onModel decides the surge; stale decides what is deleted first.
	onModel, stale bool
}

// replay is a scale set under reconciliation. Its last run holds the instances that it made.
type replay struct {
	Outcome
	goal Goal
	runs []run
}

func newReplay(start ScaleSet, goal Goal) *replay {
	pool := &replay{goal: goal}
	pool.Changes = Changes(start.Model, goal.Model, goal.Compared)
	for _, c := range append(slices.Clone(start.Cohorts), Cohort{Image: goal.Model.Image, Pending: true}) {
		pool.runs = append(pool.runs, run{c, OnImage(c.Image, goal.Model.Image), goal.Stale(c.Image)})
	}
	return pool
}

func (p *replay) count(match func(run) bool) int {
	n := 0
	for _, r := range p.runs {
		if match(r) {
			n += r.Count
		}
	}
	return n
}

func anyRun(run) bool     { return true }
func staleRun(r run) bool { return r.stale }

func (p *replay) size() int { return p.count(anyRun) }
func (p *replay) made() int { return p.runs[len(p.runs)-1].Count }

// write is the scale set's PUT. It reports whether one was sent, and how many instances it took.
func (p *replay) write(modelChanged bool) (wrote bool, shrunk int) {
	size := p.size()
	mixed := !p.goal.Flexible && p.count(func(r run) bool { return !r.onModel }) > 0
	capacity := p.goal.Replicas
	if p.goal.MaxSurge > 0 && (modelChanged || mixed) && !p.goal.External {
		capacity += p.goal.MaxSurge
	}
	switch {
	case capacity > size:
		p.runs[len(p.runs)-1].Count += capacity - size
	case !modelChanged:
		return false, 0
	default:
		shrunk = p.remove(size-capacity, true, anyRun, anyRun)
		p.Undrained += shrunk
	}
	return true, shrunk
}

// deleteSelected is the strategy's choice of machines, and their deletion.
func (p *replay) deleteSelected() int {
	goal := p.goal
	excess := p.size() - goal.Replicas
	newestFirst := goal.DeletePolicy == Newest
	switch {
	case goal.External || excess < 0:
		return 0
	case excess > 0 && goal.SkipStale:
		return p.remove(excess, newestFirst, anyRun, anyRun)
	case excess > 0:
		// CAPZ fills its list with the stale machines and then with all machines. A stale
		// one can so take two places, which leaves some excess for the next round.
		fresh := p.remove(excess-p.count(staleRun), newestFirst, anyRun, func(r run) bool { return !r.stale })
		return fresh + p.remove(excess, newestFirst, staleRun, anyRun)
	case goal.SkipStale:
		return 0
	}
	return p.remove(min(goal.MaxUnavailable, goal.Replicas), newestFirst, staleRun, anyRun)
}

// remove goes through the first places instances that are listed, and removes those that are taken.
func (p *replay) remove(places int, newestFirst bool, listed, taken func(run) bool) int {
	removed := 0
	for i := 0; i < len(p.runs) && places > 0; i++ {
		r := &p.runs[i]
		if newestFirst {
			r = &p.runs[len(p.runs)-1-i]
		}
		if !listed(*r) {
			continue
		}
		n := min(places, r.Count)
		places -= n
		if taken(*r) {
			p.take(r, n, newestFirst)
			removed += n
		}
	}
	return removed
}

func (p *replay) take(r *run, n int, newestFirst bool) {
	r.Count -= n
	if r.Pending {
		return
	}
	p.Removed += n
	if !r.onModel {
		p.Outdated += n
	}
	switch {
	case len(r.IDs) == 0:
	case newestFirst:
		p.RemovedIDs, r.IDs = append(p.RemovedIDs, r.IDs[r.Count:]...), r.IDs[:r.Count]
	default:
		p.RemovedIDs, r.IDs = append(p.RemovedIDs, r.IDs[:n]...), r.IDs[n:]
	}
}
