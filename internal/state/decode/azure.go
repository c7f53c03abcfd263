package decode

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

// az lifts the members of "properties" into their parent. These types take them from either place.
type (
	eitherScaleSet struct {
		state.ScaleSet
		state.ScaleSetProperties
	}
	eitherVM struct {
		state.VM
		state.VMProperties
		// PowerState is the display text that `az vm list -d` leaves of the instance view.
		PowerState string `json:"powerState"`
	}
)

func unmarshalAzure[T any](doc []byte) (*T, error) {
	return unmarshal(doc, func() *T { return new(T) }, azureOptions)
}

func parseScaleSet(doc []byte, src state.Source, id state.ResourceID) (Document, error) {
	label := "scale set " + id.ResourceGroup + "/" + id.ScaleSet
	either, err := unmarshalAzure[eitherScaleSet](doc)
	if err != nil {
		return Document{}, explain(err, doc, src, label)
	}
	set := either.ScaleSet
	set.Properties = cmp.Or(set.Properties, either.ScaleSetProperties)
	items := Sanitize(&set)
	set.Source = src
	return Document{Value: &set, Items: items, key: state.Key(set.ID), label: label, source: &set.Source}, nil
}

func parseVM(doc []byte, src state.Source, id state.ResourceID) (Document, error) {
	label := "VM " + id.ResourceGroup + "/" + id.VM
	if id.ScaleSet != "" {
		label = "instance " + id.ResourceGroup + "/" + id.ScaleSet + "/" + id.VM
	}
	either, err := unmarshalAzure[eitherVM](doc)
	if err != nil {
		return Document{}, explain(err, doc, src, label)
	}
	vm := either.VM
	vm.Properties = cmp.Or(vm.Properties, either.VMProperties)
	if vm.Properties.InstanceView == nil {
		vm.Properties.InstanceView = viewOf(either.PowerState)
	}
	if listsFlexibleMember(&vm, id) {
		// Kept, it would pass for an instance that has no image and no state.
		if vm.Properties.ProvisioningState == "" && vm.Properties.StorageProfile == (state.StorageProfile{}) {
			return Document{}, nil
		}
		id.ScaleSet = ""
	}
	items := Sanitize(&vm)
	vm.Source = src
	return Document{Value: &vm, Items: items, key: state.Key(id.String()), label: label, source: &vm.Source}, nil
}

// listsFlexibleMember recognises an entry of a Flexible scale set's own list,
// which has the VM's name where a Uniform instance has a number.
func listsFlexibleMember(vm *state.VM, id state.ResourceID) bool {
	return (id.ScaleSet != "" || vm.InstanceID != "") && strings.Trim(id.VM, "0123456789") != ""
}

func viewOf(powerState string) *state.InstanceView {
	for text := range strings.SplitSeq(strings.ToLower(powerState), ",") {
		if power, ok := strings.CutPrefix(strings.TrimSpace(text), "vm "); ok {
			return &state.InstanceView{Statuses: []state.Status{{Code: "PowerState/" + power}}}
		}
	}
	return nil
}

var guid = regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// isOperation asks for more than a name and a status, which many unrelated documents have.
func (h *heading) isOperation() bool {
	switch strings.ToLower(h.status) {
	case "inprogress", "succeeded", "failed", "canceled":
		return guid.MatchString(h.name) || h.name != "" && h.startTime != ""
	}
	return false
}

func parseOperation(doc []byte, src state.Source, name string) (Document, error) {
	label := "operation " + name
	operation, err := unmarshalAzure[state.Operation](doc)
	if err != nil {
		if !guid.MatchString(name) {
			return Document{}, nil
		}
		return Document{}, explain(err, doc, src, label)
	}
	items := Sanitize(operation)
	operation.Source = src
	return Document{Value: operation, Items: items, key: strings.ToLower(label), label: label, source: &operation.Source}, nil
}
