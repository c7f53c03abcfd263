package state

// CoreStatus is the status that Cluster API's own kinds share. v1beta1 keeps
// the failure mark at the top; v1beta2 keeps it under deprecated.v1beta1.
type CoreStatus struct {
	FailureMark
	Phase      string     `json:"phase,omitempty"`
	Conditions Conditions `json:"conditions,omitempty"`
	// NodeRef is set on Machines only.
	NodeRef Ref `json:"nodeRef,omitzero"`
	V1Beta2 struct {
		Conditions Conditions `json:"conditions,omitempty"`
	} `json:"v1beta2,omitzero"`
	Deprecated struct {
		V1Beta1 struct {
			FailureMark
			Conditions Conditions `json:"conditions,omitempty"`
		} `json:"v1beta1,omitzero"`
	} `json:"deprecated,omitzero"`
}

// Mark returns the failure mark from wherever the API version keeps it.
func (s *CoreStatus) Mark() FailureMark {
	if s.Marked() {
		return s.FailureMark
	}
	return s.Deprecated.V1Beta1.FailureMark
}

// AllConditions returns the conditions of both generations, the primary ones first.
func (s *CoreStatus) AllConditions() Conditions {
	if len(s.V1Beta2.Conditions)+len(s.Deprecated.V1Beta1.Conditions) == 0 {
		return s.Conditions
	}
	all := append(Conditions{}, s.Conditions...)
	return append(append(all, s.V1Beta2.Conditions...), s.Deprecated.V1Beta1.Conditions...)
}

// Condition is AllConditions().Get without the copy, which adds up over thousands of Machines.
func (s *CoreStatus) Condition(conditionType string) Condition {
	for _, conditions := range []Conditions{s.Conditions, s.V1Beta2.Conditions, s.Deprecated.V1Beta1.Conditions} {
		if found := conditions.Get(conditionType); found.Type != "" {
			return found
		}
	}
	return Condition{}
}

// Cluster is a Cluster API Cluster.
type Cluster struct {
	Object
	Spec struct {
		Paused            bool `json:"paused,omitempty"`
		InfrastructureRef Ref  `json:"infrastructureRef,omitzero"`
		ControlPlaneRef   Ref  `json:"controlPlaneRef,omitzero"`
		Topology          struct {
			Version string `json:"version,omitempty"`
		} `json:"topology,omitzero"`
	} `json:"spec,omitzero"`
	Status CoreStatus `json:"status,omitzero"`
}

// MachineSpec is the spec of a Machine, and of the template in a pool or deployment.
type MachineSpec struct {
	ClusterName       string `json:"clusterName,omitempty"`
	Version           string `json:"version,omitempty"`
	ProviderID        string `json:"providerID,omitempty"`
	InfrastructureRef Ref    `json:"infrastructureRef,omitzero"`
	// NodeDrainTimeout is v1beta1's duration; Deletion holds v1beta2's seconds.
	NodeDrainTimeout string `json:"nodeDrainTimeout,omitempty"`
	Deletion         struct {
		NodeDrainTimeoutSeconds int `json:"nodeDrainTimeoutSeconds,omitempty"`
	} `json:"deletion,omitzero"`
}

// MachineTemplate wraps the spec of the machines to come.
type MachineTemplate struct {
	Spec MachineSpec `json:"spec,omitzero"`
}

// Machine is a Cluster API Machine.
type Machine struct {
	Object
	Spec   MachineSpec `json:"spec,omitzero"`
	Status CoreStatus  `json:"status,omitzero"`
}

// MachinePool is a Cluster API MachinePool.
type MachinePool struct {
	Object
	Spec struct {
		ClusterName    string          `json:"clusterName,omitempty"`
		Replicas       *int            `json:"replicas,omitempty"`
		FailureDomains []string        `json:"failureDomains,omitempty"`
		ProviderIDList []string        `json:"providerIDList,omitempty"`
		Template       MachineTemplate `json:"template,omitzero"`
	} `json:"spec,omitzero"`
	Status CoreStatus `json:"status,omitzero"`
}

// MachineDeployment is a Cluster API MachineDeployment.
type MachineDeployment struct {
	Object
	Spec struct {
		ClusterName string          `json:"clusterName,omitempty"`
		Replicas    *int            `json:"replicas,omitempty"`
		Template    MachineTemplate `json:"template,omitzero"`
	} `json:"spec,omitzero"`
}

// ControlPlane is a KubeadmControlPlane.
type ControlPlane struct {
	Object
	Spec struct {
		Version         string `json:"version,omitempty"`
		Replicas        *int   `json:"replicas,omitempty"`
		MachineTemplate struct {
			// InfrastructureRef is v1beta1's place; v1beta2 moved it under Spec.
			InfrastructureRef Ref `json:"infrastructureRef,omitzero"`
			Spec              struct {
				InfrastructureRef Ref `json:"infrastructureRef,omitzero"`
			} `json:"spec,omitzero"`
		} `json:"machineTemplate,omitzero"`
	} `json:"spec,omitzero"`
}
