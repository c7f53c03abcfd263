package planning

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/rules/image"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// wish is the image that a release wants for a pool or a machine.
type wish struct {
	choice   image.Choice
	deployed image.Deployed
	// rejected is the error with which CAPZ fails; unknown says why the image is not known.
	rejected, unknown string
}

func wishFor(choice image.Choice) wish {
	deployed, ok := image.Deploy(choice.Spec)
	if !ok {
		return wish{rejected: "spec.template.image is set, but names no image"}
	}
	return wish{choice: choice, deployed: deployed}
}

// resolve is CAPZ's choice of image, short of the Marketplace listing.
func (p *planner) resolve(side Side, named *report.ImageSpec, request image.Request) wish {
	if side.Release.Behaviour.ImageChoice == "" {
		return wish{unknown: p.unmodelled(side, release.TopicImageChoice)}
	}
	if named != nil {
		return wishFor(image.Choice{Spec: *named, Rule: "the spec names it"})
	}
	choice, err := image.Default(side.Release, request)
	switch {
	case errors.Is(err, image.ErrUnknownRule) && request.Windows:
		return wish{unknown: p.unmodelled(side, release.TopicWindowsImage)}
	case errors.Is(err, image.ErrUnknownRule):
		return wish{unknown: p.unmodelled(side, release.TopicLinuxImage)}
	case err != nil:
		return wish{rejected: err.Error()}
	}
	w := wishFor(choice)
	if choice.ListingPrefix != "" {
		w.unknown = side.Name + " takes the image's version from the Marketplace listing, which was not read"
	}
	return w
}

// listed completes a wish from the Marketplace listing, where it needs one and that was read.
func (p *planner) listed(w wish, account state.Account, location string) wish {
	if w.choice.ListingPrefix == "" {
		return w
	}
	listing := p.ledger.Listing(account, location, w.choice.Spec.Marketplace)
	if listing == nil {
		return w
	}
	choice, err := w.choice.FromListing(listing.Versions)
	if err != nil {
		return wish{rejected: err.Error()}
	}
	return wishFor(choice)
}

// remembered completes a wish with what the running controller has already
// chosen, which holds only while the pool asks for the same default as it did.
func remembered(w wish, s start, pool *fleet.Pool) wish {
	if w.unknown == "" || s.pool == nil || s.pool.NamedImage() != nil || s.pool.ImageRequest() != pool.ImageRequest() {
		return w
	}
	chosen := s.set.Model.Image
	if recorded := s.pool.RecordedImage(); recorded != nil {
		chosen, _ = image.Deploy(*recorded)
	}
	switch {
	case s.open.ListingPrefix != "":
		return wishFor(image.Choice{Spec: s.open.Spec, Rule: s.open.Rule})
	case s.unknown != "" || s.uncreated && s.pool.RecordedImage() == nil:
	case w.choice.ListingPrefix == "" || w.choice.CouldBe(chosen.Reference):
		return wishFor(image.Choice{Spec: chosen.ReadBack(), Rule: "the running controller chose it"})
	}
	return w
}

// unpinned decides a removed pin without the listing, where no listed build could be today's image.
func unpinned(w wish, s start, pool *fleet.Pool) wish {
	removed := s.pool != nil && s.pool.NamedImage() != nil && s.pool.ImageRequest() == pool.ImageRequest()
	if removed && w.choice.ListingPrefix != "" && !w.choice.CouldBe(s.set.Model.Image.Reference) {
		w.unknown = ""
	}
	return w
}

// unmodelled says which of a release's logic is not known, and notes that a conclusion needed it.
func (p *planner) unmodelled(side Side, topics ...release.Topic) string {
	if !side.Known {
		return cmp.Or(side.Name, "the release") + " is not in the catalogue"
	}
	names := side.Release.DriftIn(topics...)
	if len(names) == 0 {
		return fmt.Sprintf("the %s of %s is not known", topics[0], side.Name)
	}
	p.drifted = true
	return "in the source of " + side.Name + ", " + text.List(names, 4)
}
