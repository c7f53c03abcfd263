// Package imageresolve tells which image a CAPZ release gives to a pool or machine that names none.
package imageresolve

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/analysis"
	"github.com/capz-doctor/capz-doctor/internal/rules/image"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/rules/sourcetree"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

var (
	// ErrUnknownRelease means that the release is not in the catalogue.
	ErrUnknownRelease = errors.New("not in the catalogue")
	// ErrUnknownRule means that a source tree chooses its image by logic that is not modelled.
	ErrUnknownRule = errors.New("the default image is unknown")
)

// Options holds all that a default image depends on.
type Options struct {
	// CAPZ is the release, such as "v1.18.0".
	CAPZ string
	// CAPZSource is the folder of a source tree that gives the release's behaviour.
	CAPZSource string
	// AssumeRelease stands in for a release that is not in the catalogue.
	AssumeRelease string

	KubernetesVersion string
	Windows           bool
	// Runtime and WindowsServerVersion are the annotations of those names.
	Runtime, WindowsServerVersion string
	// Listing gives the versions that the Marketplace lists for a SKU. Only
	// releases that choose from the listing call it. It may be nil.
	Listing func(publisher, offer, sku string) ([]string, error)
}

// Result is a default image.
type Result struct {
	Image report.Image `json:"imageReference"`
	// Rule says why it was chosen.
	Rule string `json:"rule"`
	// NeedsListing is true when Image lacks its version, because Options had no Listing.
	NeedsListing bool `json:"versionFromListing,omitempty"`
	// Knowledge says where the release's behaviour came from: catalogue, source or assumed.
	Knowledge string `json:"knowledge"`
	// Assumed is the release that an unknown one was treated as.
	Assumed string `json:"assumed,omitempty"`
}

// Label gives the image in a few words.
func (r Result) Label() string { return image.Label(r.Image) }

// Resolve returns the default image. It fails where CAPZ would fail too.
func Resolve(options Options) (Result, error) {
	rel, result, err := options.release()
	if err != nil {
		return Result{}, err
	}
	choice, err := image.Next(rel, nil, image.Request{
		KubernetesVersion: options.KubernetesVersion, Windows: options.Windows,
		Runtime: options.Runtime, WindowsServerVersion: options.WindowsServerVersion,
	})
	if unknown, ok := errors.AsType[image.UnknownRuleError](err); ok {
		return Result{}, fmt.Errorf("%w: in that source, %s", ErrUnknownRule, strings.Join(rel.DriftIn(unknown.Topic), "; "))
	}
	if rel.Behaviour.ImageConversion == "" {
		drift := rel.DriftIn(release.TopicImageConversion)
		return Result{}, fmt.Errorf("%w: in that source, %s", ErrUnknownRule, strings.Join(drift, "; "))
	}
	if err == nil && choice.NeedsListing() && options.Listing != nil {
		var versions []string
		sku := choice.Spec.Marketplace
		if versions, err = options.Listing(sku.Publisher, sku.Offer, sku.SKU); err == nil {
			choice, err = choice.FromListing(versions)
		}
	}
	if err != nil {
		return Result{}, fmt.Errorf("CAPZ %s resolves no image: %w", rel.Version, err)
	}
	result.Image, result.Rule, result.NeedsListing = choice.Deployed().Reference, choice.Rule, choice.NeedsListing()
	return result, nil
}

// release returns the release's behaviour, and a Result that says where it came from.
func (o Options) release() (release.Release, Result, error) {
	catalogue := release.Embedded()
	rel, known := catalogue.Find(o.CAPZ)
	base, forked := catalogue.Find(release.Base(o.CAPZ))
	switch {
	case o.CAPZSource != "" && o.AssumeRelease != "":
		return rel, Result{}, errors.New("--capz-source and --assume-release both say how the release behaves; give one")
	case o.CAPZSource != "":
		rel, err := sourcetree.ReadDir(o.CAPZSource, cmp.Or(o.CAPZ, analysis.SourceName))
		return rel, Result{Knowledge: "source"}, err
	case known:
		return rel, Result{Knowledge: "catalogue"}, nil
	case o.AssumeRelease == "" && forked:
		return base, Result{Knowledge: "assumed", Assumed: base.Version}, nil
	case o.AssumeRelease != "":
		rel, _ = catalogue.Find(o.AssumeRelease)
		return rel, Result{Knowledge: "assumed", Assumed: rel.Version}, analysis.ValidateAssume(catalogue, o.AssumeRelease)
	}
	return rel, Result{}, fmt.Errorf("CAPZ release %q is %w, which covers %s to %s; pass --capz-source or --assume-release",
		o.CAPZ, ErrUnknownRelease, catalogue.Oldest().Version, catalogue.Newest().Version)
}
