// Package fleetgen makes a healthy fleet of any size for tests and benchmarks.
package fleetgen

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

// Facts that hold for every fleet.
const (
	Subscription    = "00000000-0000-0000-0000-000000000001"
	Tenant          = "00000000-0000-0000-0000-000000000002"
	Location        = "westus2"
	Namespace       = "default"
	PoolsPerCluster = 10
)

// Fleet describes what to generate. The same Fleet always gives the same bytes.
type Fleet struct {
	Pools int
	// Instances is the size of each pool.
	Instances int
	// Deployments, if set, gives each pool a cluster of its own, with a control plane and this
	// many MachineDeployments of Workers machines each. Only v1beta2 has them.
	Deployments, Workers int
	// V1Beta1 gives Cluster API v1beta1 objects under CAPZ v1.17.2, with
	// Marketplace images. Otherwise they are v1beta2 under v1.26.0, with gallery images.
	V1Beta1 bool
}

// Pool is one machine pool, whose scale set has the same name.
type Pool struct {
	Fleet
	Name, Cluster string
}

// ResourceGroup is the group of the pool's cluster.
func (p Pool) ResourceGroup() string { return p.Cluster + "-rg" }

// ScaleSetID is the ARM ID of the pool's scale set.
func (p Pool) ScaleSetID() string {
	return state.ResourceID{Subscription: Subscription, ResourceGroup: p.ResourceGroup(), ScaleSet: p.Name}.String()
}

// AllPools returns the pools, cluster by cluster.
func (f Fleet) AllPools() []Pool {
	pools := make([]Pool, f.Pools)
	for i := range pools {
		pools[i] = Pool{f, fmt.Sprintf("pool-%04d", i), fmt.Sprintf("cluster-%03d", i/f.poolsPerCluster())}
	}
	return pools
}

func (f Fleet) poolsPerCluster() int {
	if f.Mixed() {
		return 1
	}
	return PoolsPerCluster
}

// Objects yields the management cluster's objects, kind by kind, as compact JSON with status.
func (f Fleet) Objects() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		pools := f.AllPools()
		var clusters, members, planes, deployments []subject
		for i, pool := range pools {
			if i%f.poolsPerCluster() == 0 {
				clusters = append(clusters, subject{Pool: pool})
			}
			members = append(members, subject{Pool: pool})
			planes, deployments = append(planes, pool.controlPlanes()...), append(deployments, pool.deployments()...)
		}
		groups := slices.Concat(planes, deployments)
		instances, standalone := membersOf(members), membersOf(groups)
		once := []subject{{Pool: Pool{Fleet: f}}}
		for _, kind := range []struct {
			template string
			subjects []subject
		}{
			{"core-provider", once}, {"azure-provider", once}, {"identity", once},
			{"cluster", clusters}, {"azure-cluster", clusters},
			{"machine-pool", members}, {"azure-machine-pool", members},
			{"control-plane", planes}, {"deployment", deployments}, {"machine-set", deployments},
			{"machine-template", groups}, {"config-template", deployments}, {"config", standalone},
			{"machine", instances}, {"standalone-machine", standalone},
			{"azure-machine-pool-machine", instances}, {"azure-machine", standalone},
		} {
			for _, s := range kind.subjects {
				if !yield(s.render(kind.template)) {
					return
				}
			}
		}
	}
}

// ScaleSet returns the pool's scale set as ARM does.
func (p Pool) ScaleSet() []byte { return subject{Pool: p}.render("scale-set") }

// VMs returns the pool's instances as ARM does, with their instance views.
func (p Pool) VMs() [][]byte {
	var vms [][]byte
	for _, member := range (subject{Pool: p}).Members() {
		vms = append(vms, member.render("instance"))
	}
	return vms
}

// subject is what a template describes: a group, its cluster, or one of its machines.
type subject struct {
	Pool
	ControlPlane bool
	// Member is true for a machine, which is the one at Index.
	Member bool
	Index  int
}

func (s subject) Members() []subject {
	members := make([]subject, s.Instances)
	for i := range members {
		members[i] = subject{s.Pool, s.ControlPlane, true, i}
	}
	return members
}

func (s subject) Machine() string { return s.Name + "-" + strconv.Itoa(s.Index) }
func (s subject) InstanceID() string {
	return s.ScaleSetID() + "/virtualMachines/" + strconv.Itoa(s.Index)
}
func (s subject) Zone() int { return s.Index%3 + 1 }

func (s subject) Node() string {
	return fmt.Sprintf("%s%06s", s.Name, strconv.FormatInt(int64(s.Index), 36))
}

//go:embed *.tmpl
var sources embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"subscription": func() string { return Subscription },
	"tenant":       func() string { return Tenant },
	"location":     func() string { return Location },
	"namespace":    func() string { return Namespace },
	"words":        strings.Fields,
	"uid": func(kind, name string) string {
		sum := sha256.Sum256([]byte(kind + "/" + name))
		return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
	},
}).ParseFS(sources, "*.tmpl"))

// render panics on an error, which only a fault in the embedded templates can cause.
func (s subject) render(name string) []byte {
	var loose, compact bytes.Buffer
	if err := templates.ExecuteTemplate(&loose, name, s); err != nil {
		panic(err)
	}
	if err := json.Compact(&compact, loose.Bytes()); err != nil {
		panic(fmt.Errorf("template %s: %w", name, err))
	}
	return compact.Bytes()
}
