package decode

import (
	"fmt"
	"maps"
	"slices"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

// Builder fills a State with documents, one copy of each. The State is whole
// after every call, and must not be reordered while the Builder is in use. A
// Builder is not safe for concurrent use.
type Builder struct {
	state   *state.State
	entries map[string]*entry
}

// entry is the copy of a document that the State holds.
type entry struct {
	Document
	index int
	// rivals are the other copies that are as good as this one and differ from it.
	rivals []Document
}

// NewBuilder returns a Builder that appends to st. It knows nothing of the documents already there.
func NewBuilder(st *state.State) *Builder {
	return &Builder{state: st, entries: map[string]*entry{}}
}

// Add parses one JSON document and keeps it. It returns false for an unrelated document.
func (b *Builder) Add(doc []byte, src state.Source) (bool, error) {
	parsed, err := Parse(doc, src)
	if err != nil {
		return false, err
	}
	return b.Put(parsed), nil
}

// Put keeps a parsed document, unless a better copy is already there. It returns false for an unrelated one.
func (b *Builder) Put(doc Document) bool {
	if doc.Value == nil {
		return false
	}
	held := b.entries[doc.key]
	if held == nil {
		b.entries[doc.key] = &entry{Document: doc, index: b.store(doc.Value, -1)}
		return true
	}
	switch order := rankOf(doc.Value).compare(rankOf(held.Value)); {
	case order < 0:
		return true
	case order > 0:
		held.Document, held.rivals = doc, nil
	default:
		fields, heldFields := fieldsOf(doc.Value), fieldsOf(held.Value)
		if len(fields) > len(heldFields) || len(fields) == len(heldFields) && compareSources(doc, held.Document) < 0 {
			held.Document, doc = doc, held.Document
		}
		if !slices.Equal(fields, heldFields) {
			held.rivals = append(held.rivals, doc)
		}
	}
	b.store(held.Value, held.index)
	return true
}

// store puts a value at an index of its list, or at the end for -1, and returns the index.
func (b *Builder) store(value any, index int) int {
	switch v := value.(type) {
	case *state.ScaleSet:
		return storeIn(&b.state.Azure.ScaleSets, v, index)
	case *state.VM:
		return storeIn(&b.state.Azure.VMs, v, index)
	case *state.Operation:
		return storeIn(&b.state.Azure.Operations, v, index)
	}
	if index < 0 {
		return b.state.Kubernetes.Add(value.(state.Document))
	}
	b.state.Kubernetes.Set(index, value.(state.Document))
	return index
}

func storeIn[T any](list *[]T, value T, index int) int {
	if index < 0 {
		*list = append(*list, value)
		return len(*list) - 1
	}
	(*list)[index] = value
	return index
}

// Conflict returns an *Error if two copies of a document disagree and nothing
// says which is right. Call it after the last document, since a later copy may
// outrank both.
func (b *Builder) Conflict() error {
	contested := map[string]*entry{}
	for key, held := range b.entries {
		if len(held.rivals) > 0 {
			contested[key] = held
		}
	}
	for _, key := range slices.Sorted(maps.Keys(contested)) {
		held := contested[key]
		slices.SortFunc(held.rivals, compareSources)
		for _, rival := range held.rivals {
			if field := disagreement(held.Value, rival.Value); field != "" {
				return &Error{*rival.source,
					fmt.Sprintf("%s is also at %s with a different %s, and nothing says which is newer", held.label, place(*held.source), field),
					"remove one of the two"}
			}
		}
	}
	return nil
}
