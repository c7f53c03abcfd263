package fleet

import (
	"cmp"
	"strconv"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

// OlderThan returns an object that this fleet holds in an earlier version than the other does, or nil.
func (f *Fleet) OlderThan(other *Fleet) *state.Object {
	type identity struct{ kind, namespace, name, uid string }
	type version struct {
		resourceVersion uint64
		changed         time.Time
	}
	read := func(o *state.Object, conditions state.Conditions) (identity, version) {
		// A version that is no number stays 0, and the object's times decide.
		number, _ := strconv.ParseUint(o.Metadata.ResourceVersion, 10, 64)
		return identity{o.Kind, o.Metadata.Namespace, o.Metadata.Name, o.Metadata.UID}, version{number, changedAt(o, conditions)}
	}
	theirs := map[identity]version{}
	other.eachObject(func(o *state.Object, conditions state.Conditions) {
		id, v := read(o, conditions)
		theirs[id] = v
	})
	var older *state.Object
	f.eachObject(func(o *state.Object, conditions state.Conditions) {
		id, ours := read(o, conditions)
		order := ours.changed.Compare(theirs[id].changed)
		if ours.resourceVersion != 0 && theirs[id].resourceVersion != 0 {
			order = cmp.Or(cmp.Compare(ours.resourceVersion, theirs[id].resourceVersion), order)
		}
		if order < 0 && older == nil {
			older = o
		}
	})
	return older
}
