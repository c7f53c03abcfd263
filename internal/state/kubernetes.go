package state

import "time"

// Kubernetes holds the objects of the management cluster, and workload Nodes.
// It has one list for each type of document in Kinds, and nothing else.
type Kubernetes struct {
	Clusters           []*Cluster           `json:"clusters,omitempty"`
	MachinePools       []*MachinePool       `json:"machinePools,omitempty"`
	Machines           []*Machine           `json:"machines,omitempty"`
	MachineDeployments []*MachineDeployment `json:"machineDeployments,omitempty"`
	ControlPlanes      []*ControlPlane      `json:"controlPlanes,omitempty"`

	// AzureClusters holds AzureCluster and AzureManagedControlPlane objects.
	AzureClusters            []*AzureCluster            `json:"azureClusters,omitempty"`
	Identities               []*Identity                `json:"identities,omitempty"`
	AzureMachinePools        []*AzureMachinePool        `json:"azureMachinePools,omitempty"`
	AzureMachinePoolMachines []*AzureMachinePoolMachine `json:"azureMachinePoolMachines,omitempty"`
	AzureMachines            []*AzureMachine            `json:"azureMachines,omitempty"`
	AzureMachineTemplates    []*AzureMachineTemplate    `json:"azureMachineTemplates,omitempty"`
	// ASOManaged holds the AzureASOManaged* kinds.
	ASOManaged []*ASOManaged `json:"asoManaged,omitempty"`

	// Providers holds clusterctl's Provider, and the operator's InfrastructureProvider and CoreProvider.
	Providers []*Provider `json:"providers,omitempty"`
	// Deployments holds the CAPZ, ASO and Cluster API core controllers only.
	Deployments []*Deployment `json:"deployments,omitempty"`
	// CRDs holds those of group containerservice.azure.com only, and ASOResources their objects.
	CRDs         []*CRD    `json:"crds,omitempty"`
	ASOResources []*Object `json:"asoResources,omitempty"`

	Nodes []*Node `json:"nodes,omitempty"`
}

// Annotations holds only the annotations named below. Others are dropped as a
// document is decoded, since they may hold a whole manifest with its keys.
type Annotations map[string]string

// The annotations that are kept.
const (
	AnnotationPaused         = "cluster.x-k8s.io/paused"
	AnnotationManagedBy      = "cluster.x-k8s.io/replicas-managed-by"
	AnnotationDeleteMachine  = "cluster.x-k8s.io/delete-machine"
	AnnotationRuntime        = "runtime"
	AnnotationWindowsVersion = "windowsServerVersion"
	// The two hooks are prefixes: each owner adds "/its-name".
	AnnotationPreDrainHook     = "pre-drain.delete.hook.machine.cluster.x-k8s.io"
	AnnotationPreTerminateHook = "pre-terminate.delete.hook.machine.cluster.x-k8s.io"
)

// The labels that join objects.
const (
	LabelCluster      = "cluster.x-k8s.io/cluster-name"
	LabelPool         = "cluster.x-k8s.io/pool-name"
	LabelAzurePool    = "azuremachinepool.infrastructure.cluster.x-k8s.io/machine-pool"
	LabelControlPlane = "cluster.x-k8s.io/control-plane"
	LabelDeployment   = "cluster.x-k8s.io/deployment-name"
	LabelProvider     = "cluster.x-k8s.io/provider"
	LabelWatchFilter  = "cluster.x-k8s.io/watch-filter"
	LabelTopology     = "topology.cluster.x-k8s.io/owned"
)

// Object is what every Kubernetes document starts with.
type Object struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   Meta   `json:"metadata"`
	Source     Source `json:"source,omitzero"`
}

// Head returns the common part of any document that embeds Object.
func (o *Object) Head() *Object { return o }

// Annotated reports whether the annotation is present, whatever its value.
func (o *Object) Annotated(name string) bool {
	_, ok := o.Metadata.Annotations[name]
	return ok
}

// Deleting reports whether the object has a deletion timestamp.
func (o *Object) Deleting() bool { return !o.Metadata.DeletionTimestamp.IsZero() }

// Owner returns the name of the owner of that kind, or "".
func (o *Object) Owner(kind string) string {
	for _, owner := range o.Metadata.OwnerReferences {
		if owner.Kind == kind {
			return owner.Name
		}
	}
	return ""
}

// Meta is an object's metadata. Namespace is empty in a manifest that names none.
type Meta struct {
	Name              string            `json:"name"`
	Namespace         string            `json:"namespace,omitempty"`
	UID               string            `json:"uid,omitempty"`
	ResourceVersion   string            `json:"resourceVersion,omitempty"`
	CreationTimestamp time.Time         `json:"creationTimestamp,omitzero"`
	DeletionTimestamp time.Time         `json:"deletionTimestamp,omitzero"`
	Labels            map[string]string `json:"labels,omitempty"`
	Annotations       Annotations       `json:"annotations,omitempty"`
	Finalizers        []string          `json:"finalizers,omitempty"`
	OwnerReferences   []Ref             `json:"ownerReferences,omitempty"`
}

// Ref points to another object, in either Cluster API version.
type Ref struct {
	Kind      string `json:"kind,omitempty"`
	Name      string `json:"name,omitempty"`
	Namespace string `json:"namespace,omitempty"`
}

// Condition is a status condition of either generation.
type Condition struct {
	Type               string    `json:"type"`
	Status             string    `json:"status"`
	Reason             string    `json:"reason,omitempty"`
	Message            string    `json:"message,omitempty"`
	LastTransitionTime time.Time `json:"lastTransitionTime,omitzero"`
}

// Conditions is a list of conditions.
type Conditions []Condition

// Get returns the condition of that type, or the zero Condition.
func (c Conditions) Get(conditionType string) Condition {
	for _, condition := range c {
		if condition.Type == conditionType {
			return condition
		}
	}
	return Condition{}
}

// FailureMark is the pair of terminal failure fields, which no controller clears.
type FailureMark struct {
	FailureReason  string `json:"failureReason,omitempty"`
	FailureMessage string `json:"failureMessage,omitempty"`
}

// Marked reports whether either field is set, which is all that CAPZ asks.
func (m FailureMark) Marked() bool { return m.FailureReason != "" || m.FailureMessage != "" }

// Node is a workload cluster's Node.
type Node struct {
	Object
	// Cluster is the "namespace/cluster" that it was read from; empty in files.
	Cluster string `json:"cluster,omitempty"`
	Spec    struct {
		ProviderID    string  `json:"providerID,omitempty"`
		Unschedulable bool    `json:"unschedulable,omitempty"`
		Taints        []Taint `json:"taints,omitempty"`
	} `json:"spec,omitzero"`
	Status struct {
		Conditions Conditions `json:"conditions,omitempty"`
	} `json:"status,omitzero"`
}

// Taint is a Node's taint.
type Taint struct {
	Key    string `json:"key"`
	Effect string `json:"effect,omitempty"`
}
