package state

import (
	"cmp"
	"slices"
)

// Sorted returns a copy of s whose documents and reads are in one fixed order.
// The copy shares the documents themselves with s.
func (s *State) Sorted() *State {
	sorted := *s
	k, a := &sorted.Kubernetes, &sorted.Azure
	sortObjects(&k.Clusters)
	sortObjects(&k.MachinePools)
	sortObjects(&k.Machines)
	sortObjects(&k.MachineDeployments)
	sortObjects(&k.ControlPlanes)
	sortObjects(&k.AzureClusters)
	sortObjects(&k.Identities)
	sortObjects(&k.AzureMachinePools)
	sortObjects(&k.AzureMachinePoolMachines)
	sortObjects(&k.AzureMachines)
	sortObjects(&k.AzureMachineTemplates)
	sortObjects(&k.ASOManaged)
	sortObjects(&k.Providers)
	sortObjects(&k.Deployments)
	sortObjects(&k.CRDs)
	sortObjects(&k.ASOResources)
	sortCopy(&k.Nodes, func(x, y *Node) int {
		return cmp.Or(cmp.Compare(x.Cluster, y.Cluster), compareObjects(x.Head(), y.Head()),
			cmp.Compare(x.Spec.ProviderID, y.Spec.ProviderID), cmp.Compare(x.Metadata.UID, y.Metadata.UID))
	})
	sortCopy(&a.ScaleSets, func(x, y *ScaleSet) int { return cmp.Compare(x.ID, y.ID) })
	sortCopy(&a.VMs, func(x, y *VM) int { return cmp.Compare(x.ID, y.ID) })
	sortCopy(&a.Operations, func(x, y *Operation) int { return cmp.Compare(x.Name, y.Name) })
	sortCopy(&a.Images, func(x, y *ImageFact) int { return cmp.Compare(x.Key, y.Key) })
	sortCopy(&a.Listings, func(x, y *Listing) int { return cmp.Compare(x.Key, y.Key) })
	sortCopy(&a.Quotas, func(x, y *Quota) int { return cmp.Compare(x.Key, y.Key) })
	sortCopy(&sorted.Reads, func(x, y Read) int { return cmp.Or(cmp.Compare(x.Subject, y.Subject), cmp.Compare(x.Key, y.Key)) })
	return &sorted
}

func sortCopy[T any](list *[]T, compare func(x, y T) int) {
	*list = slices.Clone(*list)
	slices.SortStableFunc(*list, compare)
}

func sortObjects[T interface{ Head() *Object }](list *[]T) {
	sortCopy(list, func(x, y T) int { return compareObjects(x.Head(), y.Head()) })
}

func compareObjects(x, y *Object) int {
	return cmp.Or(cmp.Compare(x.Metadata.Namespace, y.Metadata.Namespace), cmp.Compare(x.Metadata.Name, y.Metadata.Name), cmp.Compare(x.Kind, y.Kind))
}
