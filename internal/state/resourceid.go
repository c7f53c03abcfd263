package state

import "strings"

// ResourceID is a parsed Compute ID: a scale set, one of its instances, or a VM.
// Every part keeps its letter case.
type ResourceID struct {
	Subscription  string
	ResourceGroup string
	// ScaleSet is empty for a Flexible member or a standalone VM.
	ScaleSet string
	// VM is the instance ID or the VM name; empty for the scale set itself.
	VM string
}

// ParseResourceID reads an ARM ID or a provider ID.
func ParseResourceID(id string) (ResourceID, bool) {
	if len(id) >= len("azure://") && strings.EqualFold(id[:len("azure://")], "azure://") {
		id = id[len("azure://"):]
	}
	parts := strings.Split(strings.Trim(id, "/"), "/")
	// The length keeps out letters such as ſ, which EqualFold takes for s and Key does not.
	is := func(i int, word string) bool {
		return len(parts[i]) == len(word) && strings.EqualFold(parts[i], word) && parts[i+1] != ""
	}
	if len(parts) != 8 && len(parts) != 10 {
		return ResourceID{}, false
	}
	if !is(0, "subscriptions") || !is(2, "resourceGroups") || !is(4, "providers") || !is(5, "Microsoft.Compute") {
		return ResourceID{}, false
	}
	parsed := ResourceID{Subscription: parts[1], ResourceGroup: parts[3]}
	switch {
	case len(parts) == 8 && is(6, "virtualMachines"):
		parsed.VM = parts[7]
	case len(parts) == 8 && is(6, "virtualMachineScaleSets"):
		parsed.ScaleSet = parts[7]
	case len(parts) == 10 && is(6, "virtualMachineScaleSets") && is(8, "virtualMachines"):
		parsed.ScaleSet, parsed.VM = parts[7], parts[9]
	default:
		return ResourceID{}, false
	}
	return parsed, true
}

// String returns the ARM ID.
func (r ResourceID) String() string {
	id := "/subscriptions/" + r.Subscription + "/resourceGroups/" + r.ResourceGroup + "/providers/Microsoft.Compute"
	if r.ScaleSet != "" {
		id += "/virtualMachineScaleSets/" + r.ScaleSet
	}
	if r.VM != "" {
		id += "/virtualMachines/" + r.VM
	}
	return id
}

// ScaleSetID returns the ID of the scale set that the VM belongs to, or "".
func (vm *VM) ScaleSetID() string {
	if vm.Properties.ScaleSet.ID != "" {
		return vm.Properties.ScaleSet.ID
	}
	id, ok := ParseResourceID(vm.ID)
	if !ok || id.ScaleSet == "" {
		return ""
	}
	id.VM = ""
	return id.String()
}
