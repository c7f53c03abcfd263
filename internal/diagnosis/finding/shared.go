package finding

import (
	"time"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// SharedScaleSet raises the finding for a pool whose scale set is another's too, or returns nil.
func (l *List) SharedScaleSet(pool *fleet.Pool) *Draft {
	var others []string
	for _, other := range pool.SharesWith {
		others = append(others, other.Key())
	}
	if len(others) == 0 {
		return nil
	}
	d := l.Add(code.ScaleSetShared, report.Error, "scale set %s belongs to more than one pool", pool.ID.ScaleSet).OnPool(pool).
		Saw("scale set "+pool.ID.ScaleSet, "is also that of", text.List(others, 3), time.Time{}).
		Then(report.DoesNotHeal, "Each pool writes its own model and count, and deletes the other's machines. Deleting either pool deletes the scale set.").
		Advise("Pause both pools. Make new ones with other names, move the workloads, and only then remove the old ones.").
		Advise("A Windows pool whose name is over 9 characters gets the scale set win- and its last 5, so those must differ.")
	d.Detail = "It is shared with " + text.List(others, 3) + "."
	return d
}
