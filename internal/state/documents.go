package state

import (
	"cmp"
	"iter"
	"reflect"
	"slices"
	"sort"
)

// Document is a pointer to any Kubernetes document of a State, such as *Machine.
type Document interface{ Head() *Object }

// Copy returns a shallow copy of a document.
func Copy(document Document) Document {
	value := reflect.ValueOf(document).Elem()
	copied := reflect.New(value.Type())
	copied.Elem().Set(value)
	return copied.Interface().(Document)
}

// listIndex gives the field of Kubernetes that holds each type of document.
var listIndex = func() map[reflect.Type]int {
	index := map[reflect.Type]int{}
	for field := range reflect.TypeFor[Kubernetes]().Fields() {
		index[field.Type.Elem()] = field.Index[0]
	}
	return index
}()

func (k *Kubernetes) listFor(document Document) reflect.Value {
	return reflect.ValueOf(k).Elem().Field(listIndex[reflect.TypeOf(document)])
}

// Add appends a document to the list of its type, and returns its index there.
func (k *Kubernetes) Add(document Document) int {
	list := k.listFor(document)
	list.Set(reflect.Append(list, reflect.ValueOf(document)))
	return list.Len() - 1
}

// Set replaces the document at an index that Add returned.
func (k *Kubernetes) Set(index int, document Document) {
	k.listFor(document).Index(index).Set(reflect.ValueOf(document))
}

// All yields every document, list by list.
func (k *Kubernetes) All() iter.Seq[Document] {
	return func(yield func(Document) bool) {
		for _, list := range reflect.ValueOf(k).Elem().Fields() {
			for i := range list.Len() {
				if !yield(list.Index(i).Interface().(Document)) {
					return
				}
			}
		}
	}
}

// Merge appends every document of other.
func (k *Kubernetes) Merge(other Kubernetes) {
	for document := range other.All() {
		k.Add(document)
	}
}

// Sorted returns a copy of s whose documents and reads are in one fixed order.
// The copy shares the documents themselves with s.
func (s *State) Sorted() *State {
	sorted := *s
	sorted.Kubernetes = Kubernetes{}
	sorted.Kubernetes.Merge(s.Kubernetes)
	for _, list := range reflect.ValueOf(&sorted.Kubernetes).Elem().Fields() {
		at := func(i int) Document { return list.Index(i).Interface().(Document) }
		sort.Slice(list.Interface(), func(i, j int) bool { return compareDocuments(at(i), at(j)) < 0 })
	}
	a := &sorted.Azure
	sortCopy(&a.ScaleSets, func(x *ScaleSet) string { return x.ID })
	sortCopy(&a.VMs, func(x *VM) string { return x.ID })
	sortCopy(&a.Operations, func(x *Operation) string { return x.Name })
	sortCopy(&a.Images, func(x *ImageFact) string { return x.Key })
	sortCopy(&a.Listings, func(x *Listing) string { return x.Key })
	sortCopy(&a.Quotas, func(x *Quota) string { return x.Key })
	sortCopy(&sorted.Reads, func(x Read) string { return string(x.Subject) + " " + x.Key })
	return &sorted
}

func sortCopy[T any](list *[]T, key func(T) string) {
	*list = slices.SortedStableFunc(slices.Values(*list), func(x, y T) int { return cmp.Compare(key(x), key(y)) })
}

func compareDocuments(a, b Document) int {
	x, y := a.Head(), b.Head()
	order := cmp.Or(cmp.Compare(x.Metadata.Namespace, y.Metadata.Namespace), cmp.Compare(x.Metadata.Name, y.Metadata.Name), cmp.Compare(x.Kind, y.Kind))
	// Objects of different workload clusters may share a name.
	if w, ok := a.(WorkloadDocument); ok {
		cluster := cmp.Compare(w.ReadFrom().Cluster, b.(WorkloadDocument).ReadFrom().Cluster)
		return cmp.Or(cluster, order, cmp.Compare(Distinction(a), Distinction(b)))
	}
	return cmp.Or(order, cmp.Compare(x.APIVersion, y.APIVersion))
}

// Distinction tells apart objects of one name in different workload clusters.
func Distinction(document Document) string {
	if node, ok := document.(*Node); ok && node.Spec.ProviderID != "" {
		return Key(node.Spec.ProviderID)
	}
	return cmp.Or(document.Head().Metadata.UID, document.Head().Source.File)
}
