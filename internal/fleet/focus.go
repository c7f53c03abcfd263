package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/text"
)

// Focus narrows the fleet to what a name stands for: a cluster, a group, or the
// group of a machine or node. The name may start with "namespace/" or "Kind/". If nothing
// has that name, the fleet stays whole.
func (f *Fleet) Focus(target string) error {
	var known []string
	// Findings name an object as Kind/name. A namespace has no capitals.
	if kind, name, _ := strings.Cut(target, "/"); state.KindNamed(kind).Name != "" && name != "" {
		target = name
	}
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
			part.Partial, part.Operations = true, nil
			part.Groups = keep(c.Groups, func(g *Group) bool { return named(c, g.names()...) })
			part.Pools = keep(c.Pools, func(p *Pool) bool { return slices.Contains(part.Groups, &p.Group) })
			part.InferredPools = keep(c.InferredPools, func(p *Pool) bool { return named(c, p.names()...) })
			wanted := func(i *Instance) bool { return slices.Contains(part.Groups, i.Group) || named(c, i.names()...) }
			part.Machines, part.BareMachines = keep(c.Machines, wanted), keep(c.BareMachines, wanted)
			if len(part.Groups)+len(part.InferredPools)+len(part.Machines)+len(part.BareMachines) == 0 {
				continue
			}
			// Instances point to the cluster, so it is narrowed in place.
			*c = part
		}
		clusters, pools = append(clusters, c), append(pools, c.Pools...)
	}
	if len(clusters) == 0 {
		return fmt.Errorf("no cluster, group, machine or node is named %q%s", target, cmp.Or(text.Suggest(target, known), "; run inspect -o wide to list them"))
	}
	f.Clusters, f.Pools = clusters, pools
	if !slices.ContainsFunc(clusters, func(c *Cluster) bool { return len(c.InferredPools) > 0 }) {
		f.Unjoined = nil
	}
	return nil
}

func keep[T any](all []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !wanted(item) })
}

func (g *Group) names() []string {
	names := []string{g.Name}
	if owner := g.Owner(); owner != nil {
		names = append(names, owner.Metadata.Name)
	}
	for _, set := range g.MachineSets {
		names = append(names, set.Metadata.Name)
	}
	for _, i := range g.Instances {
		names = append(names, i.names()...)
	}
	if g.Pool != nil {
		names = append(names, g.Pool.ID.ScaleSet)
		for _, node := range g.Pool.StrayNodes {
			names = append(names, node.Metadata.Name)
		}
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
