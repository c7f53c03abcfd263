//go:build e2e

package kube

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/testcluster"
)

// BenchmarkReadAgainstKubectl reads 10,000 Machines and as many
// AzureMachinePoolMachines, and reports the time as a share of kubectl's.
func BenchmarkReadAgainstKubectl(b *testing.B) {
	const instances = 10_000
	c := testcluster.New(b, testcluster.V1beta2)
	check(b, c.LoadFiles(testcluster.ProjectFile("testdata/captures/healthy-v1.26.0/management.yaml")))
	var documents [][]byte
	for _, resource := range []string{"machines", "azuremachinepoolmachines"} {
		output, err := c.Kubectl("get", resource, "-o", "json")
		check(b, err)
		var list struct{ Items []object }
		check(b, json.Unmarshal(output, &list))
		model := list.Items[0]
		for i := range instances - len(list.Items) {
			model["metadata"].(object)["name"] = fmt.Sprint("copy-", i)
			document, err := json.Marshal(model)
			check(b, err)
			documents = append(documents, document)
		}
	}
	b.Logf("loading took %s", timed(func() { check(b, c.Load(documents...)) }))

	kubectl := func(output string) time.Duration {
		return timed(func() {
			check(b, c.KubectlCommand(c.ReaderKubeconfig, "get", "machines,azuremachinepoolmachines", "-A", "--output="+output).Run())
		})
	}
	var ours, asJSON, asTable time.Duration
	for b.Loop() {
		ours += timed(func() {
			_, st := readReal(b, Options{Kubeconfig: c.ReaderKubeconfig})
			if got := len(st.Kubernetes.Machines) + len(st.Kubernetes.AzureMachinePoolMachines); got != 2*instances {
				b.Fatalf("read %d objects", got)
			}
		})
		b.StopTimer()
		asJSON += kubectl("json")
		asTable += kubectl("")
		b.StartTimer()
	}
	b.ReportMetric(float64(ours)/float64(asJSON), "x-kubectl-json")
	b.ReportMetric(float64(ours)/float64(asTable), "x-kubectl-table")
}

func timed(work func()) time.Duration {
	started := time.Now()
	work()
	return time.Since(started)
}
