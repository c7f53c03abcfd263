package decode

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

// Builder fills a State with documents, one copy of each. The State is whole
// after every call, and must not be reordered while the Builder is in use. A
// Builder is not safe for concurrent use.
type Builder struct {
	// Proposed is true for proposed manifests. Any of those may be applied last, so no copy outranks another.
	Proposed bool

	state   *state.State
	entries map[string]*entry
}

// entry is the copy of a document that the State holds.
type entry struct {
	Document
	index int
	// rivals are the other copies that are as good as this one and differ from it.
	rivals []Document
	// namesake holds the places of two different objects that have this name.
	namesake *[2]state.Source
	// outranked is a manifest that lost to a live copy.
	outranked *state.Object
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
	if held.namesake == nil && !b.Proposed && areNamesakes(doc.Value, held.Value) {
		held.namesake = &[2]state.Source{*held.source, *doc.source}
	}
	switch order := rankOf(doc.Value).compare(rankOf(held.Value)); {
	case b.Proposed && order != 0 && firstDifference(intentOf(doc.Value), intentOf(held.Value)) != "":
		held.rivals = append(held.rivals, doc)
	case order < 0:
		held.noteLoser(doc)
		return true
	case order > 0:
		held.noteLoser(held.Document)
		if held.Document = doc; !b.Proposed {
			held.rivals = nil
		}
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

func (e *entry) noteLoser(doc Document) {
	if doc.IsManifest() {
		e.outranked = doc.Value.(state.Document).Head()
	}
}

// Outranked lists the manifests whose objects have a live copy too.
func (b *Builder) Outranked() []state.Omission {
	var omitted []state.Omission
	for _, held := range b.entries {
		if o := held.outranked; o != nil && !b.Proposed {
			name := state.Meta{Name: o.Metadata.Name, Namespace: o.Metadata.Namespace}
			omitted = append(omitted, state.Omission{Object: state.Object{APIVersion: o.APIVersion, Kind: o.Kind, Metadata: name, Source: o.Source}, Reason: state.OmittedOutranked})
		}
	}
	slices.SortFunc(omitted, func(x, y state.Omission) int {
		return cmp.Or(cmp.Compare(x.Source.File, y.Source.File), cmp.Compare(x.Source.Line, y.Source.Line), cmp.Compare(x.Kind+x.Metadata.Name, y.Kind+y.Metadata.Name))
	})
	return omitted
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
		if len(held.rivals) > 0 || held.namesake != nil {
			contested[key] = held
		}
	}
	for _, key := range slices.Sorted(maps.Keys(contested)) {
		held := contested[key]
		if at := held.namesake; at != nil {
			return &Error{at[1], fmt.Sprintf("%s is also at %s with another UID, so these are dumps of two management clusters, or of one before and after it was rebuilt", held.label, place(at[0])),
				"pass the state of one at a time"}
		}
		slices.SortFunc(held.rivals, compareSources)
		for _, rival := range held.rivals {
			field, doubt := disagreement(held.Value, rival.Value), "is newer"
			if b.Proposed {
				field, doubt = cmp.Or(firstDifference(intentOf(held.Value), intentOf(rival.Value)), field), "is meant"
			}
			if field != "" {
				return &Error{*rival.source,
					fmt.Sprintf("%s is also at %s with a different %s, and nothing says which %s", held.label, place(*held.source), field, doubt),
					"remove one of the two"}
			}
		}
	}
	return nil
}
