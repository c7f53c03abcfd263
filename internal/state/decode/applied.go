package decode

import (
	"github.com/go-json-experiment/json"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

const annotationLastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// recordReplicasApplied keeps the one fact that a plan needs of how a group's object was last applied.
func recordReplicasApplied(head *state.Object, doc []byte) {
	head.ReplicasApplied = nil
	switch head.Kind {
	case state.KindMachineDeployment, state.KindMachinePool, state.KindKubeadmControlPlane:
		if applied, known := appliedOnServer(doc); known {
			head.ReplicasApplied = &applied
		} else if applied, known := appliedOnClient(head); known {
			head.ReplicasApplied = &applied
		}
	}
}

// appliedOnServer reads the managed fields. Server-side apply, which Flux uses, removes a field only if no one else owns it.
func appliedOnServer(doc []byte) (applied, known bool) {
	var object struct {
		Metadata struct {
			ManagedFields []struct {
				Operation   string `json:"operation"`
				Subresource string `json:"subresource"`
				Fields      struct {
					Spec *struct {
						Replicas *struct{} `json:"f:replicas"`
					} `json:"f:spec"`
				} `json:"fieldsV1"`
			} `json:"managedFields"`
		} `json:"metadata"`
	}
	if json.Unmarshal(doc, &object, kubernetesOptions) != nil {
		return false, false
	}
	owners := 0
	for _, manager := range object.Metadata.ManagedFields {
		spec := manager.Fields.Spec
		applies := manager.Operation == "Apply" && manager.Subresource == "" && spec != nil
		known = known || applies
		if spec != nil && spec.Replicas != nil {
			owners++
			applied = applies
		}
	}
	return applied && owners == 1, known
}

// appliedOnClient reads the manifest that kubectl apply and Argo CD leave in an annotation. They remove what it has and the next one lacks.
func appliedOnClient(head *state.Object) (applied, known bool) {
	var manifest struct {
		Spec struct {
			Replicas *int `json:"replicas"`
		} `json:"spec"`
	}
	err := json.Unmarshal([]byte(head.Metadata.Annotations[annotationLastApplied]), &manifest)
	return manifest.Spec.Replicas != nil, err == nil
}
