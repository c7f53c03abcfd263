package state

import (
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var spareConditions = sync.Pool{New: func() any { return new([]Condition) }}

// UnmarshalJSONFrom decodes into a list that is used again, and keeps a copy of the exact
// size. Growing a new list for each object makes a fifth of a large run's garbage.
func (c *Conditions) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	spare := spareConditions.Get().(*[]Condition)
	defer spareConditions.Put(spare)
	err := json.UnmarshalDecode(dec, spare)
	*c = nil
	if *spare != nil {
		*c = append(make(Conditions, 0, len(*spare)), *spare...)
	}
	return err
}
