package checks_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/test/support/testfleet"
)

// shape is one kind of pool under one Cluster API version.
type shape struct{ flexible, v1beta2 bool }

var shapes = []shape{{false, false}, {false, true}, {true, false}, {true, true}}

func (s shape) String() string {
	return map[bool]string{false: "Uniform", true: "Flexible"}[s.flexible] + map[bool]string{false: "-v1beta1", true: "-v1beta2"}[s.v1beta2]
}

const (
	group    = "/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/healthy-rg/providers/Microsoft.Compute"
	scaleSet = group + "/virtualMachineScaleSets/general"
)

// world is a healthy capture a day on. Its methods change pool "general", which has instances 0 to 2.
type world struct {
	shape
	t testing.TB
	*state.State
	k   *state.Kubernetes
	amp *state.AzureMachinePool
	mp  *state.MachinePool
	set *state.ScaleSet
	// members are by instance number; a new AzureMachine gets the next.
	members []*member
}

type member struct {
	vm           *state.VM
	ampm         *state.AzureMachinePoolMachine
	azureMachine *state.AzureMachine
	machine      *state.Machine
	node         *state.Node
}

var encodedWorlds = map[shape][]byte{}

func newWorld(t testing.TB, s shape) *world {
	t.Helper()
	if encodedWorlds[s] == nil {
		st := testfleet.Capture(t, map[bool]string{false: "healthy-v1.17.2", true: "healthy-v1.26.0"}[s.v1beta2])
		st.ObservedAt = st.ObservedAt.Add(24 * time.Hour)
		encodedWorlds[s], _ = json.Marshal(st)
		if s.flexible {
			encodedWorlds[s] = regexp.MustCompile(`virtualMachineScaleSets/general/virtualMachines/`).ReplaceAll(encodedWorlds[s], []byte("virtualMachines/general_0000000"))
		}
	}
	w := &world{shape: s, t: t, State: &state.State{}}
	if err := json.Unmarshal(encodedWorlds[s], w.State); err != nil {
		t.Fatal(err)
	}
	w.k = &w.Kubernetes
	w.amp, w.mp = testfleet.Named(t, w.k.AzureMachinePools, "general"), testfleet.Named(t, w.k.MachinePools, "general")
	w.set = w.Azure.ScaleSets[slices.IndexFunc(w.Azure.ScaleSets, func(s *state.ScaleSet) bool { return s.Name == "general" })]
	for n := range 3 {
		name := fmt.Sprint("general-", n)
		m := &member{
			vm:   w.Azure.VMs[slices.IndexFunc(w.Azure.VMs, func(vm *state.VM) bool { return state.Key(vm.ID) == state.Key(w.vmID(n)) })],
			ampm: testfleet.Named(t, w.k.AzureMachinePoolMachines, name), machine: testfleet.Named(t, w.k.Machines, name),
			node: testfleet.Named(t, w.k.Nodes, fmt.Sprint("general00000", n)),
		}
		if w.members = append(w.members, m); s.flexible {
			m.vm.Properties.ScaleSet.ID, w.amp.Spec.OrchestrationMode = scaleSet, "Flexible"
		}
	}
	return w
}

func eachShape(t *testing.T, test func(*testing.T, *world)) {
	t.Helper()
	for _, s := range shapes {
		t.Run(s.String(), func(t *testing.T) { test(t, newWorld(t, s)) })
	}
}

func clone[T any](original *T) *T {
	copied := new(T)
	encoded, _ := json.Marshal(original)
	_ = json.Unmarshal(encoded, copied)
	return copied
}

func drop[T comparable](list *[]T, item T) {
	*list = slices.DeleteFunc(*list, func(each T) bool { return each == item })
}

func (w *world) ago(minutes int) time.Time {
	return w.ObservedAt.Add(-time.Duration(minutes) * time.Minute)
}

func (w *world) id(n int) string {
	if w.flexible {
		return fmt.Sprint("general_0000000", n)
	}
	return fmt.Sprint(n)
}

func (w *world) vmID(n int) string {
	if w.flexible {
		return group + "/virtualMachines/" + w.id(n)
	}
	return scaleSet + "/virtualMachines/" + w.id(n)
}

