package azure

import (
	"context"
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
	sizes, err := c.listSizes(ctx, region)
	if err != nil {
		return notProofOfAbsence(err)
	}
	r.locked(func() {
		r.found.Quotas = append(r.found.Quotas, &state.Quota{Key: want.Key(), Usages: usages, Sizes: sizes})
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
		if cpus := vCPUs(sku); cpus > 0 && strings.EqualFold(value(sku.ResourceType), "virtualMachines") {
			sizes = append(sizes, state.Size{Name: value(sku.Name), Family: value(sku.Family), VCPUs: cpus})
		}
	}
	return sizes, err
}

// vCPUs returns 0 when the SKU does not say. Quota counts vCPUs, not the vCPUsAvailable of a constrained size.
func vCPUs(sku *armcompute.ResourceSKU) int {
	for _, capability := range convertAll(sku.Capabilities, value) {
		if count, err := strconv.Atoi(value(capability.Value)); err == nil && value(capability.Name) == "vCPUs" {
			return count
		}
	}
	return 0
}
