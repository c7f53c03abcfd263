//go:build bench

package bench

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/capz-doctor/capz-doctor/test/support/fleetgen"
)

// BenchmarkTenTimesTheChange resizes every pool through --with, on two fleets.
func BenchmarkTenTimesTheChange(b *testing.B) {
	resizeAll := func(pools int) func() cost {
		fleet, change := fleetgen.Fleet{Pools: pools, Instances: 1}, filepath.Join(b.TempDir(), "change.json")
		var manifests []byte
		for object := range fleet.Objects() {
			if !bytes.Contains(object, []byte(`"instanceID"`)) && !bytes.Contains(object, []byte(`"nodeRef"`)) {
				manifests = append(manifests, bytes.ReplaceAll(object, []byte("Standard_D2s_v3"), []byte("Standard_D4s_v3"))...)
			}
		}
		check(b, os.WriteFile(change, manifests, 0o644))
		dir := saved(b, fleet.WriteJSON)
		return func() cost {
			return doctor(b, fleet, true, nil, "preflight", "--with", change, "--prune", "--only-changed", "--fail-on", "never", "-f", dir)
		}
	}
	small, large := resizeAll(500), resizeAll(5000)
	for b.Loop() {
		costs := inTurns(3, small, large)
		reportOwn(b, costs[1])
		atMost(b, costs[1].seconds/costs[0].seconds, 12, "x-time")
		atMost(b, costs[1].megabytes/costs[0].megabytes, 12, "x-memory")
	}
}
