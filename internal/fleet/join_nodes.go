package fleet

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

// flexibleMember is how Azure names a VM after its Flexible scale set, which the VM's ID does not hold.
var flexibleMember = regexp.MustCompile(`^(.+)_[0-9a-f]{8}$`)

func (j *joiner) joinNodes() {
	byProviderID, byScaleSet := map[string]*state.Node{}, map[string][]*state.Node{}
	// A Node has no provider ID until the cloud provider has seen it, and only its name links it.
	unidentified := map[name]*state.Node{}
	readFrom := map[string][]*state.Node{}
	for _, node := range sortedObjects(j.k.Nodes) {
		readFrom[node.Cluster] = append(readFrom[node.Cluster], node)
		id, ok := state.ParseResourceID(node.Spec.ProviderID)
		if !ok {
			unidentified[name{node.Cluster, strings.ToLower(node.Metadata.Name)}] = node
			continue
		}
		key := state.Key(id.String())
		if other := byProviderID[key]; other == nil || other.Status.Conditions.Get("Ready").Status != "True" {
			byProviderID[key] = node
		}
		if m := flexibleMember.FindStringSubmatch(id.VM); m != nil && id.ScaleSet == "" {
			id.ScaleSet = m[1]
		}
		if id.VM = ""; id.ScaleSet != "" {
			byScaleSet[state.Key(id.String())] = append(byScaleSet[state.Key(id.String())], node)
		}
	}
	for _, c := range j.clusters {
		matched := map[*state.Node]bool{}
		c.EachInstance(func(i *Instance) {
			if len(j.k.Nodes) == 0 {
				return
			}
			host := i.NodeRef()
			if i.VM != nil {
				host = cmp.Or(host, strings.ToLower(i.VM.Properties.OSProfile.ComputerName))
			}
			i.Node = cmp.Or(byProviderID[state.Key(i.Resource.String())], unidentified[name{c.Key(), host}], unidentified[name{"", host}])
			if i.Node != nil {
				matched[i.Node] = true
			}
		})
		outcome := j.Read(state.ReadNodes, c.Key()).Outcome
		if outcome == state.OK && j.foreignNodes(c, readFrom[c.Key()], matched) {
			outcome, c.WorkloadContext = state.Failed, ""
		}
		c.NodesRead, c.NodesListed = outcome == state.OK || outcome == "" && len(matched) > 0, outcome == state.OK
		markNodesRead(slices.Concat(c.Machines, c.BareMachines), c.NodesRead, outcome == state.OK)
		for _, pool := range slices.Concat(c.Pools, c.InferredPools) {
			j.doubtListing(pool)
			markNodesRead(pool.Instances, c.NodesRead, outcome == state.OK)
			pool.counted = pool.AMPMsRead || c.NodesRead && pool.Listing == Complete
			for _, node := range byScaleSet[state.Key(pool.ID.String())] {
				if !matched[node] {
					pool.StrayNodes = append(pool.StrayNodes, node)
				}
			}
		}
	}
}

// markNodesRead trusts a file's Nodes only if they include each one that the controllers know of.
func markNodesRead(instances []*Instance, read, complete bool) {
	short := slices.ContainsFunc(instances, func(i *Instance) bool {
		reported := i.reportedNodeState()
		return i.Node == nil && !i.Leaving() && !i.Gone && !i.Stopped() && (reported == NodeReady || reported != NodeNone && i.NodeRef() != "")
	})
	for _, i := range instances {
		i.NodesRead = complete || read && !short
	}
}

// EachInstance visits the instances of the cluster's pools, and then those in no pool.
func (c *Cluster) EachInstance(visit func(*Instance)) {
	for _, pool := range slices.Concat(c.Pools, c.InferredPools) {
		for _, i := range pool.Instances {
			visit(i)
		}
	}
	for _, i := range slices.Concat(c.Machines, c.BareMachines) {
		visit(i)
	}
}
