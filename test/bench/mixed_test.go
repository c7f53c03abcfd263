//go:build bench

package bench

import (
	"testing"

	"github.com/capz-doctor/capz-doctor/test/support/armsim"
	"github.com/capz-doctor/capz-doctor/test/support/fleetgen"
	"github.com/capz-doctor/capz-doctor/test/support/scenario"
)

// clustersOf gives each cluster a control plane of 3, three MachineDeployments of 5 and a pool of 20.
func clustersOf(count int) fleetgen.Fleet {
	return fleetgen.Fleet{Pools: count, Instances: 20, Deployments: 3, Workers: 5}
}

// preflight times one live run that sees the shape, and counts its ARM requests.
func (c server) preflight(b *testing.B, shape fleetgen.Fleet, fleet *scenario.Fleet, requests *int, args ...string) func() cost {
	return func() cost {
		arm := throttledARM(fleet)
		defer func() { *requests = arm.Count() }()
		return doctor(b, shape, true, arm.Env(armsim.StubAz(b, armsim.AzOptions{})),
			append([]string{"preflight", "--kubeconfig", c.ReaderKubeconfig, "--azure-endpoint", arm.URL}, args...)...)
	}
}

func (c server) mixedFleet(b *testing.B) {
	shape := clustersOf(100)
	fleet := scenario.Generated(b, shape)
	c.hold(b, fleet)
	for b.Loop() {
		var requests int
		costs := inTurns(3,
			func() cost {
				return measure(b, nil, kubectl(b), "--kubeconfig", c.AdminKubeconfig, "get", "cluster-api", "-A")
			},
			c.preflight(b, shape, fleet, &requests))
		reportOwn(b, costs[1])
		atMost(b, costs[1].seconds/costs[0].seconds, 1, "x-kubectl")
		atMost(b, float64(requests)/float64(shape.Pools), 2, "ARM-requests/cluster")
	}
}

// oneCluster reads one from the middle of 100, against reading a fleet of one.
func (c server) oneCluster(b *testing.B) {
	timed := func(clusters int, name string) cost {
		fleet := scenario.Generated(b, clustersOf(clusters))
		c.hold(b, fleet)
		return inTurns(5, c.preflight(b, clustersOf(1), fleet, new(int), "--cluster-name", name))[0]
	}
	for b.Loop() {
		among, alone := timed(100, "cluster-050"), timed(1, "cluster-000")
		reportOwn(b, among)
		atMost(b, among.seconds/alone.seconds, 2, "x-alone")
	}
}
