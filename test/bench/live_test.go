//go:build bench

package bench

import (
	"net/url"
	"path"
	"slices"
	"testing"
	"time"

	"github.com/capz-doctor/capz-doctor/test/support/armsim"
	"github.com/capz-doctor/capz-doctor/test/support/fleetgen"
	"github.com/capz-doctor/capz-doctor/test/support/scenario"
	"github.com/capz-doctor/capz-doctor/test/support/testcluster"
)

// growingCluster is one API server for every live benchmark, since loading it takes minutes.
type growingCluster struct {
	*testcluster.Cluster
	loaded map[scenario.Head]bool
}

func (c growingCluster) growTo(b *testing.B, fleet *scenario.Fleet) {
	check(b, c.Load(slices.DeleteFunc(slices.Clone(fleet.Objects), func(object []byte) bool {
		head := fleet.HeadOf(object)
		known := c.loaded[head]
		c.loaded[head] = true
		return known
	})...))
}

// inspect times one live run.
func (c growingCluster) inspect(b *testing.B, shape fleetgen.Fleet, arm *armsim.Server, env []string) cost {
	return doctor(b, shape, true, env, "inspect", "--kubeconfig", c.ReaderKubeconfig, "--azure-endpoint", arm.URL)
}

// throttledARM has 50 ms of latency, and its buckets are full.
func throttledARM(fleet *scenario.Fleet) *armsim.Server {
	return fleet.Serve(armsim.Options{Latency: 50 * time.Millisecond, Reads: armsim.ARMReads(), Budgets: armsim.ComputeBudgets()})
}

// BenchmarkLive runs inspect against the real kube-apiserver and the simulator.
func BenchmarkLive(b *testing.B) {
	c := growingCluster{testcluster.New(b, testcluster.V1beta2), map[scenario.Head]bool{}}
	b.Run("200-pools", c.againstAz)
	b.Run("500-pools", c.againstTheFloor)
}

// againstAz signs in through the real az, as the loop that it is held against does.
func (c growingCluster) againstAz(b *testing.B) {
	shape := fleetOf(200)
	fleet := scenario.Generated(b, shape)
	pools, azForLoop := shape.AllPools(), startAz(b, throttledARM(fleet))
	// The first start of az builds its index of commands.
	azForLoop.listInstances(pools[0])
	c.growTo(b, fleet)
	inspect := func(signIn func(*armsim.Server) []string) func() cost {
		return func() cost {
			arm := throttledARM(fleet)
			return c.inspect(b, shape, arm, signIn(arm))
		}
	}
	for b.Loop() {
		sampled := 0
		costs := inTurns(3,
			func() cost { sampled++; return azForLoop.listInstances(pools[sampled*len(pools)/4]) },
			inspect(func(*armsim.Server) []string { return azForLoop.environment() }),
			inspect(func(arm *armsim.Server) []string { return arm.Env(armsim.StubAz(b, armsim.AzOptions{})) }))
		loop, own, signedIn := costs[0].seconds*float64(len(pools)), costs[1], costs[2]
		reportOwn(b, own)
		b.ReportMetric(loop, "az-loop-s")
		atLeast(b, loop/own.seconds, 100, "x-faster")
		b.ReportMetric(loop/signedIn.seconds, "x-faster-stub-az")
	}
}

func (c growingCluster) againstTheFloor(b *testing.B) {
	const kinds = "clusters,machinepools,machines,azureclusters,azureclusteridentities,azuremachinepools,azuremachinepoolmachines,providers"
	shape := fleetOf(500)
	fleet := scenario.Generated(b, shape)
	c.growTo(b, fleet)
	get := func(output string) cost {
		return measure(b, nil, kubectl(b), "--kubeconfig", c.ReaderKubeconfig, "get", kinds, "-A", "--output="+output)
	}
	for b.Loop() {
		asJSON, asTable := get("json"), get("")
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
		b.ReportMetric(own.seconds/asJSON.seconds, "x-kubectl-json")
		b.ReportMetric(own.seconds/asTable.seconds, "x-kubectl-table")
		atMost(b, float64(requests)/float64(shape.Pools), 1.15, "ARM-requests/pool")
		atMost(b, float64(arm.Throttled()), 0, "429s")
		atMost(b, float64(len(az.Starts())), 1, "az-starts")
		c.countKubernetesRequests(b)
	}
}

// countKubernetesRequests counts the run's requests, and those that begin a kind for a second time.
func (c growingCluster) countKubernetesRequests(b *testing.B) {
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
