package checks

import (
	"time"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

var imageCheck = check{
	codes: []string{code.ImageUnavailable, code.ImageVersionMismatch, code.ImageUnpinned},
	pool:  checkPoolImage, cluster: checkTemplateImages,
}

func checkPoolImage(r *run, pool *fleet.Pool) {
	spec, amp := pool.NamedImage(), pool.Object
	if spec == nil {
		r.Add(code.ImageUnpinned, report.Info, "the pool names no image, so a provider upgrade can roll it").OnPool(pool).
			Saw(finding.Name(amp), "spec.template.image", "unset", time.Time{}).
			Then(report.DoesNotHeal, "CAPZ works out the default image anew at every reconcile.").
			Advise("Run plan-upgrade before each provider upgrade.")
	}
	if d := r.VersionMismatch(spec, amp, pool.ImageRequest().KubernetesVersion); d != nil {
		d.OnPool(pool)
	}
	// The next VM gets the image that CAPZ wants, which the model may not have yet.
	choice, _ := pool.NextImage(r.Installed)
	if !choice.Complete() {
		return
	}
	next := choice.Deployed()
	fact := r.ledger.Image(pool.Account(), pool.Location(), next.Reference)
	if d := r.Unavailable(fact, next, pool.Account(), pool.Location()); d != nil {
		d.OnPool(pool)
	}
}

func checkTemplateImages(r *run, c *fleet.Cluster) {
	for _, group := range c.MachineGroups() {
		if group.Template == nil {
			r.ledger.Uncheck("the image of AzureMachineTemplates that were not read", group.TemplateName)
			continue
		}
		spec, template := group.Template.Spec.Template.Spec.Image, &group.Template.Object
		if d := r.VersionMismatch(spec, template, group.Version()); d != nil {
			d.InCluster(c).On(group.Object)
		}
		var fact *state.ImageFact
		choice, err := r.ledger.NextImage(r.Installed, group)
		switch {
		case choice.Complete():
			fact = r.ledger.Image(c.Account, c.Location, choice.Deployed().Reference)
		case err != nil && choice.NeedsListing():
			fact = &state.ImageFact{Availability: state.ImageAbsent, Detail: err.Error()}
		}
		if d := r.Unavailable(fact, choice.Deployed(), c.Account, c.Location); d != nil {
			d.InCluster(c).On(template)
		}
	}
}
