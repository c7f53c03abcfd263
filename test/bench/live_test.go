//go:build bench

package bench

import (
	"net/url"
	"path"
	"testing"
	"time"

	"github.com/capz-doctor/capz-doctor/test/support/armsim"
	"github.com/capz-doctor/capz-doctor/test/support/fleetgen"
	"github.com/capz-doctor/capz-doctor/test/support/scenario"
	"github.com/capz-doctor/capz-doctor/test/support/testcluster"
)

// server is one API server for every live benchmark.
type server struct{ *testcluster.Cluster }

// hold replaces the server's objects.
func (c server) hold(b *testing.B, fleet *scenario.Fleet) {
	check(b, c.Clear())
	check(b, c.Restore(fleet.Objects...))
	check(b, c.Load([]byte("---\n"+scenario.Controller("v1.26.0"))))
}

// inspect times one live run.
func (c server) inspect(b *testing.B, shape fleetgen.Fleet, arm *armsim.Server, env []string) cost {
	return doctor(b, shape, true, env, "inspect", "--kubeconfig", c.ReaderKubeconfig, "--azure-endpoint", arm.URL)
}

// throttledARM has 50 ms of latency, and its buckets are full.
func throttledARM(fleet *scenario.Fleet) *armsim.Server {
	return fleet.Serve(armsim.Options{Latency: 50 * time.Millisecond, Reads: armsim.ARMReads(), Budgets: armsim.ComputeBudgets()})
}

// BenchmarkLive runs the binary against the real kube-apiserver and the simulator.
func BenchmarkLive(b *testing.B) {
	c := server{testcluster.New(b, testcluster.V1beta2)}
	b.Run("watch", c.watch)
	b.Run("100-clusters", c.mixedFleet)
	b.Run("one-cluster", c.oneCluster)
	b.Run("200-pools", c.againstAz)
	b.Run("500-pools", c.againstTheFloor)
}

// againstAz signs in through the real az, as the loop that it is held against does.
func (c server) againstAz(b *testing.B) {
	shape := fleetOf(200)
	fleet := scenario.Generated(b, shape)
	pools, azForLoop := shape.AllPools(), startAz(b, throttledARM(fleet))
	// The first start of az builds its index of commands.
	azForLoop.listInstances(pools[0])
	c.hold(b, fleet)
	for b.Loop() {
		sampled := 0
		costs := inTurns(3,
			func() cost { sampled++; return azForLoop.listInstances(pools[sampled*len(pools)/4]) },
			func() cost { return c.inspect(b, shape, throttledARM(fleet), azForLoop.environment()) })
		loop, own := costs[0].seconds*float64(len(pools)), costs[1]
		reportOwn(b, own)
		b.ReportMetric(loop, "az-loop-s")
		b.ReportMetric(loop/own.seconds, "x-faster")
	}
}

func (c server) againstTheFloor(b *testing.B) {
	const kinds = "clusters,machinepools,machines,azureclusters,azureclusteridentities,azuremachinepools,azuremachinepoolmachines,providers"
	shape := fleetOf(500)
	fleet := scenario.Generated(b, shape)
	c.hold(b, fleet)
	for b.Loop() {
		asTable := measure(b, nil, kubectl(b), "--kubeconfig", c.ReaderKubeconfig, "get", kinds, "-A")
		arm, az := throttledARM(fleet), armsim.StubAz(b, armsim.AzOptions{})
		check(b, c.ForgetRequests())
		own := c.inspect(b, shape, arm, arm.Env(az))
		requests := arm.Count()
		bucket := armsim.ARMReads()
		forced := (float64(requests) - bucket.Capacity) / bucket.PerSecond
		reportOwn(b, own)
		// kubectl's table holds too little to work from, but it is the stricter floor.
		atMost(b, own.seconds/max(forced, asTable.seconds), 1.25, "x-floor")
		b.ReportMetric(own.seconds/forced, "x-bucket")
		b.ReportMetric(own.seconds/asTable.seconds, "x-kubectl-table")
		atMost(b, float64(requests)/float64(shape.Pools), 1.15, "ARM-requests/pool")
		atMost(b, float64(arm.Throttled()), 0, "429s")
		atMost(b, float64(len(az.Starts())), 1, "az-starts")
		c.countKubernetesRequests(b)
	}
}

// countKubernetesRequests counts the run's requests, and those that begin a kind for a second time.
func (c server) countKubernetesRequests(b *testing.B) {
	requests, err := c.Requests(testcluster.ReaderUser)
	check(b, err)
	repeated, begun := 0, map[string]bool{}
	for _, request := range requests {
		address, err := url.Parse(request.URL)
		check(b, err)
		kind := path.Base(address.Path)
		if request.Verb == "get" {
			kind = path.Dir(address.Path)
		}
		if begun[kind] && !address.Query().Has("continue") {
			repeated++
		}
		begun[kind] = true
	}
	b.ReportMetric(float64(len(requests)), "kube-requests")
	atMost(b, float64(repeated), 0, "kube-repeats")
}
