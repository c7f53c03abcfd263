package image

import (
	"errors"

	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/state"
)

// UnknownRuleError means that a release's rule for the image is not known.
// Any other error of this package is one with which CAPZ fails too.
type UnknownRuleError struct{ Topic release.Topic }

func (UnknownRuleError) Error() string { return "its default image rule is not known" }

// Rejected reports whether err is one with which CAPZ fails.
func Rejected(err error) bool { return err != nil && !errors.As(err, new(UnknownRuleError)) }

// Choice is the image of the next machine, and the rule that chose it. The zero Choice names no image.
type Choice struct {
	Spec state.ImageSpec
	Rule string
	// ListingPrefix is set while the version must still come from the Marketplace listing.
	ListingPrefix string
}

// Deployed is what CAPZ sends to Azure for the choice.
func (c Choice) Deployed() Deployed {
	deployed, _ := Deploy(c.Spec)
	return deployed
}

// NeedsListing reports whether the choice still lacks its Marketplace version.
func (c Choice) NeedsListing() bool { return c.ListingPrefix != "" }

// Complete reports whether the choice names exactly one image.
func (c Choice) Complete() bool { return c.Spec != state.ImageSpec{} && !c.NeedsListing() }

// Next returns the image that a release gives to the next machine: the one that
// the spec names, or else the default. CAPZ never reads status.image back.
func Next(rel release.Release, named *state.ImageSpec, request Request) (Choice, error) {
	switch {
	case rel.Behaviour.ImageChoice == "":
		return Choice{}, UnknownRuleError{release.TopicImageChoice}
	case named != nil:
		return Named(*named)
	}
	return Default(rel, request)
}

// Named is the choice of a spec that names its image.
func Named(spec state.ImageSpec) (Choice, error) {
	if _, ok := Deploy(spec); !ok {
		return Choice{}, errors.New("spec.template.image is set, but names no image")
	}
	return Choice{Spec: spec, Rule: "the spec names it"}, nil
}

// Differ compares two choices. It does not decide where one names no image, or
// lacks a Marketplace version that could make them equal.
func Differ(a, b Choice) (differ, decided bool) {
	x, y := a.Deployed(), b.Deployed()
	switch {
	case x == Deployed{} || y == Deployed{}:
		return false, false
	case a.CouldBe(y.Reference) || b.CouldBe(x.Reference):
		return false, false
	case a.NeedsListing() && a.ListingPrefix == b.ListingPrefix && x == y:
		return false, false
	}
	return !Same(x, y) || a.ListingPrefix != b.ListingPrefix, true
}
