package azure

import (
	"context"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v5"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

type galleryVersion struct{ gallery, image, version string }

func (v galleryVersion) isLatest() bool { return strings.EqualFold(v.version, latest) }

// candidate is a listed version, and whether "latest" may resolve to it in the region.
type candidate struct {
	name     string
	eligible bool
}

// findLatest reads a gallery's version list until one version can stand for "latest".
func findLatest[P any](ctx context.Context, c *client, region string, versions list[P, candidate]) (state.ImageFact, error) {
	eligible := func(v candidate) bool { return v.eligible }
	versions.id, versions.enough = func(v candidate) string { return v.name }, eligible
	candidates, err := versions.read(ctx, c.breaker)
	if err != nil {
		return state.ImageFact{}, err
	}
	if !slices.ContainsFunc(candidates, eligible) {
		return absent("no version in " + region + " counts as latest"), nil
	}
	return state.ImageFact{Availability: state.ImageAvailable}, nil
}

// communityImage asks the region itself, which shows only the versions that are replicated to it.
func (c *client) communityImage(ctx context.Context, region string, v galleryVersion) (state.ImageFact, error) {
	sdk := c.compute.NewCommunityGalleryImageVersionsClient()
	if !v.isLatest() {
		_, err := sdk.Get(call{action: actionCommunity, shape: namedShape, region: region}.in(ctx), region, v.gallery, v.image, v.version, nil)
		return state.ImageFact{Availability: state.ImageAvailable}, err
	}
	type page = armcompute.CommunityGalleryImageVersionsClientListResponse
	return findLatest(ctx, c, region, list[page, candidate]{
		call:  call{action: actionCommunity, shape: namedPageShape, region: region},
		pager: func() *runtime.Pager[page] { return sdk.NewListPager(region, v.gallery, v.image, nil) },
		page: func(p page) ([]candidate, *string) {
			return convertAll(p.Value, func(from *armcompute.CommunityGalleryImageVersion) candidate {
				return candidate{value(from.Name), !value(value(from.Properties).ExcludeFromLatest)}
			}), p.NextLink
		},
	})
}

func (c *client) sharedImage(ctx context.Context, region string, v galleryVersion) (state.ImageFact, error) {
	sdk := c.compute.NewSharedGalleryImageVersionsClient()
	if !v.isLatest() {
		_, err := sdk.Get(call{action: actionShared, shape: namedShape, region: region}.in(ctx), region, v.gallery, v.image, v.version, nil)
		return state.ImageFact{Availability: state.ImageAvailable}, err
	}
	type page = armcompute.SharedGalleryImageVersionsClientListResponse
	return findLatest(ctx, c, region, list[page, candidate]{
		call:  call{action: actionShared, shape: namedPageShape, region: region},
		pager: func() *runtime.Pager[page] { return sdk.NewListPager(region, v.gallery, v.image, nil) },
		page: func(p page) ([]candidate, *string) {
			return convertAll(p.Value, func(from *armcompute.SharedGalleryImageVersion) candidate {
				return candidate{value(from.Name), !value(value(from.Properties).ExcludeFromLatest)}
			}), p.NextLink
		},
	})
}

func (c *client) privateImage(ctx context.Context, region, group string, v galleryVersion) (state.ImageFact, error) {
	sdk := c.compute.NewGalleryImageVersionsClient()
	if !v.isLatest() {
		options := &armcompute.GalleryImageVersionsClientGetOptions{Expand: new(armcompute.ReplicationStatusTypesReplicationStatus)}
		resp, err := sdk.Get(call{action: actionGallery, shape: resourceShape}.in(ctx), group, v.gallery, v.image, v.version, options)
		if err != nil {
			return state.ImageFact{}, err
		}
		return replication(&resp.GalleryImageVersion, region)
	}
	type page = armcompute.GalleryImageVersionsClientListByGalleryImageResponse
	return findLatest(ctx, c, region, list[page, candidate]{
		call:  call{action: actionGallery, shape: resourcePageShape},
		pager: func() *runtime.Pager[page] { return sdk.NewListByGalleryImagePager(group, v.gallery, v.image, nil) },
		page: func(p page) ([]candidate, *string) {
			return convertAll(p.Value, func(from *armcompute.GalleryImageVersion) candidate {
				return candidate{value(from.ID), countsAsLatest(from, region)}
			}), p.NextLink
		},
	})
}

// targetRegions gives a version's home region when it names no others.
func targetRegions(version *armcompute.GalleryImageVersion) []armcompute.TargetRegion {
	targets := convertAll(value(value(version.Properties).PublishingProfile).TargetRegions, value)
	if len(targets) == 0 && version.Location != nil {
		return []armcompute.TargetRegion{{Name: version.Location}}
	}
	return targets
}

func countsAsLatest(version *armcompute.GalleryImageVersion, region string) bool {
	for _, target := range targetRegions(version) {
		if state.Region(value(target.Name)) != region {
			continue
		}
		// A region's own setting overrides the version's.
		if target.ExcludeFromLatest != nil {
			return !*target.ExcludeFromLatest
		}
		return !value(value(value(version.Properties).PublishingProfile).ExcludeFromLatest)
	}
	return false
}

func replication(version *armcompute.GalleryImageVersion, region string) (state.ImageFact, error) {
	var regions []string
	for _, target := range targetRegions(version) {
		regions = append(regions, state.Region(value(target.Name)))
	}
	if len(regions) == 0 {
		return state.ImageFact{}, badAnswer("does not say where the image is")
	}
	if !slices.Contains(regions, region) {
		slices.Sort(regions)
		return absent("replicated to " + strings.Join(regions, ", ") + " only"), nil
	}
	for _, status := range convertAll(value(value(version.Properties).ReplicationStatus).Summary, value) {
		if state.Region(value(status.Region)) != region {
			continue
		}
		switch value(status.State) {
		case armcompute.ReplicationStateFailed:
			return absent("replication to " + region + " failed"), nil
		case armcompute.ReplicationStateReplicating:
			return absent("replication to " + region + " has not finished"), nil
		}
	}
	return state.ImageFact{Availability: state.ImageAvailable}, nil
}
