package fleet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/text"
)

// Focus narrows the fleet to what a name stands for: a cluster, a pool, or the
// pool of a machine or node. The name may start with "namespace/". If nothing
// has that name, the fleet stays whole.
func (f *Fleet) Focus(target string) error {
	var known []string
	named := func(c *Cluster, names ...string) bool {
		known = append(known, names...)
		return slices.ContainsFunc(names, func(name string) bool {
			return name != "" && (strings.EqualFold(name, target) || c.Namespace+"/"+name == target || c.Key()+"/"+name == target)
		})
	}
	var clusters []*Cluster
	var pools []*Pool
	for _, c := range f.Clusters {
		if !named(c, c.Name) {
			part := *c
			part.Operations = nil
			otherMachine := func(i *Instance) bool { return !named(c, i.names()...) }
			otherPool := func(p *Pool) bool { return !named(c, p.names()...) }
			part.Machines, part.BareMachines = slices.DeleteFunc(slices.Clone(c.Machines), otherMachine), slices.DeleteFunc(slices.Clone(c.BareMachines), otherMachine)
			part.Pools, part.InferredPools = slices.DeleteFunc(slices.Clone(c.Pools), otherPool), slices.DeleteFunc(slices.Clone(c.InferredPools), otherPool)
			part.Groups = slices.DeleteFunc(slices.Clone(c.Groups), func(g *Group) bool { return !slices.Contains(part.Pools, g.Pool) })
			if len(part.Machines)+len(part.BareMachines)+len(part.Pools)+len(part.InferredPools) == 0 {
				continue
			}
			// Instances point to the cluster, so it is narrowed in place.
			*c = part
		}
		clusters, pools = append(clusters, c), append(pools, c.Pools...)
	}
	if len(clusters) == 0 {
		hint := text.Suggest(target, known)
		if hint == "" {
			hint = "; run inspect -o wide to list them"
		}
		return fmt.Errorf("no cluster, pool, machine or node is named %q%s", target, hint)
	}
	f.Clusters, f.Pools = clusters, pools
	if !slices.ContainsFunc(clusters, func(c *Cluster) bool { return len(c.InferredPools) > 0 }) {
		f.Unjoined = nil
	}
	return nil
}

func (p *Pool) names() []string {
	names := []string{p.Name, p.mp.Metadata.Name, p.ID.ScaleSet}
	for _, i := range p.Instances {
		names = append(names, i.names()...)
	}
	for _, node := range p.StrayNodes {
		names = append(names, node.Metadata.Name)
	}
	return names
}

func (i *Instance) names() []string {
	names := []string{i.NodeName()}
	if infra, _ := i.Infra(); infra != nil {
		names = append(names, infra.Metadata.Name)
	}
	if i.Machine != nil {
		names = append(names, i.Machine.Metadata.Name)
	}
	if i.VM != nil {
		names = append(names, i.VM.Name, i.VM.Properties.OSProfile.ComputerName)
	}
	return names
}
