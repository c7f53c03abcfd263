package state

// Provider is an entry of clusterctl's inventory, whose fields are at the top
// level, or a Cluster API Operator object, which has a spec and a status.
type Provider struct {
	Object
	ProviderName string `json:"providerName,omitempty"`
	Type         string `json:"type,omitempty"`
	Version      string `json:"version,omitempty"`
	Spec         struct {
		Version string `json:"version,omitempty"`
		Manager struct {
			FeatureGates map[string]bool `json:"featureGates,omitempty"`
		} `json:"manager,omitzero"`
	} `json:"spec,omitzero"`
	Status struct {
		InstalledVersion string `json:"installedVersion,omitempty"`
	} `json:"status,omitzero"`
}

// Deployment is a controller's Deployment.
type Deployment struct {
	Object
	Spec struct {
		Replicas *int `json:"replicas,omitempty"`
		Template struct {
			Spec struct {
				Containers []Container `json:"containers,omitempty"`
			} `json:"spec,omitzero"`
		} `json:"template,omitzero"`
	} `json:"spec,omitzero"`
	// Status is nil in a manifest.
	Status *DeploymentStatus `json:"status,omitempty"`
}

// DeploymentStatus says whether a controller runs.
type DeploymentStatus struct {
	ObservedGeneration int        `json:"observedGeneration,omitempty"`
	AvailableReplicas  int        `json:"availableReplicas,omitempty"`
	Conditions         Conditions `json:"conditions,omitempty"`
}

// Container is a controller's container. Of its arguments only --feature-gates,
// --namespace and --watch-filter are kept, each as one "--name=value".
type Container struct {
	Name  string   `json:"name,omitempty"`
	Image string   `json:"image,omitempty"`
	Args  []string `json:"args,omitempty"`
}

// CRD is a CustomResourceDefinition, without its schema.
type CRD struct {
	Object
	Status struct {
		StoredVersions []string `json:"storedVersions,omitempty"`
	} `json:"status,omitzero"`
}
