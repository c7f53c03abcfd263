package azure

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// slimPage holds the fields of a VM or instance list that convert.go reads.
//
// The SDK's decoder scans a value anew at each level of nesting, and most of an
// instance is deeply nested network and disk settings. Dropping those first
// takes one pass, and saves most of the CPU time of a large run.
type slimPage struct {
	NextLink jsontext.Value `json:"nextLink,omitzero"`
	Value    []struct {
		ID         jsontext.Value `json:"id,omitzero"`
		Name       jsontext.Value `json:"name,omitzero"`
		InstanceID jsontext.Value `json:"instanceId,omitzero"`
		SKU        jsontext.Value `json:"sku,omitzero"`
		Zones      jsontext.Value `json:"zones,omitzero"`
		Plan       jsontext.Value `json:"plan,omitzero"`
		Properties slimProperties `json:"properties"`
	} `json:"value"`
}

type slimProperties struct {
	ProvisioningState jsontext.Value `json:"provisioningState,omitzero"`
	VMID              jsontext.Value `json:"vmId,omitzero"`
	TimeCreated       jsontext.Value `json:"timeCreated,omitzero"`
	Priority          jsontext.Value `json:"priority,omitzero"`
	HardwareProfile   jsontext.Value `json:"hardwareProfile,omitzero"`
	ScaleSet          jsontext.Value `json:"virtualMachineScaleSet,omitzero"`
	StorageProfile    struct {
		Image jsontext.Value `json:"imageReference,omitzero"`
	} `json:"storageProfile"`
	OSProfile struct {
		ComputerName jsontext.Value `json:"computerName,omitzero"`
	} `json:"osProfile"`
	InstanceView *struct {
		Statuses   []slimStatus `json:"statuses"`
		Extensions []struct {
			Name     jsontext.Value `json:"name,omitzero"`
			Statuses []slimStatus   `json:"statuses"`
		} `json:"extensions"`
	} `json:"instanceView,omitzero"`
}

type slimStatus struct {
	Code    jsontext.Value `json:"code,omitzero"`
	Message jsontext.Value `json:"message,omitzero"`
	Time    jsontext.Value `json:"time,omitzero"`
}

func slim(body []byte) ([]byte, error) {
	var page slimPage
	if err := json.Unmarshal(body, &page, lenient); err != nil {
		return nil, err
	}
	return json.Marshal(page, lenient)
}
