package remedy

import (
	"cmp"

	"github.com/capz-doctor/capz-doctor/internal/fleet"
)

// Az starts an az command in a subscription.
func Az(subscription string, words ...string) Command {
	return withValue(New("az").With(words...), "--subscription", subscription, "SUBSCRIPTION")
}

// AzIn starts an az command in a subscription and a region.
func AzIn(subscription, region string, words ...string) Command {
	return withValue(Az(subscription, words...), "-l", region, "LOCATION")
}

// AzInstances is the command that lists the pool's VMs.
func AzInstances(p *fleet.Pool) Command {
	return AzScaleSet(p, "list-instances").With("-o", "table")
}

// AzActivity starts the command that shows what was done to the pool's scale set.
func AzActivity(p *fleet.Pool) Command {
	command := Az(p.ID.Subscription, "monitor", "activity-log", "list")
	if !p.Located() {
		return withValue(command, "-g", p.ID.ResourceGroup, "RESOURCE_GROUP")
	}
	return command.With("--resource-id", p.ID.String())
}

// InUniformSet reports whether az reaches the VM through its scale set.
func InUniformSet(i *fleet.Instance) bool {
	return i.Pool != nil && !i.Pool.Flexible() && (i.Resource.ScaleSet != "" || i.Resource.VM == "")
}

// AzScaleSet starts an "az vmss" command on the pool's scale set.
func AzScaleSet(p *fleet.Pool, verb string) Command {
	return withValue(Az(p.ID.Subscription, "vmss", verb), "-g", p.ID.ResourceGroup, "RESOURCE_GROUP").With("-n", p.ID.ScaleSet)
}

// AzView is the command that shows the VM's state and errors.
func AzView(i *fleet.Instance) Command {
	if InUniformSet(i) {
		return AzScaleSet(i.Pool, "get-instance-view").With("--instance-id", i.ID)
	}
	return AzVM(i, "get-instance-view")
}

// AzVM starts an "az vm" command on a Flexible member or a standalone VM.
func AzVM(i *fleet.Instance, verb ...string) Command {
	command := Az(i.Resource.Subscription, append([]string{"vm"}, verb...)...)
	return withValue(command, "-g", i.Resource.ResourceGroup, "RESOURCE_GROUP").With("-n", cmp.Or(i.Resource.VM, i.ID))
}

func withValue(command Command, flag, value, variable string) Command {
	if value == "" {
		return command.With(flag).WithVariable(variable)
	}
	return command.With(flag, value)
}
