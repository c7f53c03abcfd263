package azure

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/armsim"
	"github.com/capz-doctor/capz-doctor/internal/state"
)

// BenchmarkFleet reads 500 pools of 20 recorded instances, with 50 ms of latency
// and ARM's limits. x-floor is the time taken over the time that the bucket forces.
func BenchmarkFleet(b *testing.B) {
	const poolCount, perPool = 500, 20
	recorded := decodePages[json.RawMessage](b, "../../testdata/captures/failed-v1.17.2/instances-pool-plain.json")[0]
	var instance state.VM
	if err := json.Unmarshal(recorded, &instance); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		b.StopTimer()
		bucket := armsim.ARMReads()
		sim := armsim.Start(b, armsim.Options{Latency: 50 * time.Millisecond, Reads: bucket, Budgets: armsim.ComputeBudgets()})
		ids := fleet(sim, poolCount, 100)
		for _, id := range ids {
			for i := range perPool {
				sim.Load([]byte(strings.ReplaceAll(string(recorded), instance.ID, fmt.Sprint(id, "/virtualMachines/", i))))
			}
		}
		options := quick(sim)
		options.Limits = Limits{}
		b.StartTimer()

		start := time.Now()
		st := read(b, options, pools(ids...))
		took := time.Since(start)
		expectAllOK(b, st)
		if len(st.Azure.VMs) != poolCount*perPool {
			b.Fatalf("%d instances", len(st.Azure.VMs))
		}
		b.ReportMetric(took.Seconds()/((float64(sim.Count())-bucket.Capacity)/bucket.PerSecond), "x-floor")
		b.ReportMetric(float64(sim.Count())/poolCount, "requests/pool")
		b.ReportMetric(float64(sim.Throttled()), "429s")
	}
}
