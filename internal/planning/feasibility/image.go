package feasibility

import (
	"fmt"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/rules/image"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// checkImage asks whether the image can be deployed in the group's region.
func (c *checker) checkImage(roll *Roll) {
	pool, ref := roll.Group.Pool, roll.Image.Reference
	if ref.String() == "" {
		return
	}
	fact := c.ledger.Image(pool.Account(), pool.Location(), ref)
	d := c.Unavailable(fact, roll.Image, pool.Account(), pool.Location())
	if d == nil {
		return
	}
	d.OnPool(pool).Planned = roll.NewImage && roll.Planned
	problem := finding.Undeployable(fact, roll.Image)
	if problem == "" || !roll.Writes {
		return
	}
	d.Then(report.DoesNotHeal, "Azure refuses every write to the scale set, so the pool can neither roll nor grow.")
	if roll.IfRefused != "" {
		d.Summary += "; " + roll.IfRefused
	}
	c.block(roll, fmt.Sprintf("in %s, the image %s %s", state.Region(pool.Location()), image.Label(ref), problem), d)
}
