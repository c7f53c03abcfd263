package checks

import (
	"cmp"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/finding"
	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/rules/image"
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
	next, known := r.nextImage(cmp.Or(spec, pool.RecordedImage()), pool.ImageRequest())
	if !known {
		next, known = pool.ModelImage()
	}
	if !known {
		return
	}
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
		next, known := r.nextImage(spec, group.ImageRequest())
		if !known {
			choice, err := image.Default(r.Installed, group.ImageRequest())
			if err != nil {
				continue
			}
			listing := r.ledger.Listing(c.Account, c.Location, choice.Spec.Marketplace)
			if listing == nil {
				continue
			}
			listed, err := choice.FromListing(listing.Versions)
			if err != nil {
				unlisted, _ := image.Deploy(choice.Spec)
				absent := &state.ImageFact{Availability: state.ImageAbsent, Detail: err.Error()}
				r.Unavailable(absent, unlisted, c.Account, c.Location).InCluster(c).On(template)
				continue
			}
			next, _ = image.Deploy(listed.Spec)
		}
		if d := r.Unavailable(r.ledger.Image(c.Account, c.Location, next.Reference), next, c.Account, c.Location); d != nil {
			d.InCluster(c).On(template)
		}
	}
}

// nextImage is the named image, or else the installed release's default where that needs no listing.
func (r *run) nextImage(named *report.ImageSpec, request image.Request) (image.Deployed, bool) {
	if named != nil {
		return image.Deploy(*named)
	}
	choice, err := image.Default(r.Installed, request)
	if err != nil || choice.ListingPrefix != "" {
		return image.Deployed{}, false
	}
	return image.Deploy(choice.Spec)
}
