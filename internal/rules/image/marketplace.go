package image

import (
	"errors"
	"fmt"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// The Kubernetes versions of each old image family. Only the three numbers count.
var (
	ubuntu1804        = semver.MustParseRange(">=1.0.0 <1.18.20 || >=1.19.0 <1.19.12 || >=1.20.0 <1.20.8 || >=1.21.0 <1.21.2")
	ubuntu2004        = semver.MustParseRange(">=1.0.0 <1.25.3")
	versionInSKU      = semver.MustParseRange(">=1.0.0 <=1.21.12 || >=1.22.0 <=1.22.9 || >=1.23.0 <=1.23.6")
	firstOnContainerd = semver.MustParse("1.22.0")
)

func fromMarketplace(images release.OSImages, version semver.Version, request Request) (Choice, error) {
	numbers := semver.Version{Major: version.Major, Minor: version.Minor, Patch: version.Patch}
	system := "ubuntu-2204"
	switch {
	case request.Windows:
		if request.Runtime == "containerd" && version.LE(firstOnContainerd) {
			return Choice{}, errors.New("the annotation runtime=containerd needs a Kubernetes version above 1.22.0")
		}
		if system = request.WindowsServerVersion; system == "" {
			system = images.DefaultOS
		}
		if version.GE(firstOnContainerd) && request.Runtime != "dockershim" && !strings.HasSuffix(system, "-containerd") {
			system += "-containerd"
		}
	case ubuntu1804(numbers):
		system = "ubuntu-1804"
	case ubuntu2004(numbers):
		system = "ubuntu-2004"
	}
	if versionInSKU(numbers) {
		sku := fmt.Sprintf("k8s-%ddot%ddot%d-%s", version.Major, version.Minor, version.Patch, system)
		return Choice{Spec: marketplace(images, sku, "latest"), Rule: fmt.Sprintf("Kubernetes %s has a Marketplace SKU of its own", numbers)}, nil
	}
	prefix := fmt.Sprintf("%d%d.%d", version.Major, version.Minor, version.Patch)
	return Choice{
		Spec:          marketplace(images, system+"-gen1", ""),
		Rule:          fmt.Sprintf("the version comes from the region's Marketplace listing: the last in text order that starts with %s", prefix),
		ListingPrefix: prefix,
	}, nil
}

// FromListing completes a choice from the SKU's listed versions. As in CAPZ the
// prefix has no closing dot, so Kubernetes 1.28.1 can get a build of 1.28.12.
// If no version fits, the choice is returned as it was, with CAPZ's error.
func (c Choice) FromListing(versions []string) (Choice, error) {
	chosen := *c.Spec.Marketplace
	for _, version := range versions {
		if strings.HasPrefix(version, c.ListingPrefix) && version > chosen.Version {
			chosen.Version = version
		}
	}
	if chosen.Version == "" {
		return c, fmt.Errorf("the Marketplace lists no version of %s:%s:%s that starts with %s",
			chosen.Publisher, chosen.Offer, chosen.SKU, c.ListingPrefix)
	}
	return Choice{Spec: state.ImageSpec{Marketplace: &chosen}, Rule: c.Rule}, nil
}

// CouldBe reports whether some listing would complete the choice to ref.
func (c Choice) CouldBe(ref report.Image) bool {
	m := c.Spec.Marketplace
	return c.NeedsListing() && ref.Publisher == m.Publisher && ref.Offer == m.Offer && ref.SKU == m.SKU &&
		strings.HasPrefix(ref.Version, c.ListingPrefix)
}
