package checks

import (
	"cmp"
	"strconv"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/remedy"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/rules/capz"
	"github.com/capz-doctor/capz-doctor/internal/rules/image"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

var neverMatchesCheck = check{
	codes: []string{code.ImageNeverMatches, code.ModelNeverMatches},
	pool: func(r *run, pool *fleet.Pool) {
		checkImageSpelling(r, pool)
		checkModelEcho(r, pool)
	},
}

// strategy is the pool's rolling update. The CRD's defaults are the same in every release, so an unknown one borrows them.
func (r *run) strategy(pool *fleet.Pool) capz.Strategy {
	defaults := cmp.Or(r.Installed.Strategy, r.Catalogue.Newest().Strategy)
	// A value that does not parse leaves the zero strategy, which neither surges nor deletes; nor does CAPZ then.
	strategy, _ := pool.Strategy(defaults)
	return strategy
}

func (r *run) skipsStale() bool {
	return r.Installed.SkipsStale(r.fleet.Install.Gates)
}

func checkImageSpelling(r *run, pool *fleet.Pool) {
	spec := pool.NamedImage()
	if spec == nil {
		return
	}
	strategy, amp := r.strategy(pool), finding.Name(pool.Object)
	wanted, _ := image.Deploy(*spec)
	if live, ok := pool.ModelImage(); ok && image.SameButForCase(live, wanted) {
		// Until CAPZ has resolved this very spec, the difference may be an edit that Azure will echo.
		written := pool.RecordedImage() != nil && image.IsLatest(wanted, *pool.RecordedImage())
		churns := written && strategy.MaxSurge > 0 && !pool.External() && len(pool.Halts) == 0
		r.Add(code.ImageNeverMatches, errorIf(churns), "the spec's image differs from Azure's only in letter case").OnPool(pool).
			Saw(amp, "spec.template.image", wanted.Reference.String(), time.Time{}).
			Saw("scale set "+pool.ID.ScaleSet, "imageReference", live.Reference.String(), time.Time{}).
			Then(report.DoesNotHeal, "CAPZ writes the model and surges at every reconcile for as long as Azure keeps its own spelling.").
			Advise("Spell the image exactly as Azure does: %s", live.Reference)
		return
	}
	why := image.NeverLatest(*spec)
	if why == "" {
		return
	}
	endless := strategy.MaxUnavailable > 0 && pool.Replicas() > 0 && !pool.External() && !r.skipsStale()
	halted := len(pool.Halts) > 0
	d := r.Add(code.ImageNeverMatches, errorIf(endless && !halted), "every machine looks outdated for ever: %s", why).OnPool(pool).
		Saw(amp, "spec.template.image", wanted.Reference.String(), time.Time{}).
		Saw(amp, "spec.strategy.rollingUpdate.maxUnavailable", strconv.Itoa(strategy.MaxUnavailable), time.Time{})
	switch {
	case endless && halted:
		d.Then(report.DoesNotHeal, "As soon as %s, CAPZ replaces nodes without end.", haltEnds(pool.Halts...)).StopChurn(r.fleet, pool, strategy.MaxSurge)
	case endless:
		d.Then(report.DoesNotHeal, "CAPZ replaces %s at a time, without end.", text.Count(strategy.MaxUnavailable, "node")).StopChurn(r.fleet, pool, strategy.MaxSurge)
	default:
		d.Then(report.DoesNotHeal, "Nothing is replaced today, but it would be, without end, if CAPZ were allowed an unavailable machine.")
	}
	if image.HasPlan(*spec) {
		d.Advise("Keep maxUnavailable at 0: the forms that compare equal carry no purchase plan.")
		return
	}
	d.Do("Name the same image in the form that CAPZ reads back.", remedy.PinCommand(r.fleet, pool, image.Pin(wanted, spec)),
		"low; Azure gets the same reference, so the model does not change")
}

func errorIf(serious bool) report.Severity {
	if serious {
		return report.Error
	}
	return report.Warning
}

func checkModelEcho(r *run, pool *fleet.Pool) {
	live, ok := pool.LiveModel()
	if !ok || !pool.HasMP {
		return
	}
	wanted := pool.WantedModel(live.Image)
	for _, field := range capz.Changes(live, wanted, r.Installed.Behaviour.ModelComparison) {
		if !capz.MayPersist(field, live, wanted) {
			continue
		}
		d := r.Add(code.ModelNeverMatches, report.Warning, "the scale set's %s differs from the spec in a way that a write may not change", field).OnPool(pool).
			Saw("scale set "+pool.ID.ScaleSet, field, live.Describe(field), time.Time{}).
			Saw(finding.Name(pool.Object), field, wanted.Describe(field), time.Time{}).
			Then(report.MayHeal, "For as long as Azure keeps its form, CAPZ writes the model, surges and replaces a node at every reconcile.").
			Advise("Make the spec say exactly what Azure does: %s", live.Describe(field))
		if d.Variant = field; field == capz.FieldTags {
			d.Next += " It compares tags" + r.fixedIn(func(b release.Behaviour) bool { return b.ModelComparison == release.ImageSizeZones }) + "."
		}
	}
}