// copyMember makes a healthy VM, Machine and Node like instance 0's.
func (w *world) copyMember(vmID, name string, minutes int) *member {
	first := w.members[0]
	m := &member{vm: clone(first.vm), machine: clone(first.machine), node: clone(first.node)}
	m.vm.ID, m.vm.Name, m.vm.Properties.OSProfile.ComputerName, m.vm.Properties.TimeCreated = vmID, name, name+"-node", w.ago(minutes)
	m.machine.Metadata.Name, m.machine.Spec.InfrastructureRef.Name, m.machine.Status.NodeRef.Name = name, name, name+"-node"
	m.node.Metadata.Name, m.node.Metadata.CreationTimestamp = name+"-node", w.ago(minutes)
	m.machine.Spec.ProviderID, m.node.Spec.ProviderID = "azure://"+vmID, "azure://"+vmID
	w.Azure.VMs, w.k.Machines, w.k.Nodes = append(w.Azure.VMs, m.vm), append(w.k.Machines, m.machine), append(w.k.Nodes, m.node)
	w.members = append(w.members, m)
	return m
}

// grow adds a healthy instance, and returns its number.
func (w *world) grow(minutes int) int {
	n := len(w.members)
	m := w.copyMember(w.vmID(n), fmt.Sprint("general-", n), minutes)
	m.ampm = clone(w.members[0].ampm)
	m.ampm.Metadata.Name, m.ampm.Metadata.CreationTimestamp = m.machine.Metadata.Name, w.ago(minutes)
	m.ampm.Spec.ProviderID, m.ampm.Status.NodeRef.Name = m.machine.Spec.ProviderID, m.node.Metadata.Name
	w.k.AzureMachinePoolMachines = append(w.k.AzureMachinePoolMachines, m.ampm)
	w.mp.Spec.ProviderIDList = append(w.mp.Spec.ProviderIDList, m.ampm.Spec.ProviderID)
	*w.set.SKU.Capacity++
	*w.mp.Spec.Replicas++
	return n
}

// standalone adds a healthy AzureMachine, and returns its number.
func (w *world) standalone(controlPlane bool) int {
	n := len(w.members)
	name := fmt.Sprint("vm-", n)
	m := w.copyMember(group+"/virtualMachines/"+name, name, 600)
	m.vm.Properties.ScaleSet.ID, m.machine.Spec.InfrastructureRef.Kind = "", state.KindAzureMachine
	m.machine.Metadata.OwnerReferences = []state.Ref{{Kind: map[bool]string{false: "MachineSet", true: "KubeadmControlPlane"}[controlPlane], Name: "owner"}}
	m.azureMachine = &state.AzureMachine{Object: state.Object{
		APIVersion: w.amp.APIVersion, Kind: state.KindAzureMachine, Metadata: state.Meta{Name: name, Namespace: "default", CreationTimestamp: w.ago(600)},
	}}
	m.azureMachine.Spec.ProviderID, m.azureMachine.Status.VMState = m.machine.Spec.ProviderID, "Succeeded"
	w.k.AzureMachines = append(w.k.AzureMachines, m.azureMachine)
	return n
}

func (w *world) infra(n int) (*state.Object, *state.InfraStatus) {
	if m := w.members[n]; m.azureMachine != nil {
		return &m.azureMachine.Object, &m.azureMachine.Status.InfraStatus
	}
	return &w.members[n].ampm.Object, &w.members[n].ampm.Status.InfraStatus
}

// azure sets what Azure says of a VM, with a status such as "failed/AllocationFailed".
func (w *world) azure(n int, status, power string, minutes int) {
	name, _, _ := strings.Cut(status, "/")
	vm := w.members[n].vm
	vm.Properties.ProvisioningState = strings.ToUpper(name[:1]) + name[1:]
	vm.Properties.InstanceView = &state.InstanceView{Statuses: []state.Status{
		{Code: "ProvisioningState/" + status, Time: w.ago(minutes)}, {Code: "PowerState/" + power},
	}}
}

