package azure

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v5"

	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

func (r *run) readListing(ctx context.Context, c *client, want state.ListingWant) error {
	region := state.Region(want.Location)
	if !validNames(region, want.Publisher, want.Offer, want.SKU) {
		return &failure{why: fmt.Sprintf("%q is not a Marketplace SKU in a region", want.Key())}
	}
	versions, err := remembered(r.reader, "listing"+want.Key(), func() ([]string, error) {
		return c.marketplaceVersions(ctx, region, report.Image{Publisher: want.Publisher, Offer: want.Offer, SKU: want.SKU})
	}, notEmpty)
	if err != nil && !isGone(err) {
		return err
	}
	r.locked(func() {
		r.found.Listings = append(r.found.Listings, &state.Listing{Key: want.Key(), Versions: versions})
	})
	return nil
}

func (c *client) marketplaceVersions(ctx context.Context, region string, image report.Image) ([]string, error) {
	ctx = call{action: actionMarketplace, shape: namedArrayShape, region: region}.in(ctx)
	resp, err := c.compute.NewVirtualMachineImagesClient().List(ctx, region, image.Publisher, image.Offer, image.SKU, nil)
	if err != nil {
		return nil, err
	}
	return convertAll(resp.VirtualMachineImageResourceArray, func(from *armcompute.VirtualMachineImageResource) string { return value(from.Name) }), nil
}

func (c *client) marketplaceImage(ctx context.Context, region string, image report.Image) (state.ImageFact, error) {
	fact := state.ImageFact{Availability: state.ImageAvailable}
	if strings.EqualFold(image.Version, latest) {
		versions, err := c.marketplaceVersions(ctx, region, image)
		if err != nil {
			return fact, err
		}
		if len(versions) == 0 {
			return absent("no version is listed in " + region), nil
		}
		if image.Version = slices.MaxFunc(versions, compareVersions); !validNames(image.Version) {
			return fact, badAnswer("lists a version that cannot be looked up")
		}
		fact.Detail = "latest is " + image.Version
	}
	ctx = call{action: actionMarketplace, shape: namedShape, region: region}.in(ctx)
	resp, err := c.compute.NewVirtualMachineImagesClient().Get(ctx, region, image.Publisher, image.Offer, image.SKU, image.Version, nil)
	if err != nil {
		return fact, err
	}
	properties := value(resp.Properties)
	deprecation := value(properties.ImageDeprecationStatus)
	fact.NeedsPlan = properties.Plan != nil
	fact.Generation, fact.Architecture = string(value(properties.HyperVGeneration)), string(value(properties.Architecture))
	switch value(deprecation.ImageState) {
	case armcompute.ImageStateDeprecated:
		fact.Availability = state.ImageDeprecated
	case armcompute.ImageStateScheduledForDeprecation:
		fact.Availability = state.ImageScheduled
	default:
		return fact, nil
	}
	fact.Deprecation = value(deprecation.ScheduledDeprecationTime).UTC()
	return fact, nil
}

// compareVersions orders dotted numbers. They are not semantic versions: a part may have leading zeros.
func compareVersions(a, b string) int {
	return slices.CompareFunc(strings.Split(a, "."), strings.Split(b, "."), func(x, y string) int {
		x, y = strings.TrimLeft(x, "0"), strings.TrimLeft(y, "0")
		return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y))
	})
}
