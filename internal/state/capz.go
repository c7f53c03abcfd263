package state

import "k8s.io/apimachinery/pkg/util/intstr"

// InfraStatus is the status that CAPZ's kinds share.
type InfraStatus struct {
	FailureMark
	Ready      bool       `json:"ready,omitempty"`
	Conditions Conditions `json:"conditions,omitempty"`
	Futures    []Future   `json:"longRunningOperationStates,omitempty"`

	// These are set on an AzureManagedControlPlane only.
	Initialized        bool   `json:"initialized,omitempty"`
	Version            string `json:"version,omitempty"`
	AutoUpgradeVersion string `json:"autoUpgradeVersion,omitempty"`
	// FailureDomains is set on an AzureCluster only. Its keys are the zones.
	FailureDomains map[string]FailureDomain `json:"failureDomains,omitempty"`
}

// FailureDomain is a zone that a cluster's machines may use.
type FailureDomain struct {
	ControlPlane bool `json:"controlPlane,omitempty"`
}

// Network is the part of an AzureCluster's network that known faults depend on.
type Network struct {
	APIServerLB struct {
		Type string `json:"type,omitempty"`
	} `json:"apiServerLB,omitzero"`
	Subnets []Subnet `json:"subnets,omitempty"`
}

// Subnet is a subnet of an AzureCluster.
type Subnet struct {
	Name       string `json:"name,omitempty"`
	Role       string `json:"role,omitempty"`
	NatGateway struct {
		Name string `json:"name,omitempty"`
		IP   struct {
			Name string `json:"name,omitempty"`
		} `json:"ip,omitzero"`
	} `json:"natGateway,omitzero"`
}

// AzureCluster is an AzureCluster or an AzureManagedControlPlane: either says
// where a cluster's scale sets live.
type AzureCluster struct {
	Object
	Spec struct {
		SubscriptionID   string            `json:"subscriptionID,omitempty"`
		Location         string            `json:"location,omitempty"`
		AzureEnvironment string            `json:"azureEnvironment,omitempty"`
		IdentityRef      Ref               `json:"identityRef,omitzero"`
		AdditionalTags   map[string]string `json:"additionalTags,omitempty"`
		// These are AzureCluster's.
		ResourceGroup string  `json:"resourceGroup,omitempty"`
		NetworkSpec   Network `json:"networkSpec,omitzero"`
		// These are AzureManagedControlPlane's.
		Version               string `json:"version,omitempty"`
		ResourceGroupName     string `json:"resourceGroupName,omitempty"`
		NodeResourceGroupName string `json:"nodeResourceGroupName,omitempty"`
	} `json:"spec,omitzero"`
	Status InfraStatus `json:"status,omitzero"`
}

// Identity is an AzureClusterIdentity, without its secret.
type Identity struct {
	Object
	Spec struct {
		Type     string `json:"type,omitempty"`
		TenantID string `json:"tenantID,omitempty"`
	} `json:"spec,omitzero"`
}

// VMSpec is what a pool's template, an AzureMachine and a machine template say of a VM.
type VMSpec struct {
	VMSize string     `json:"vmSize,omitempty"`
	Image  *ImageSpec `json:"image,omitempty"`
	// FailureDomain is not set on a pool.
	FailureDomain string `json:"failureDomain,omitempty"`
	OSDisk        struct {
		OSType string `json:"osType,omitempty"`
	} `json:"osDisk,omitzero"`
	SpotVMOptions               *SpotOptions `json:"spotVMOptions,omitempty"`
	DisableVMBootstrapExtension *bool        `json:"disableVMBootstrapExtension,omitempty"`
}

// SpotOptions marks a VM as Spot by its presence.
type SpotOptions struct {
	EvictionPolicy string `json:"evictionPolicy,omitempty"`
}

// VMIdentity is the managed identity of a pool or machine.
type VMIdentity struct {
	Identity               string `json:"identity,omitempty"`
	UserAssignedIdentities []struct {
		ProviderID string `json:"providerID,omitempty"`
	} `json:"userAssignedIdentities,omitempty"`
}

// AzureMachinePool is CAPZ's description of a scale set.
type AzureMachinePool struct {
	Object
	Spec struct {
		VMIdentity
		Location          string            `json:"location,omitempty"`
		OrchestrationMode string            `json:"orchestrationMode,omitempty"`
		ProviderID        string            `json:"providerID,omitempty"`
		ProviderIDList    []string          `json:"providerIDList,omitempty"`
		AdditionalTags    map[string]string `json:"additionalTags,omitempty"`
		Template          VMSpec            `json:"template,omitzero"`
		Strategy          *Strategy         `json:"strategy,omitempty"`
	} `json:"spec,omitzero"`
	Status struct {
		InfraStatus
		ProvisioningState      string     `json:"provisioningState,omitempty"`
		Replicas               int        `json:"replicas,omitempty"`
		Image                  *ImageSpec `json:"image,omitempty"`
		LastReconciledReplicas int        `json:"lastReconciledReplicas,omitempty"`
	} `json:"status,omitzero"`
}

// Strategy is how a pool, a MachineDeployment or a control plane rolls.
type Strategy struct {
	Type          string         `json:"type,omitempty"`
	RollingUpdate *RollingUpdate `json:"rollingUpdate,omitempty"`
}

// RollingUpdate bounds a roll.
type RollingUpdate struct {
	MaxSurge       *intstr.IntOrString `json:"maxSurge,omitempty"`
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`
	DeletePolicy   string              `json:"deletePolicy,omitempty"`
}

// AzureMachinePoolMachine is CAPZ's record of one instance of a pool.
type AzureMachinePoolMachine struct {
	Object
	Spec struct {
		ProviderID string `json:"providerID,omitempty"`
		InstanceID string `json:"instanceID,omitempty"`
	} `json:"spec,omitzero"`
	Status struct {
		InfraStatus
		ProvisioningState  string `json:"provisioningState,omitempty"`
		LatestModelApplied bool   `json:"latestModelApplied,omitempty"`
		NodeRef            Ref    `json:"nodeRef,omitzero"`
	} `json:"status,omitzero"`
}

// AzureMachine is CAPZ's description of a standalone VM.
type AzureMachine struct {
	Object
	Spec struct {
		VMSpec
		VMIdentity
		ProviderID string `json:"providerID,omitempty"`
	} `json:"spec,omitzero"`
	Status struct {
		InfraStatus
		VMState string `json:"vmState,omitempty"`
	} `json:"status,omitzero"`
}

// AzureMachineTemplate is what a MachineDeployment or control plane makes machines from.
type AzureMachineTemplate struct {
	Object
	Spec struct {
		Template struct {
			Metadata struct {
				Annotations Annotations `json:"annotations,omitempty"`
			} `json:"metadata,omitzero"`
			Spec struct {
				VMSpec
				VMIdentity
			} `json:"spec,omitzero"`
		} `json:"template,omitzero"`
	} `json:"spec,omitzero"`
}