// undate takes the time off a VM's status, as Azure does while it is in transition.
func (w *world) undate(n int) { w.members[n].vm.Properties.InstanceView.Statuses[0].Time = time.Time{} }

func (w *world) fail(n int) { w.azure(n, "failed/OSProvisioningTimedOut", "running", 5) }

func (w *world) vanish(n int) {
	m := w.members[n]
	if !slices.Contains(w.Azure.VMs, m.vm) {
		return
	}
	if drop(&w.Azure.VMs, m.vm); m.azureMachine != nil {
		w.read(state.ReadVM, state.Key(m.vm.ID), state.Absent)
	} else {
		*w.set.SKU.Capacity--
	}
}

func (w *world) dropScaleSet() {
	for n, m := range w.members {
		if m.ampm != nil {
			w.vanish(n)
		}
	}
	drop(&w.Azure.ScaleSets, w.set)
}

func (w *world) untrack(n int) {
	m := w.members[n]
	drop(&w.k.AzureMachinePoolMachines, m.ampm)
	drop(&w.k.Machines, m.machine)
	drop(&w.mp.Spec.ProviderIDList, m.machine.Spec.ProviderID)
}

// reportNode sets what both controllers say of the Node.
func (w *world) reportNode(n int, reason, node string, minutes int) {
	m := w.members[n]
	condition := state.Conditions{{Type: "NodeHealthy", Status: "False", Reason: reason, LastTransitionTime: w.ago(minutes)}}
	m.machine.Status.Conditions, m.machine.Status.V1Beta2.Conditions, m.machine.Status.NodeRef.Name = condition, nil, node
	m.machine.Status.Deprecated.V1Beta1.Conditions = nil
	if m.ampm != nil {
		m.ampm.Status.Conditions, m.ampm.Status.Ready, m.ampm.Status.NodeRef.Name = condition, false, node
	}
}

func (w *world) noNode(n int) {
	drop(&w.k.Nodes, w.members[n].node)
	w.reportNode(n, "NodeProvisioning", "", 1)
}

func (w *world) notReady(n, minutes int) {
	node := w.members[n].node
	node.Status.Conditions = state.Conditions{{Type: "Ready", Status: "Unknown", LastTransitionTime: w.ago(minutes)}}
	w.reportNode(n, "NodeConditionsFailed", node.Metadata.Name, minutes)
}

func (w *world) taint(n int) {
	w.members[n].node.Spec.Taints = []state.Taint{{Key: "node.cluster.x-k8s.io/uninitialized", Effect: "NoSchedule"}}
}

func (w *world) mark(n int) {
	mark := state.FailureMark{FailureReason: "UpdateError", FailureMessage: "Azure VM state is Failed"}
	_, status := w.infra(n)
	if status.FailureMark = mark; w.v1beta2 {
		w.members[n].machine.Status.Deprecated.V1Beta1.FailureMark = mark
	} else {
		w.members[n].machine.Status.FailureMark = mark
	}
}

// deleting starts the Machine's deletion; past the drain, the CAPZ object's follows.
func (w *world) deleting(n, minutes int, drained bool) {
	machine := w.members[n].machine
	machine.Metadata.DeletionTimestamp = w.ago(minutes)
	if infra, _ := w.infra(n); drained {
		infra.Metadata.DeletionTimestamp = w.ago(minutes)
		return
	}
	drain := state.Condition{Type: "DrainingSucceeded", Status: "False", Reason: "Draining", Message: "cannot evict pod", LastTransitionTime: w.ago(minutes)}
	if w.v1beta2 {
		drain.Type, drain.Status, drain.Reason = "Deleting", "True", "DrainingNode"
	}
	machine.Status.Conditions = append(state.Conditions{drain}, machine.Status.Conditions...)
}

