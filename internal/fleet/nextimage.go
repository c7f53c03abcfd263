package fleet

import (
	"github.com/capz-doctor/capz-doctor/internal/rules/image"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/state"
)

// NextImage is the image that the running controller gives to the pool's next
// machine. Where the release's rule does not settle it, the controller's last choice does.
func (p *Pool) NextImage(installed release.Release) (image.Choice, error) {
	if named := p.NamedImage(); named != nil {
		return image.Named(*named)
	}
	choice, err := image.Next(installed, nil, p.ImageRequest())
	if choice.Complete() || image.Rejected(err) {
		return choice, err
	}
	last, known := p.ModelImage()
	if recorded := p.RecordedImage(); recorded != nil {
		last, known = image.Deploy(*recorded)
	}
	if known && (err != nil || choice.CouldBe(last.Reference)) {
		return image.Choice{Spec: last.ReadBack(), Rule: "the running controller chose it"}, nil //nolint:nilerr // its choice stands in for an unknown rule
	}
	return choice, err
}

// NextImage is the image that a release gives to the next machine of a
// MachineDeployment or control plane. The group's Template must have been read.
func (l *Ledger) NextImage(rel release.Release, group *Group) (image.Choice, error) {
	choice, err := image.Next(rel, group.NamedImage(), group.ImageRequest())
	if err != nil {
		return choice, err
	}
	return l.Listed(choice, group.Cluster.Account, group.Cluster.Location)
}

// Listed completes a choice from the Marketplace listing, if it needs that and the listing was read.
func (l *Ledger) Listed(choice image.Choice, account state.Account, location string) (image.Choice, error) {
	if !choice.NeedsListing() {
		return choice, nil
	}
	listing := l.Listing(account, location, choice.Spec.Marketplace)
	if listing == nil {
		return choice, nil
	}
	return choice.FromListing(listing.Versions)
}
