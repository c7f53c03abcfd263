package azure

import (
	"context"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v5"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

func vmID(vm *state.VM) string { return vm.ID }

// readVMs reads standalone VMs. Their lists cannot be expanded, so only a VM that is not Succeeded is sure to get a view.
func (r *run) readVMs(ctx context.Context, c *client, targets []target) {
	locator[*state.VM]{
		list: c.listVMs,
		get:  c.getVM,
		id:   vmID,
		found: func(t target, vm *state.VM, err error) {
			if err == nil {
				r.storeVMs(c, []*state.VM{vm}, func(vm *state.VM) bool {
					return vm.Properties.InstanceView == nil && !strings.EqualFold(vm.Properties.ProvisioningState, "Succeeded")
				})
			}
			r.finish(state.ReadVM, t.key, err)
		},
	}.locate(ctx, targets, r.narrowed)
}

func (c *client) listVMs(ctx context.Context, group string, enough func(*state.VM) bool) ([]*state.VM, error) {
	if group != "" {
		inGroup := c.groupVMs(group, "", armcompute.VirtualMachinesClientListOptions{})
		inGroup.enough = enough
		return inGroup.read(ctx, c.breaker)
	}
	type page = armcompute.VirtualMachinesClientListAllResponse
	return list[page, *state.VM]{
		call: call{action: actionVMs, shape: vmPageShape}, id: vmID, enough: enough,
		pager: func() *runtime.Pager[page] { return c.compute.NewVirtualMachinesClient().NewListAllPager(nil) },
		page:  func(p page) ([]*state.VM, *string) { return convertAll(p.Value, convertVM), p.NextLink },
	}.read(ctx, c.breaker)
}

type vmPage = armcompute.VirtualMachinesClientListResponse

func (c *client) groupVMs(group, location string, options armcompute.VirtualMachinesClientListOptions) list[vmPage, *state.VM] {
	return list[vmPage, *state.VM]{
		call: call{action: actionVMs, shape: vmPageShape, region: state.Region(location)},
		id:   vmID,
		pager: func() *runtime.Pager[vmPage] {
			return c.compute.NewVirtualMachinesClient().NewListPager(group, &options)
		},
		page: func(p vmPage) ([]*state.VM, *string) { return convertAll(p.Value, convertVM), p.NextLink },
	}
}

func (c *client) getVM(ctx context.Context, t target) (*state.VM, error) {
	ctx = call{action: actionVMs, shape: resourceShape}.in(ctx)
	options := &armcompute.VirtualMachinesClientGetOptions{Expand: new(armcompute.InstanceViewTypesInstanceView)}
	resp, err := c.compute.NewVirtualMachinesClient().Get(ctx, t.ResourceGroup, t.VM, options)
	if err != nil {
		return nil, err
	}
	return convertVM(&resp.VirtualMachine), checkID(t, resp.ID)
}
