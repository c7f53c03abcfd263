package state

import (
	"time"

	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// Azure holds ARM documents in ARM's own nesting, and the answers to look-ups.
type Azure struct {
	ScaleSets []*ScaleSet `json:"scaleSets,omitempty"`
	// VMs holds Uniform instances, Flexible members and standalone VMs alike.
	VMs        []*VM        `json:"vms,omitempty"`
	Operations []*Operation `json:"operations,omitempty"`
	Images     []*ImageFact `json:"images,omitempty"`
	Listings   []*Listing   `json:"listings,omitempty"`
	Quotas     []*Quota     `json:"quotas,omitempty"`
}

// ScaleSet is a virtual machine scale set.
type ScaleSet struct {
	ID         string             `json:"id"`
	Name       string             `json:"name,omitempty"`
	Location   string             `json:"location,omitempty"`
	Tags       map[string]string  `json:"tags,omitempty"`
	SKU        SKU                `json:"sku,omitzero"`
	Zones      []string           `json:"zones,omitempty"`
	Plan       *PurchasePlan      `json:"plan,omitempty"`
	Properties ScaleSetProperties `json:"properties,omitzero"`
	Source     Source             `json:"source,omitzero"`
}

// SKU is a VM size and, on a scale set, the capacity.
type SKU struct {
	Name     string `json:"name,omitempty"`
	Capacity *int   `json:"capacity,omitempty"`
}

// PurchasePlan is the Marketplace plan of a scale set or VM.
type PurchasePlan struct {
	Name      string `json:"name,omitempty"`
	Publisher string `json:"publisher,omitempty"`
	Product   string `json:"product,omitempty"`
}

// ScaleSetProperties is the properties block of a ScaleSet.
type ScaleSetProperties struct {
	OrchestrationMode string    `json:"orchestrationMode,omitempty"`
	ProvisioningState string    `json:"provisioningState,omitempty"`
	TimeCreated       time.Time `json:"timeCreated,omitzero"`
	Profile           VMProfile `json:"virtualMachineProfile,omitzero"`
}

// VMProfile is the model from which a scale set makes new instances.
type VMProfile struct {
	Priority       string         `json:"priority,omitempty"`
	EvictionPolicy string         `json:"evictionPolicy,omitempty"`
	StorageProfile StorageProfile `json:"storageProfile,omitzero"`
}

// StorageProfile holds the image of a model or a VM.
type StorageProfile struct {
	Image report.Image `json:"imageReference,omitzero"`
}

// VM is a Uniform instance, a Flexible member or a standalone VM.
type VM struct {
	ID         string        `json:"id"`
	Name       string        `json:"name,omitempty"`
	InstanceID string        `json:"instanceId,omitempty"`
	SKU        SKU           `json:"sku,omitzero"`
	Zones      []string      `json:"zones,omitempty"`
	Plan       *PurchasePlan `json:"plan,omitempty"`
	Properties VMProperties  `json:"properties,omitzero"`
	Source     Source        `json:"source,omitzero"`
}

// VMProperties is the properties block of a VM.
type VMProperties struct {
	ProvisioningState string          `json:"provisioningState,omitempty"`
	VMID              string          `json:"vmId,omitempty"`
	TimeCreated       time.Time       `json:"timeCreated,omitzero"`
	Priority          string          `json:"priority,omitempty"`
	HardwareProfile   HardwareProfile `json:"hardwareProfile,omitzero"`
	StorageProfile    StorageProfile  `json:"storageProfile,omitzero"`
	OSProfile         OSProfile       `json:"osProfile,omitzero"`
	// ScaleSet is set on Flexible members only.
	ScaleSet     ResourceRef   `json:"virtualMachineScaleSet,omitzero"`
	InstanceView *InstanceView `json:"instanceView,omitempty"`
}

// HardwareProfile holds a VM's size.
type HardwareProfile struct {
	VMSize string `json:"vmSize,omitempty"`
}

// OSProfile holds a VM's host name, and none of its keys or custom data.
type OSProfile struct {
	ComputerName string `json:"computerName,omitempty"`
}

// ResourceRef points to another ARM resource.
type ResourceRef struct {
	ID string `json:"id,omitempty"`
}

// InstanceView is the run-time state of a VM.
type InstanceView struct {
	Statuses   []Status        `json:"statuses,omitempty"`
	Extensions []ExtensionView `json:"extensions,omitempty"`
}

// ExtensionView is the run-time state of one VM extension.
type ExtensionView struct {
	Name     string   `json:"name,omitempty"`
	Statuses []Status `json:"statuses,omitempty"`
}

// Status is one entry of an instance view, such as "PowerState/running".
type Status struct {
	Code    string    `json:"code,omitempty"`
	Message string    `json:"message,omitempty"`
	Time    time.Time `json:"time,omitzero"`
}

// Operation is Azure's account of a long-running operation. Name is its ID.
type Operation struct {
	Name      string    `json:"name"`
	Status    string    `json:"status"`
	StartTime time.Time `json:"startTime,omitzero"`
	EndTime   time.Time `json:"endTime,omitzero"`
	Error     *Error    `json:"error,omitempty"`
	Source    Source    `json:"source,omitzero"`
}

// Error is an ARM error, which may wrap others.
type Error struct {
	Code    string  `json:"code,omitempty"`
	Message string  `json:"message,omitempty"`
	Target  string  `json:"target,omitempty"`
	Details []Error `json:"details,omitempty"`
}

// Availability is what Azure says of an image in a region.
type Availability string

// The answers to an image look-up.
const (
	ImageAvailable  Availability = "available"
	ImageAbsent     Availability = "absent"
	ImageDeprecated Availability = "deprecated"
	ImageScheduled  Availability = "scheduled-for-deprecation"
)

// ImageFact answers the ImageWant with the same Key.
type ImageFact struct {
	Key          string       `json:"key"`
	Availability Availability `json:"availability"`
	// Detail is one clause of evidence, such as "replicated to eastus only".
	Detail      string    `json:"detail,omitempty"`
	Deprecation time.Time `json:"deprecation,omitzero"`
	// NeedsPlan is true for a Marketplace image that deploys only with a purchase plan.
	NeedsPlan bool `json:"needsPlan,omitempty"`
	// Generation is "V1" or "V2", and Architecture "x64" or "Arm64". Each is empty if it is not known.
	Generation   string `json:"generation,omitempty"`
	Architecture string `json:"architecture,omitempty"`
}

// Listing answers the ListingWant with the same Key. A SKU that is absent has no versions.
type Listing struct {
	Key      string   `json:"key"`
	Versions []string `json:"versions,omitempty"`
}

// Quota answers the QuotaWant with the same Key.
type Quota struct {
	Key    string  `json:"key"`
	Usages []Usage `json:"usages,omitempty"`
	Sizes  []Size  `json:"sizes,omitempty"`
	// Offers is true when Sizes holds zones and restrictions. Older snapshots have neither.
	Offers bool `json:"offers,omitempty"`
}

// Usage is one quota counter, such as "cores" or "standardDSv3Family".
type Usage struct {
	Name    string `json:"name"`
	Current int    `json:"currentValue"`
	Limit   int    `json:"limit"`
}

// Size is a VM size as one region offers it to one subscription.
type Size struct {
	Name   string `json:"name"`
	Family string `json:"family"`
	VCPUs  int    `json:"vCPUs"`
	// Zones are those that have the size, including the RestrictedZones, which the subscription may not use.
	Zones           []string `json:"zones,omitempty"`
	RestrictedZones []string `json:"restrictedZones,omitempty"`
	// Restricted is Azure's reason code if the subscription may not use the size anywhere in the region.
	Restricted string `json:"restricted,omitempty"`
	// Generations and Architecture say which images the size can boot. They are empty if Azure does not say.
	Generations  []string `json:"generations,omitempty"`
	Architecture string   `json:"architecture,omitempty"`
}
