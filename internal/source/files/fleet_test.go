package files_test

import (
	"fmt"
	"os"
	"runtime"
	"testing"

	"github.com/capz-doctor/capz-doctor/internal/source/files"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/test/support/fleetgen"
)

var writers = []struct {
	name  string
	write func(fleetgen.Fleet, string) error
}{{"JSON", fleetgen.Fleet.WriteJSON}, {"YAML", fleetgen.Fleet.WriteYAML}}

func TestAGeneratedFleetLoadsAlikeFromJSONAndYAML(t *testing.T) {
	for _, fleet := range []fleetgen.Fleet{{Pools: 11, Instances: 3}, {Pools: 11, Instances: 3, V1Beta1: true}} {
		var states []*state.State
		for _, writer := range writers {
			dir := t.TempDir()
			must(0, writer.write(fleet, dir))
			states = append(states, must(files.Load(t.Context(), []string{dir}, files.Options{})))
		}
		k, a := states[0].Kubernetes, states[0].Azure
		counts := fmt.Sprint(len(k.Clusters), len(k.AzureClusters), len(k.MachinePools), len(k.AzureMachinePools), len(a.ScaleSets), len(k.Machines), len(k.AzureMachinePoolMachines), len(a.VMs))
		if counts != "2 2 11 11 11 33 33 33" {
			t.Fatalf("%+v gave %s", fleet, counts)
		}
		for i, vm := range a.VMs {
			if id := "azure://" + vm.ID; k.Machines[i].Spec.ProviderID != id || k.AzureMachinePoolMachines[i].Spec.ProviderID != id {
				t.Errorf("%s has no machine", vm.ID)
			}
		}
		if diff := diffStates(states[0], states[1]); diff != "" {
			t.Error(diff)
		}
	}
}

// BenchmarkLoad reads two fleets, one ten times the other, so that one run shows the growth.
func BenchmarkLoad(b *testing.B) {
	for _, writer := range writers {
		for _, pools := range []int{50, 500} {
			b.Run(fmt.Sprintf("%s/instances=%d", writer.name, pools*20), func(b *testing.B) {
				dir := b.TempDir()
				must(0, writer.write(fleetgen.Fleet{Pools: pools, Instances: 20}, dir))
				var size int64
				for _, entry := range must(os.ReadDir(dir)) {
					size += must(entry.Info()).Size()
				}
				b.SetBytes(size)
				b.ReportAllocs()
				var st *state.State
				for b.Loop() {
					st = must(files.Load(b.Context(), []string{dir}, files.Options{}))
				}
				var memory runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&memory)
				runtime.KeepAlive(st)
				b.ReportMetric(float64(memory.HeapAlloc)/1e6, "MB-retained")
			})
		}
	}
}
