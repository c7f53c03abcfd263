package render

import (
	"bytes"
	"errors"

	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// PinFile returns a pool's pin as a file that kubectl patch --patch-file and kustomize both accept.
func PinFile(pool report.Pool) (name string, content []byte, err error) {
	type metadata struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
	}
	head := struct {
		APIVersion string   `json:"apiVersion"`
		Kind       string   `json:"kind"`
		Metadata   metadata `json:"metadata"`
	}{"infrastructure.cluster.x-k8s.io/v1beta1", "AzureMachinePool", metadata{pool.Name, pool.Namespace}}

	var file bytes.Buffer
	file.WriteString("# Keeps the image that the pool runs today.\n# " + report.PinWarning + "\n")
	err = errors.Join(Data(&file, head, YAML), Data(&file, pool.Plan.Pin, YAML))
	return report.PinFileName(pool.Namespace, pool.Name), file.Bytes(), err
}
