//go:build bench

package bench

import "testing"

// BenchmarkTenTimesTheGroups rolls every control plane, deployment and pool to a new Kubernetes version, on two fleets.
func BenchmarkTenTimesTheGroups(b *testing.B) {
	upgradeAll := func(clusters int) func() cost {
		fleet := clustersOf(clusters)
		dir := saved(b, fleet.WriteJSON)
		return func() cost {
			return doctor(b, fleet, true, nil, "preflight", "--kubernetes-version", "v1.35.0", "--fail-on", "never", "-f", dir)
		}
	}
	small, large := upgradeAll(30), upgradeAll(300)
	for b.Loop() {
		costs := inTurns(3, small, large)
		reportOwn(b, costs[1])
		atMost(b, costs[1].seconds/costs[0].seconds, 12, "x-time")
		atMost(b, costs[1].megabytes/costs[0].megabytes, 12, "x-memory")
	}
}
