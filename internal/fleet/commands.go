package fleet

import (
	"cmp"

	"github.com/capz-doctor/capz-doctor/internal/shell"
)

// managementVariable stands in for the context where the State was not read live.
const managementVariable = "MGMT_CONTEXT"

// Management starts a command against the management cluster, naming its context with the given flag.
func (f *Fleet) Management(contextFlag string, words ...string) shell.Command {
	command := f.withKubeconfig(shell.New(words...))
	switch {
	case f.State.Context != "":
		return command.With(contextFlag, f.State.Context)
	case f.Live():
		// Inside a pod there is no context to name.
		return command
	}
	return command.With(contextFlag).WithVariable(managementVariable)
}

// Kubectl starts a kubectl command in a namespace of the management cluster.
func (f *Fleet) Kubectl(namespace string, words ...string) shell.Command {
	return f.Management("--context", append([]string{"kubectl"}, words...)...).With("-n", namespace)
}

// WorkloadKubectl starts a kubectl command against a workload cluster.
func (f *Fleet) WorkloadKubectl(c *Cluster, words ...string) shell.Command {
	command := shell.New("kubectl").With(words...)
	if context := cmp.Or(f.State.WorkloadContexts[c.Key()], f.State.WorkloadContexts[c.Name]); context != "" {
		return f.withKubeconfig(command).With("--context", context)
	}
	return command.With("--context").WithVariable(cmp.Or(c.Name, "WORKLOAD") + "_CONTEXT")
}

func (f *Fleet) withKubeconfig(command shell.Command) shell.Command {
	if f.State.Kubeconfig == "" {
		return command
	}
	return command.With("--kubeconfig", f.State.Kubeconfig)
}

// Az starts an az command in a subscription.
func Az(subscription string, words ...string) shell.Command {
	return withValue(shell.New("az").With(words...), "--subscription", subscription, "SUBSCRIPTION")
}

// AzIn starts an az command in a subscription and a region.
func AzIn(subscription, region string, words ...string) shell.Command {
	return withValue(Az(subscription, words...), "-l", region, "LOCATION")
}

// AzInstances is the command that lists the pool's VMs.
func (p *Pool) AzInstances() shell.Command {
	return p.AzScaleSet("list-instances").With("-o", "table")
}

// AzActivity starts the command that shows what was done to the pool's scale set.
func (p *Pool) AzActivity() shell.Command {
	command := Az(p.ID.Subscription, "monitor", "activity-log", "list")
	if !p.Located() {
		return withValue(command, "-g", p.ID.ResourceGroup, "RESOURCE_GROUP")
	}
	return command.With("--resource-id", p.ID.String())
}

// InUniformSet reports whether az reaches the VM through its scale set.
func (i *Instance) InUniformSet() bool {
	return i.Pool != nil && !i.Pool.Flexible() && (i.Resource.ScaleSet != "" || i.Resource.VM == "")
}

// AzScaleSet starts an "az vmss" command on the pool's scale set.
func (p *Pool) AzScaleSet(verb string) shell.Command {
	return withValue(Az(p.ID.Subscription, "vmss", verb), "-g", p.ID.ResourceGroup, "RESOURCE_GROUP").With("-n", p.ID.ScaleSet)
}

// AzView is the command that shows the VM's state and errors.
func (i *Instance) AzView() shell.Command {
	if i.InUniformSet() {
		return i.Pool.AzScaleSet("get-instance-view").With("--instance-id", i.ID)
	}
	return i.AzVM("get-instance-view")
}

// AzVM starts an "az vm" command on a Flexible member or a standalone VM.
func (i *Instance) AzVM(verb ...string) shell.Command {
	command := Az(i.Resource.Subscription, append([]string{"vm"}, verb...)...)
	return withValue(command, "-g", i.Resource.ResourceGroup, "RESOURCE_GROUP").With("-n", cmp.Or(i.Resource.VM, i.ID))
}

func withValue(command shell.Command, flag, value, variable string) shell.Command {
	if value == "" {
		return command.With(flag).WithVariable(variable)
	}
	return command.With(flag, value)
}
