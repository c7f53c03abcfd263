// Package imageresolve tells which image a CAPZ release gives to a pool or machine that names none.
package imageresolve

import (
	"errors"
	"fmt"

	"github.com/capz-doctor/capz-doctor/internal/rules/image"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// ErrUnknownRelease means that the release is not in the catalogue. Any other
// error from Resolve is one with which CAPZ fails too.
var ErrUnknownRelease = errors.New("not in the catalogue")

// Options holds all that a default image depends on.
type Options struct {
	// CAPZ is the release, such as "v1.18.0".
	CAPZ              string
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
	Image report.Image
	// Rule says why it was chosen.
	Rule string
	// NeedsListing is true when Image lacks its version, because Options had no Listing.
	NeedsListing bool
}

// Resolve returns the default image.
func Resolve(options Options) (Result, error) {
	rel, known := release.Embedded().Find(options.CAPZ)
	if !known {
		return Result{}, fmt.Errorf("CAPZ release %q is %w", options.CAPZ, ErrUnknownRelease)
	}
	choice, err := image.Default(rel, image.Request{
		KubernetesVersion: options.KubernetesVersion, Windows: options.Windows,
		Runtime: options.Runtime, WindowsServerVersion: options.WindowsServerVersion,
	})
	if err == nil && choice.ListingPrefix != "" && options.Listing != nil {
		var versions []string
		sku := choice.Spec.Marketplace
		if versions, err = options.Listing(sku.Publisher, sku.Offer, sku.SKU); err == nil {
			choice, err = choice.FromListing(versions)
		}
	}
	if err != nil {
		return Result{}, err
	}
	deployed, _ := image.Deploy(choice.Spec)
	return Result{Image: deployed.Reference, Rule: choice.Rule, NeedsListing: choice.ListingPrefix != ""}, nil
}
