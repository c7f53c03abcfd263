package armsim

import (
	"cmp"
	"fmt"
	"strconv"
)

// The defaults of generated resources.
const (
	Subscription = "00000000-0000-0000-0000-000000000001"
	Region       = "westus2"
	Size         = "Standard_D2s_v3"
	// FailureMessage is the error text of a generated VM that is Failed.
	FailureMessage = "OS provisioning did not finish in the allotted time."
)

const created = "2025-01-30T09:00:00.1234567+00:00"

// Pool describes a scale set to generate.
type Pool struct {
	// Subscription defaults to the constant of that name.
	Subscription, Group, Name string
	// Instances counts all of them; the first Failed of them are Failed.
	Instances, Failed int
	Flexible          bool
}

func computeID(subscription, group, rest string) string {
	return "/subscriptions/" + cmp.Or(subscription, Subscription) + "/resourceGroups/" + group + "/providers/Microsoft.Compute/" + rest
}

func marketplaceProfile() object {
	return object{"imageReference": object{"publisher": "cncf-upstream", "offer": "capi", "sku": "ubuntu-2204-gen1", "version": "130.3.20240717"}}
}

// AddPool generates a small scale set with its instances, and returns its ID.
func (s *Server) AddPool(pool Pool) string {
	s.tb.Helper()
	id := computeID(pool.Subscription, pool.Group, "virtualMachineScaleSets/"+pool.Name)
	mode := "Uniform"
	if pool.Flexible {
		mode = "Flexible"
	}
	s.Load(render(object{
		"id": id, "name": pool.Name, "location": Region, "sku": object{"name": Size, "capacity": pool.Instances},
		"properties": object{
			"orchestrationMode": mode, "provisioningState": "Succeeded", "timeCreated": created,
			"virtualMachineProfile": object{"storageProfile": marketplaceProfile()},
		},
	}))
	for i := range pool.Instances {
		name := fmt.Sprintf("%s_%d", pool.Name, i)
		properties := vmProperties(fmt.Sprintf("%s%06d", pool.Name, i), i < pool.Failed)
		vm := object{"name": name, "location": Region, "properties": properties}
		if pool.Flexible {
			vm["id"] = computeID(pool.Subscription, pool.Group, "virtualMachines/"+name)
			properties["virtualMachineScaleSet"] = object{"id": id}
		} else {
			vm["id"], vm["instanceId"], vm["sku"] = id+"/virtualMachines/"+strconv.Itoa(i), strconv.Itoa(i), object{"name": Size}
		}
		s.Load(render(vm))
	}
	return id
}

// AddVM generates a standalone VM in the default subscription, and returns its ID.
func (s *Server) AddVM(group, name string, failed bool) string {
	s.tb.Helper()
	id := computeID("", group, "virtualMachines/"+name)
	s.Load(render(object{"id": id, "name": name, "location": Region, "properties": vmProperties(name, failed)}))
	return id
}

func vmProperties(host string, failed bool) object {
	provisioning, status := "Succeeded", object{"code": "ProvisioningState/succeeded", "time": created}
	if failed {
		provisioning, status = "Failed", object{"code": "ProvisioningState/failed/OSProvisioningTimedOut", "message": FailureMessage, "time": created}
	}
	return object{
		"provisioningState": provisioning, "timeCreated": created,
		"hardwareProfile": object{"vmSize": Size}, "storageProfile": marketplaceProfile(), "osProfile": object{"computerName": host},
		"instanceView": object{"statuses": []object{status, {"code": "PowerState/running"}}},
	}
}
