package state

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Digest stands for one value of a spec. It tells whether two values are equal, so it also confirms a guess.
type Digest string

// The values that hide nothing are their own digests.
const (
	EmptyText   Digest = ""
	EmptyList   Digest = "[]"
	EmptyObject Digest = "{}"
	False       Digest = "false"
	True        Digest = "true"
	Zero        Digest = "0"
	// NotText stands for a number or a Boolean in a field of a kubeadm spec that takes only text.
	NotText Digest = "not text"
)

// DigestOf returns the digest of a scalar, given as text.
func DigestOf(value string) Digest {
	// The text "{}" is not an empty object.
	if plain := Digest(value); plain == EmptyText || plain == False || plain == True || plain == Zero {
		return plain
	}
	sum := sha256.Sum256([]byte(value))
	return Digest(hex.EncodeToString(sum[:8]))
}

// IsEmpty reports whether the value is an empty text, list or object.
func (d Digest) IsEmpty() bool { return d == EmptyText || d == EmptyList || d == EmptyObject }

// IsZero reports whether the value is empty, false or 0.
func (d Digest) IsZero() bool { return d.IsEmpty() || d == False || d == Zero }

// Digests holds a spec without its values, by paths such as "spec.files[2].content".
// Nil means that the spec was not read, which is not the same as an empty one.
type Digests map[string]Digest

// Within reports whether a path is one of the fields, or lies inside one.
func Within(path string, fields ...string) bool {
	for _, field := range fields {
		if rest, ok := strings.CutPrefix(path, field); ok && (rest == "" || rest[0] == '.' || rest[0] == '[') {
			return true
		}
	}
	return false
}

// Is reports whether the scalar at a path has that value.
func (d Digests) Is(path, value string) bool {
	digest, ok := d[path]
	return ok && digest == DigestOf(value)
}

// Has reports whether a field is present, even if it is empty.
func (d Digests) Has(field string) bool {
	for path := range d {
		if Within(path, field) {
			return true
		}
	}
	return false
}

// Paths returns the paths in order.
func (d Digests) Paths() []string { return slices.Sorted(maps.Keys(d)) }

// Where returns the entries that keep accepts.
func (d Digests) Where(keep func(path string, digest Digest) bool) Digests {
	kept := make(Digests, len(d))
	for path, digest := range d {
		if keep(path, digest) {
			kept[path] = digest
		}
	}
	return kept
}

// Only returns the entries inside the fields.
func (d Digests) Only(fields ...string) Digests {
	return d.Where(func(path string, _ Digest) bool { return Within(path, fields...) })
}

// Without returns the entries outside the fields.
func (d Digests) Without(fields ...string) Digests {
	return d.Where(func(path string, _ Digest) bool { return !Within(path, fields...) })
}

// Under returns the entries inside an object, with paths that start from it.
func (d Digests) Under(field string) Digests {
	inside, prefix := Digests{}, field+"."
	for path, digest := range d {
		if rest, ok := strings.CutPrefix(path, prefix); ok {
			inside[rest] = digest
		}
	}
	return inside
}

// Items returns the objects of a list in order, with paths that start from each.
func (d Digests) Items(list string) []Digests {
	var items []Digests
	for path, digest := range d {
		rest, inList := strings.CutPrefix(path, list+"[")
		digits, member, _ := strings.Cut(rest, "].")
		// A snapshot may hold any index, and no list is longer than its digests.
		if i, err := strconv.Atoi(digits); inList && err == nil && i >= 0 && i < len(d) {
			for len(items) <= i {
				items = append(items, Digests{})
			}
			items[i][member] = digest
		}
	}
	return items
}

// Move gives a field another path, in place.
func (d Digests) Move(from, to string) {
	for path, digest := range d.Only(from) {
		delete(d, path)
		d[to+path[len(from):]] = digest
	}
}

// Differences returns, in order, the paths that only one side has or whose values differ.
func (d Digests) Differences(other Digests) []string {
	var paths []string
	for path, digest := range d {
		if theirs, ok := other[path]; !ok || theirs != digest {
			paths = append(paths, path)
		}
	}
	for path := range other {
		if _, ok := d[path]; !ok {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// FieldName picks the name that a field has in the object's API version.
func (o *Object) FieldName(v1beta1, v1beta2 string) string {
	if o.IsV1Beta1() {
		return v1beta1
	}
	return v1beta2
}

// IsV1Beta1 reports whether the object is written in API version v1beta1.
func (o *Object) IsV1Beta1() bool { return strings.HasSuffix(o.APIVersion, "/v1beta1") }
