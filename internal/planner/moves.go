package planner

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/capz"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/image"
	"github.com/capz-doctor/capz-doctor/internal/release"
)

// moves sorts a pool's comings and goings between two observations. The lists hold instance IDs.
type moves struct {
	modelChanged                                 bool
	replaced, scaledIn, evicted, repaired, added []string
}

// modelOf is the pool's model by Azure, or else by its status and spec.
func modelOf(pool *fleet.Pool) (capz.Model, bool) {
	if live, ok := pool.LiveModel(); ok {
		return live, true
	}
	spec := cmp.Or(pool.AMP.Status.Image, pool.AMP.Spec.Template.Image)
	if spec == nil {
		return pool.WantedModel(image.Deployed{}), false
	}
	deployed, _ := image.Deploy(*spec)
	return pool.WantedModel(deployed), true
}

func existing(pool *fleet.Pool) []*fleet.Instance {
	return slices.DeleteFunc(slices.Clone(pool.Instances), func(i *fleet.Instance) bool { return i.Gone || i.VM == nil && i.AMPM == nil })
}

// sameVM allows for Azure's reuse of instance IDs.
func sameVM(a, b *fleet.Instance) bool {
	if a.VM == nil || b.VM == nil {
		// A move between management clusters makes new objects for the same VMs, so their UIDs prove nothing.
		return true
	}
	x, y := a.VM.Properties, b.VM.Properties
	if x.VMID != "" && y.VMID != "" {
		return strings.EqualFold(x.VMID, y.VMID)
	}
	return x.TimeCreated.IsZero() || y.TimeCreated.IsZero() || x.TimeCreated.Sub(y.TimeCreated).Abs() < time.Second
}

func compareInstances(was, pool *fleet.Pool) moves {
	var m moves
	from, fromKnown := modelOf(was)
	to, toKnown := modelOf(pool)
	m.modelChanged = fromKnown && toKnown && len(capz.Changes(from, to, release.ImageSizeZones)) > 0

	before := map[string]*fleet.Instance{}
	for _, i := range existing(was) {
		before[i.ID] = i
	}
	for _, i := range existing(pool) {
		switch old := before[i.ID]; {
		case old == nil || !sameVM(old, i):
			m.added = append(m.added, i.ID)
		case !i.Leaving():
			delete(before, i.ID)
		}
	}
	outdated := func(i *fleet.Instance) bool {
		own, known := i.Image()
		return m.modelChanged || known && toKnown && !image.Same(own, to.Image) || !known && i.JudgedStale()
	}
	// A scale-in is a loss that nothing made up for. A roll also loses its surge, so there the replicas must have dropped too.
	unreplaced := len(before) - len(m.added)
	dropped := was.Replicas() - pool.Replicas()
	shrunkByWrite := was.External() && m.modelChanged && len(existing(was)) > was.Replicas()
	for _, id := range slices.SortedFunc(maps.Keys(before), fleet.CompareIDs) {
		i := before[id]
		rolled := outdated(i) && (!pool.External() || shrunkByWrite)
		switch {
		case !rolled && (i.State() == fleet.Failed || i.Dead() && !spot(pool)) && unreplaced <= 0:
			m.repaired = append(m.repaired, id)
		case unreplaced > 0 && dropped > 0:
			m.scaledIn, unreplaced, dropped = append(m.scaledIn, id), unreplaced-1, dropped-1
		case !rolled && spot(pool):
			m.evicted = append(m.evicted, id)
		case !rolled && (unreplaced > 0 || pool.External() || i.Leaving()):
			m.scaledIn, unreplaced = append(m.scaledIn, id), unreplaced-1
		default:
			m.replaced = append(m.replaced, id)
		}
	}
	return m
}

func spot(pool *fleet.Pool) bool {
	return pool.AMP.Spec.Template.SpotVMOptions != nil || pool.ScaleSet != nil && strings.EqualFold(pool.ScaleSet.Properties.Profile.Priority, "Spot")
}
