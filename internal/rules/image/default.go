package image

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// Request holds all that a default image depends on.
type Request struct {
	KubernetesVersion string
	Windows           bool
	// Runtime and WindowsServerVersion are the annotations of those names.
	Runtime              string
	WindowsServerVersion string
}

func (r Request) topic() release.Topic {
	if r.Windows {
		return release.TopicWindowsImage
	}
	return release.TopicLinuxImage
}

// Default returns the image that a release gives to a spec that names none.
func Default(rel release.Release, request Request) (Choice, error) {
	images := rel.Images.Linux
	if request.Windows {
		images = rel.Images.Windows
	}
	if images.Rule != release.MarketplaceListing && images.Rule != release.TableThenGallery {
		return Choice{}, UnknownRuleError{request.topic()}
	}
	version, err := semver.ParseTolerant(request.KubernetesVersion)
	if err != nil {
		return Choice{}, fmt.Errorf("the Kubernetes version %q does not parse", request.KubernetesVersion)
	}
	if images.Rule == release.MarketplaceListing {
		return fromMarketplace(images, version, request)
	}
	return fromTableOrGallery(images, version, request)
}

var (
	windowsEdition = regexp.MustCompile(`^windows-(\d{4})$`)
	year           = regexp.MustCompile(`\d{4}`)
)

func fromTableOrGallery(images release.OSImages, version semver.Version, request Request) (Choice, error) {
	name := images.GalleryImage
	if request.Windows {
		if request.Runtime != "" && request.Runtime != "containerd" {
			return Choice{}, fmt.Errorf("the annotation runtime=%q is not supported: only containerd is", request.Runtime)
		}
		if request.WindowsServerVersion != "" {
			edition := windowsEdition.FindStringSubmatch(request.WindowsServerVersion)
			if edition == nil {
				return Choice{}, fmt.Errorf("the annotation windowsServerVersion=%q is not of the form windows-2022", request.WindowsServerVersion)
			}
			name = year.ReplaceAllString(name, edition[1])
		}
	}
	if build, listed := images.Table[version.String()]; listed {
		inRange, err := semver.ParseRange(images.TableRange)
		if err != nil {
			return Choice{}, UnknownRuleError{request.topic()}
		}
		if inRange(version) {
			rule := fmt.Sprintf("Kubernetes %s is in the release's frozen Marketplace table", version)
			if request.Windows && !strings.HasPrefix(images.SKU, request.WindowsServerVersion) {
				rule += ", which ignores windowsServerVersion=" + request.WindowsServerVersion
			}
			return Choice{Spec: marketplace(images, images.SKU, build), Rule: rule}, nil
		}
	}
	return Choice{
		Spec: state.ImageSpec{ComputeGallery: &state.GalleryImage{Gallery: images.Gallery, Name: name, Version: version.String()}},
		Rule: fmt.Sprintf("Kubernetes %s is not in the release's Marketplace table, so the community gallery is used", version),
	}, nil
}

func marketplace(images release.OSImages, sku, version string) state.ImageSpec {
	return state.ImageSpec{Marketplace: &report.MarketplaceImage{
		Publisher: images.Publisher, Offer: images.Offer, SKU: sku, Version: version,
	}}
}
