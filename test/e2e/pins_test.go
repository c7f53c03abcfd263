//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/test/support/scenario"
)

// pinCase is a fleet with pools that a plan offers pins for.
type pinCase struct {
	fleet  *scenario.Fleet
	target string
	pins   int
}

func eachPinCase(t *testing.T, test func(t *testing.T, w *world, c pinCase)) {
	const otherForm = `spec: {template: {image: {marketplace: {publisher: cncf-upstream, offer: capi, sku: ubuntu-2204-gen1, version: 130.3.20240717}}}}`
	const byID = `spec: {template: {image: {id: /subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/images-rg/providers/Microsoft.Compute/images/ubuntu}}}`
	for name, c := range map[string]pinCase{
		"default images":       {scenario.Capture(t, "upgrade-before"), "v1.18.0", 4},
		"another form v1beta1": {scenario.Mixed(t, true).Patch("AzureMachinePool/main-0", byID), "v1.18.0", 3},
		"another form v1beta2": {scenario.Cluster(t, "main", 1, false).Patch("AzureMachinePool/main-0", otherForm), "v1.26.0", 1},
	} {
		t.Run(name, func(t *testing.T) {
			w := serve(t, c.fleet)
			scenario.Cluster(t, "spare", 1, true).Replace(`130\.5\.20240917`, "130.3.20240717").LoadAzure(w.arm)
			test(t, w, c)
		})
	}
}

func expectUnchanged(t *testing.T, r *report.Report) {
	t.Helper()
	for _, pool := range r.Pools {
		if pool.Plan.Verdict != report.Unchanged {
			t.Errorf("pinned, %s is %s: %s", pool.Name, pool.Plan.Verdict, pool.Plan.Reason)
		}
	}
}

func TestThePrintedPinStopsTheRoll(t *testing.T) {
	eachPinCase(t, func(t *testing.T, w *world, c pinCase) {
		pins, nulls := 0, false
		for _, pool := range w.report(0, "plan-upgrade", "--to", c.target).Pools {
			if command := pool.Plan.PinCommand; command != "" {
				w.shell(command)
				pins, nulls = pins+1, nulls || strings.Contains(command, ":null")
			}
		}
		expectSame(t, c.pins, pins)
		expectSame(t, strings.Contains(t.Name(), "another_form"), nulls)
		expectUnchanged(t, w.report(0, "plan-upgrade", "--to", c.target))
	})
}

func TestWrittenPinsSuitKustomizeAndKubectl(t *testing.T) {
	eachPinCase(t, func(t *testing.T, w *world, c pinCase) {
		w.report(0, "plan-upgrade", "--to", c.target, "--write-pins", "pins")
		files, err := os.ReadDir(filepath.Join(w.dir, "pins"))
		check(t, err)
		expectSame(t, c.pins, len(files))

		kustomization := "resources: [pools.yaml]\npatches:\n"
		for _, file := range files {
			kustomization += "- path: pins/" + file.Name() + "\n"
		}
		check(t, os.WriteFile(filepath.Join(w.dir, "kustomization.yaml"), []byte(kustomization), 0o600))
		w.shell("kubectl get azuremachinepools -o yaml > pools.yaml && kubectl kustomize . > built.yaml && kubectl replace --dry-run=server -f built.yaml")
		expectUnchanged(t, w.report(0, "plan-upgrade", "--to", c.target, "--with", "built.yaml"))

		for _, file := range files {
			w.shell(fmt.Sprintf("kubectl patch -f pins/%[1]s --type merge --patch-file pins/%[1]s", file.Name()))
		}
		expectUnchanged(t, w.report(0, "plan-upgrade", "--to", c.target))
	})
}