// operation opens a write to the scale set. An empty status leaves Azure's account unread.
func (w *world) operation(status string, minutes int) *state.Operation {
	token := `{"token":{"asyncURL":"https://management.azure.com/subscriptions/s/providers/Microsoft.Compute/locations/westus2/operations/op"}}`
	w.amp.Status.Futures = []state.Future{{Type: "PUT", ServiceName: "scalesets", Name: "general", Data: base64.URLEncoding.EncodeToString([]byte(token))}}
	w.amp.Status.Conditions = state.Conditions{{Type: "BootstrapSucceeded", Status: "False", Reason: "Creating", LastTransitionTime: w.ago(minutes)}}
	op := &state.Operation{Name: "op", Status: status, StartTime: w.ago(minutes)}
	if w.Azure.Operations = nil; status != "" {
		w.Azure.Operations = []*state.Operation{op}
	}
	if status != "InProgress" {
		op.EndTime = op.StartTime
	}
	return op
}

func (w *world) failure(conditionType, message string, minutes int) state.Conditions {
	return state.Conditions{{Type: conditionType, Status: "False", Reason: "Failed", Message: message, LastTransitionTime: w.ago(minutes)}}
}

func (w *world) writeFails(message string) {
	w.amp.Status.Conditions = w.failure("BootstrapSucceeded", "scalesets failed to create or update. err: "+message, 5)
}

func annotate(o *state.Object, name, value string) {
	o.Metadata.Annotations = map[string]string{name: value}
}

func (w *world) pause()    { w.k.Clusters[0].Spec.Paused = true }
func (w *world) external() { annotate(&w.mp.Object, state.AnnotationManagedBy, "autoscaler") }
func (w *world) freeze() {
	w.amp.Status.FailureMessage = "failed to get VM SKU Standard_X in compute api"
}

func (w *world) deployment(name string, available int) {
	w.k.Deployments = append(w.k.Deployments, &state.Deployment{
		Object: state.Object{APIVersion: "apps/v1", Kind: state.KindDeployment, Metadata: state.Meta{Name: name, Namespace: "capz-system"}},
		Status: &state.DeploymentStatus{AvailableReplicas: available},
	})
}

func (w *world) controllerDown() { w.deployment("capz-controller-manager", 0) }

func (w *world) read(subject state.Subject, key string, outcome state.Outcome) {
	w.Reads = append(w.Reads, state.Read{Subject: subject, Key: key, Outcome: outcome, Why: "as the test says"})
}

func (w *world) oldImage(n int) {
	w.members[n].vm.Properties.StorageProfile.Image = report.Image{Publisher: "p", Offer: "o", SKU: "s", Version: "1.0.0"}
}

// pinned gives the spec, the model and every instance one Marketplace image.
func (w *world) pinned(version string) report.Image {
	ref := report.Image{Publisher: "cncf-upstream", Offer: "capi", SKU: "ubuntu-2204-gen1", Version: version}
	w.spell(`{"marketplace":{"publisher":"cncf-upstream","offer":"capi","sku":"ubuntu-2204-gen1","version":"` + version + `"}}`)
	w.mp.Spec.Template.Spec.Version, w.set.Properties.Profile.StorageProfile.Image = "v1.30.3", ref
	for _, m := range w.members {
		m.vm.Properties.StorageProfile.Image = ref
	}
	return ref
}

func (w *world) spell(image string) {
	w.amp.Spec.Template.Image = &state.ImageSpec{}
	_ = json.Unmarshal([]byte(image), w.amp.Spec.Template.Image)
}

func (w *world) imageIs(availability state.Availability) {
	key := state.ImageWant{Location: "westus2", Image: w.pinned("130.3.20240717")}.Key()
	w.Azure.Images = []*state.ImageFact{{Key: key, Availability: availability}}
}

// azcore words an error as the SDK does.
func azcore(status int, code, message string) string {
	rule := strings.Repeat("-", 80)
	return fmt.Sprintf("PUT https://management.azure.com%s\n%s\nRESPONSE %d: %[3]d\nERROR CODE: %s\n%[2]s\n{\n  \"error\": {\n    \"code\": %[4]q,\n    \"message\": %q\n  }\n}\n%[2]s\n",
		scaleSet, rule, status, code, message)
}

var (
	noQuota   = azcore(409, "OperationNotAllowed", "This would exceed the approved standardDSv3Family Cores quota.")
	throttled = azcore(429, "OperationNotAllowed", "Slow down.")
	badSecret = "ClientSecretCredential authentication failed: AADSTS7000222: The client secret has expired. Trace ID: 1"
)
