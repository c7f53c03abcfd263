package fleet

import (
	"cmp"
	"slices"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/rules/capz"
	"github.com/capz-doctor/capz-doctor/internal/state"
)

// joinPools pairs each AzureMachinePool with its MachinePool and scale set. It keeps either half of a broken pair.
func (j *joiner) joinPools() []*Pool {
	byName := map[name]*Pool{}
	var pools []*Pool
	poolNamed := func(key name) *Pool {
		if byName[key] == nil {
			byName[key] = newPool(key.namespace, key.name)
			pools = append(pools, byName[key])
		}
		return byName[key]
	}
	for _, amp := range j.k.AzureMachinePools {
		pool := poolNamed(j.nameOf(&amp.Object))
		pool.amp, pool.HasAMP, pool.Object = amp, true, &amp.Object
	}
	for _, mp := range sortedObjects(j.k.MachinePools) {
		if ref := mp.Spec.Template.Spec.InfrastructureRef; ref.Kind == state.KindAzureMachinePool {
			pool := poolNamed(name{j.Namespace(&mp.Object), ref.Name})
			pool.mp, pool.HasMP, pool.MachinePool = mp, true, &mp.Object
			pool.replicas, pool.version, pool.status = mp.Spec.Replicas, mp.Spec.Template.Spec.Version, &mp.Status
			if !pool.HasAMP {
				pool.Object = &mp.Object
			}
		}
	}
	slices.SortFunc(pools, func(a, b *Pool) int { return cmp.Compare(a.Key(), b.Key()) })

	for _, pool := range pools {
		c := j.cluster(pool.Namespace, cmp.Or(pool.mp.Spec.ClusterName, clusterNameOf(&pool.mp.Object), clusterNameOf(&pool.amp.Object)))
		pool.Cluster, c.Pools, c.Groups = c, append(c.Pools, pool), append(c.Groups, &pool.Group)
		pool.ID = j.locate(pool)
		j.attachScaleSet(pool)
		pool.Operations = j.operations(&pool.amp.Object, &pool.amp.Status.InfraStatus)
		if pool.HasAMP && !pool.Manifest() {
			pool.Unwatched = j.Install.unwatched(pool.Namespace, &pool.amp.Object)
		}
		pool.Halts = j.halts(c, capz.Reconciled{Object: &pool.amp.Object, Marked: pool.Frozen(), Unwatched: pool.Unwatched != ""})
	}
	noteSharing(pools)
	return pools
}

// noteSharing finds the pools that map to one scale set, as two Windows pools with like endings do.
func noteSharing(pools []*Pool) {
	byScaleSet := map[string][]*Pool{}
	for _, pool := range pools {
		key := state.Key(pool.ID.String())
		if !pool.Located() {
			key = pool.Cluster.Key() + "/" + pool.ID.ScaleSet
		}
		if pool.HasAMP {
			byScaleSet[key] = append(byScaleSet[key], pool)
		}
	}
	for _, sharing := range byScaleSet {
		for _, pool := range sharing {
			pool.SharesWith = keep(sharing, func(other *Pool) bool { return other != pool })
		}
	}
}

func (j *joiner) attachScaleSet(pool *Pool) {
	key := state.Key(pool.ID.String())
	if pool.ScaleSet = j.scaleSets[key]; pool.ScaleSet != nil {
		// Provider IDs have the resource group in lower case; commands read better with Azure's spelling.
		pool.ID, _ = state.ParseResourceID(pool.ScaleSet.ID)
	}
	pool.Gone = pool.ScaleSet == nil && j.Read(state.ReadScaleSet, key).Outcome == state.Absent
}

// locate finds the scale set's ID: from the pool, else from its cluster, else by its name and owner tag.
func (j *joiner) locate(pool *Pool) state.ResourceID {
	for _, providerID := range slices.Concat([]string{pool.amp.Spec.ProviderID}, pool.amp.Spec.ProviderIDList, pool.mp.Spec.ProviderIDList) {
		if id, ok := state.ParseResourceID(providerID); ok && id.ScaleSet != "" {
			id.VM = ""
			return id
		}
	}
	c := pool.Cluster
	id := state.ResourceID{Subscription: c.Account.Subscription, ResourceGroup: c.ResourceGroup, ScaleSet: scaleSetName(pool.amp, pool.Name)}
	if id.Subscription != "" {
		return id
	}
	var candidates []state.ResourceID
	for _, set := range j.State.Azure.ScaleSets {
		found, ok := state.ParseResourceID(set.ID)
		_, owned := set.Tags[ownerTag+c.Name]
		if ok && strings.EqualFold(found.ScaleSet, id.ScaleSet) && (owned || strings.EqualFold(found.ResourceGroup, id.ResourceGroup)) {
			candidates = append(candidates, found)
		}
	}
	if len(candidates) == 1 {
		return candidates[0]
	}
	return id
}
