package fleet

import (
	"cmp"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/rules/capz"
	"github.com/capz-doctor/capz-doctor/internal/state"
)

// poolIndex finds the pool that a Machine or AzureMachinePoolMachine belongs to.
type poolIndex struct {
	*joiner
	byAMP, byMP map[name]*members
	byScaleSet  map[string][]*members
}

func (x *poolIndex) add(pool *Pool) *members {
	m := &members{pool, map[string]*Instance{}}
	x.byAMP[name{pool.Namespace, pool.Name}] = m
	if pool.HasMP {
		x.byMP[name{pool.Namespace, pool.mp.Metadata.Name}] = m
	}
	key := state.Key(pool.ID.String())
	x.byScaleSet[key] = append(x.byScaleSet[key], m)
	return m
}

// of returns the object's pool. Where neither half of it was read, the object
// is noted as Unjoined and gets an inferred pool, so that its own faults still show.
func (x *poolIndex) of(o *state.Object, providerID string) *members {
	namespace := x.Namespace(o)
	amp := cmp.Or(o.Owner(state.KindAzureMachinePool), o.Metadata.Labels[state.LabelAzurePool])
	mp := cmp.Or(o.Owner(state.KindMachinePool), o.Metadata.Labels[state.LabelPool])
	set, _ := state.ParseResourceID(providerID)
	vm := set.VM
	set.VM = ""
	m := cmp.Or(x.byAMP[name{namespace, amp}], x.byMP[name{namespace, mp}])
	if m == nil && set.ScaleSet != "" {
		m = cmp.Or(x.byScaleSet[state.Key(set.String())]...)
	}
	poolName := cmp.Or(amp, mp, poolNameIn(o.Metadata.Name, vm))
	if m = cmp.Or(m, x.byAMP[name{namespace, poolName}]); m == nil {
		c := x.cluster(namespace, clusterNameOf(o))
		pool := newPool(namespace, poolName)
		pool.Cluster, pool.ID, pool.Halts = c, set, x.halts(c, capz.Reconciled{})
		pool.ID.ScaleSet = cmp.Or(set.ScaleSet, poolName)
		x.attachScaleSet(pool)
		c.InferredPools = append(c.InferredPools, pool)
		m = x.add(pool)
	}
	if !m.pool.HasAMP && !m.pool.HasMP {
		x.Unjoined = append(x.Unjoined, o)
	}
	return m
}

// poolNameIn undoes CAPZ's naming of a pool's machine: the pool, a dash, and the instance.
func poolNameIn(machine, vm string) string {
	if pool, ok := strings.CutSuffix(machine, "-"+strings.ReplaceAll(vm, "_", "-")); ok {
		return pool
	}
	if at := strings.LastIndex(machine, "-"); at > 0 {
		return machine[:at]
	}
	return machine
}
