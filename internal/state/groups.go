package state

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Rollout is where v1beta2 says when and how a group rolls.
type Rollout struct {
	After    time.Time     `json:"after,omitzero"`
	Before   RolloutBefore `json:"before,omitzero"`
	Strategy *Strategy     `json:"strategy,omitempty"`
}

// RolloutBefore rolls a control plane before its certificates expire.
type RolloutBefore struct {
	CertificatesExpiryDays int `json:"certificatesExpiryDays,omitempty"`
}

// MachineNames says how a group names its Machines. MachineNamingStrategy is v1beta1's name for MachineNaming.
type MachineNames struct {
	MachineNaming         Naming `json:"machineNaming,omitzero"`
	MachineNamingStrategy Naming `json:"machineNamingStrategy,omitzero"`
}

// Naming holds a Go template for names.
type Naming struct {
	Template string `json:"template,omitempty"`
}

// MachineDeployment is a Cluster API MachineDeployment.
type MachineDeployment struct {
	Object
	Spec struct {
		ClusterName string               `json:"clusterName,omitempty"`
		Replicas    *int                 `json:"replicas,omitempty"`
		Paused      bool                 `json:"paused,omitempty"`
		Selector    metav1.LabelSelector `json:"selector,omitzero"`
		Template    MachineTemplate      `json:"template,omitzero"`
		Rollout     Rollout              `json:"rollout,omitzero"`
		MachineNames
		// These are v1beta1's places for the parts of Rollout.
		Strategy     *Strategy `json:"strategy,omitempty"`
		RolloutAfter time.Time `json:"rolloutAfter,omitzero"`
	} `json:"spec,omitzero"`
	Status CoreStatus `json:"status,omitzero"`
}

// MachineSet is one revision of a MachineDeployment.
type MachineSet struct {
	Object
	Spec struct {
		ClusterName string          `json:"clusterName,omitempty"`
		Replicas    *int            `json:"replicas,omitempty"`
		Template    MachineTemplate `json:"template,omitzero"`
	} `json:"spec,omitzero"`
	Status CoreStatus `json:"status,omitzero"`
}

// ControlPlane is a KubeadmControlPlane, or another provider's control plane.
type ControlPlane struct {
	Object
	Spec struct {
		Version         string `json:"version,omitempty"`
		Replicas        *int   `json:"replicas,omitempty"`
		MachineTemplate struct {
			// v1beta2 moved the embedded fields under Spec.
			ControlPlaneMachine
			Spec ControlPlaneMachine `json:"spec,omitzero"`
		} `json:"machineTemplate,omitzero"`
		KubeadmConfigSpec KubeadmSummary `json:"kubeadmConfigSpec,omitzero"`
		Rollout           Rollout        `json:"rollout,omitzero"`
		MachineNames
		// These are v1beta1's places for the parts of Rollout.
		RolloutStrategy *Strategy     `json:"rolloutStrategy,omitempty"`
		RolloutAfter    time.Time     `json:"rolloutAfter,omitzero"`
		RolloutBefore   RolloutBefore `json:"rolloutBefore,omitzero"`
	} `json:"spec,omitzero"`
	Status CoreStatus `json:"status,omitzero"`
}

// ControlPlaneMachine is what a control plane says of its Machines.
type ControlPlaneMachine struct {
	InfrastructureRef Ref `json:"infrastructureRef,omitzero"`
	Drain
}

// KubeadmSummary is all that is kept of a kubeadm spec in the clear.
type KubeadmSummary struct {
	ClusterConfiguration struct {
		CertificateValidityPeriodDays   int `json:"certificateValidityPeriodDays,omitempty"`
		CACertificateValidityPeriodDays int `json:"caCertificateValidityPeriodDays,omitempty"`

		DNS struct {
			ImageTag string `json:"imageTag,omitempty"`
		} `json:"dns,omitzero"`
		Etcd struct {
			External *struct{} `json:"external,omitempty"`
		} `json:"etcd,omitzero"`
	} `json:"clusterConfiguration,omitzero"`
}

// ExternalEtcd reports whether etcd runs outside the control plane's machines.
func (c *ControlPlane) ExternalEtcd() bool {
	return c.Spec.KubeadmConfigSpec.ClusterConfiguration.Etcd.External != nil
}

// InfrastructureRef names the template of the machines, from wherever the API version keeps it.
func (c *ControlPlane) InfrastructureRef() Ref {
	return cmp.Or(c.Spec.MachineTemplate.InfrastructureRef, c.Spec.MachineTemplate.Spec.InfrastructureRef)
}

// Rollout says when and how the control plane rolls, from wherever the API version keeps it.
func (c *ControlPlane) Rollout() Rollout {
	spec := &c.Spec
	return Rollout{cmp.Or(spec.Rollout.After, spec.RolloutAfter), cmp.Or(spec.Rollout.Before, spec.RolloutBefore), cmp.Or(spec.Rollout.Strategy, spec.RolloutStrategy)}
}

// Rollout says when and how the deployment rolls, from wherever the API version keeps it.
func (d *MachineDeployment) Rollout() Rollout {
	return Rollout{After: cmp.Or(d.Spec.Rollout.After, d.Spec.RolloutAfter), Strategy: cmp.Or(d.Spec.Rollout.Strategy, d.Spec.Strategy)}
}
