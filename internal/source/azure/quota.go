package azure

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v5"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

func (r *run) readQuota(ctx context.Context, c *client, want state.QuotaWant) error {
	region := state.Region(want.Location)
	if err := checkRegion(region); err != nil {
		return err
	}
	usages, err := c.listUsages(ctx, region)
	if err != nil {
		return notProofOfAbsence(err)
	}
	sizes, err := remembered(r.reader, "sizes"+want.Key(), func() ([]state.Size, error) { return c.listSizes(ctx, region) }, notEmpty)
	if err != nil {
		return notProofOfAbsence(err)
	}
	r.locked(func() {
		r.found.Quotas = append(r.found.Quotas, &state.Quota{Key: want.Key(), Usages: usages, Sizes: sizes, Offers: true})
	})
	return nil
}

func (c *client) listUsages(ctx context.Context, region string) ([]state.Usage, error) {
	type page = armcompute.UsageClientListResponse
	return list[page, state.Usage]{
		call:  call{action: actionUsages, shape: namedPageShape, region: region},
		id:    func(usage state.Usage) string { return usage.Name },
		pager: func() *runtime.Pager[page] { return c.compute.NewUsageClient().NewListPager(region, nil) },
		page: func(p page) ([]state.Usage, *string) {
			var usages []state.Usage
			for _, from := range p.Value {
				// A missing limit must not pass for a limit of 0.
				if from.Limit != nil && from.CurrentValue != nil {
					usages = append(usages, state.Usage{Name: value(value(from.Name).Value), Current: int(*from.CurrentValue), Limit: int(*from.Limit)})
				}
			}
			return usages, p.NextLink
		},
	}.read(ctx, c.breaker)
}

func (c *client) listSizes(ctx context.Context, region string) ([]state.Size, error) {
	type page = armcompute.ResourceSKUsClientListResponse
	options := &armcompute.ResourceSKUsClientListOptions{Filter: new("location eq '" + region + "'")}
	skus, err := list[page, *armcompute.ResourceSKU]{
		call:  call{action: actionSKUs, shape: namedPageShape, region: region, large: true},
		id:    func(sku *armcompute.ResourceSKU) string { return value(sku.ResourceType) + "/" + value(sku.Name) },
		pager: func() *runtime.Pager[page] { return c.compute.NewResourceSKUsClient().NewListPager(options) },
		page:  func(p page) ([]*armcompute.ResourceSKU, *string) { return p.Value, p.NextLink },
	}.read(ctx, c.breaker)
	var sizes []state.Size
	for _, sku := range skus {
		if size := convertSize(sku, region); size.VCPUs > 0 && strings.EqualFold(value(sku.ResourceType), "virtualMachines") {
			sizes = append(sizes, size)
		}
	}
	return sizes, err
}

func convertSize(sku *armcompute.ResourceSKU, region string) state.Size {
	size := state.Size{Name: value(sku.Name), Family: value(sku.Family)}
	for _, capability := range convertAll(sku.Capabilities, value) {
		switch text := value(capability.Value); value(capability.Name) {
		case "vCPUs":
			// Quota counts these, and not the vCPUsAvailable of a constrained size.
			size.VCPUs, _ = strconv.Atoi(text)
		case "HyperVGenerations":
			size.Generations = strings.Fields(strings.ReplaceAll(text, ",", " "))
		case "CpuArchitectureType":
			size.Architecture = text
		}
	}
	isRegion := func(location *string) bool { return state.Region(value(location)) == region }
	for _, info := range convertAll(sku.LocationInfo, value) {
		if isRegion(info.Location) {
			size.Zones = append(size.Zones, convertAll(info.Zones, value)...)
		}
	}
	for _, restriction := range convertAll(sku.Restrictions, value) {
		info := value(restriction.RestrictionInfo)
		if places := slices.Concat(restriction.Values, info.Locations); len(places) > 0 && !slices.ContainsFunc(places, isRegion) {
			continue
		}
		switch value(restriction.Type) {
		case armcompute.ResourceSKURestrictionsTypeLocation:
			size.Restricted = cmp.Or(string(value(restriction.ReasonCode)), "Restricted")
		case armcompute.ResourceSKURestrictionsTypeZone:
			size.RestrictedZones = append(size.RestrictedZones, convertAll(info.Zones, value)...)
		}
	}
	// Azure lists zones in no fixed order.
	slices.Sort(size.Zones)
	slices.Sort(size.RestrictedZones)
	return size
}
