// Package scenario builds the fleets that the live tests and benchmarks serve:
// Kubernetes objects, with the Azure resources that belong to them.
package scenario

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"sigs.k8s.io/yaml"

	"github.com/capz-doctor/capz-doctor/test/support/fleetgen"
	"github.com/capz-doctor/capz-doctor/test/support/testfleet"
)

// Fleet holds compact JSON documents.
type Fleet struct {
	// Now is when a capture was recorded, or a time at which a generated fleet has settled.
	Now time.Time
	// Objects are the management cluster's, and Nodes the workload cluster's.
	Objects, Nodes, Azure [][]byte

	tb testing.TB
}

// Head is what tells documents apart.
type Head struct {
	APIVersion, Kind string
	Metadata         struct{ Namespace, Name string }
	// ID and Name are Azure's.
	ID, Name string
}

// HeadOf decodes the head of a document.
func (f *Fleet) HeadOf(document []byte) (head Head) {
	f.check(json.Unmarshal(document, &head))
	return head
}

func (f *Fleet) check(err error) {
	f.tb.Helper()
	if err != nil {
		f.tb.Fatal(err)
	}
}

// Capture returns a recorded incident.
func Capture(tb testing.TB, name string) *Fleet {
	tb.Helper()
	f := &Fleet{tb: tb, Now: testfleet.Expectations(tb)[name].Now}
	dir := testfleet.Path("captures", name)
	f.Objects, f.Nodes = f.items(filepath.Join(dir, "management.yaml")), f.items(filepath.Join(dir, "nodes.yaml"))
	files, err := filepath.Glob(filepath.Join(dir, "*.json"))
	f.check(err)
	for _, file := range files {
		f.Azure = append(f.Azure, f.items(file)...)
	}
	return f
}

// items splits a Kubernetes list or an ARM page, and keeps any other document whole.
func (f *Fleet) items(file string) (documents [][]byte) {
	text, err := os.ReadFile(file)
	f.check(err)
	whole := f.compact(string(text))
	var list struct{ Items, Value []json.RawMessage }
	f.check(json.Unmarshal(whole, &list))
	if list.Items == nil && list.Value == nil {
		return [][]byte{whole}
	}
	for _, item := range append(list.Items, list.Value...) {
		documents = append(documents, item)
	}
	return documents
}

func (f *Fleet) compact(text string) []byte {
	f.tb.Helper()
	document, err := yaml.YAMLToJSON([]byte(text))
	f.check(err)
	return document
}

// Generated returns a healthy fleet.
func Generated(tb testing.TB, shape fleetgen.Fleet) *Fleet {
	f := &Fleet{tb: tb, Now: time.Date(2026, 1, 6, 8, 0, 0, 0, time.UTC), Objects: slices.Collect(shape.Objects())}
	for _, pool := range shape.AllPools() {
		f.Azure = append(append(append(f.Azure, pool.ScaleSet()), pool.VMs()...), pool.ClusterVMs()...)
	}
	return f
}

// Add adds management objects, each written as YAML or JSON.
func (f *Fleet) Add(objects ...string) *Fleet {
	f.tb.Helper()
	for _, object := range objects {
		f.Objects = append(f.Objects, f.compact(object))
	}
	return f
}

// AddNode adds a Node to the workload cluster.
func (f *Fleet) AddNode(node string) *Fleet {
	f.tb.Helper()
	f.Nodes = append(f.Nodes, f.compact(node))
	return f
}

// Join adds another fleet's documents. Of two objects with one name, the first stays.
func (f *Fleet) Join(other *Fleet) *Fleet {
	held := map[Head]bool{}
	for _, object := range f.Objects {
		held[f.HeadOf(object)] = true
	}
	for _, object := range other.Objects {
		if !held[f.HeadOf(object)] {
			f.Objects = append(f.Objects, object)
		}
	}
	f.Nodes, f.Azure = append(f.Nodes, other.Nodes...), append(f.Azure, other.Azure...)
	return f
}

// each replaces the documents that target names with what change returns, and drops them for nil.
// A target is "Kind/name", "Kind/*", or the end of an ARM ID or of an operation's name.
func (f *Fleet) each(target string, change func([]byte) []byte) *Fleet {
	f.tb.Helper()
	found := false
	for _, documents := range []*[][]byte{&f.Objects, &f.Nodes, &f.Azure} {
		for i, document := range *documents {
			head := f.HeadOf(document)
			if target == head.Kind+"/"+head.Metadata.Name || target == head.Kind+"/*" || strings.HasSuffix(head.ID, target) || head.ID == "" && head.Name == target {
				(*documents)[i], found = change(document), true
			}
		}
		*documents = slices.DeleteFunc(*documents, func(document []byte) bool { return document == nil })
	}
	if !found {
		f.tb.Fatalf("the fleet has no %s", target)
	}
	return f
}

// Patch applies a merge patch, written as YAML, to "Kind/name", "Kind/*", or the resource whose ID ends in target.
func (f *Fleet) Patch(target, patch string) *Fleet {
	f.tb.Helper()
	return f.each(target, func(document []byte) []byte {
		patched, err := jsonpatch.MergePatch(document, f.compact(patch))
		f.check(err)
		return patched
	})
}

// Remove drops documents, named as for Patch.
func (f *Fleet) Remove(target string) *Fleet {
	f.tb.Helper()
	return f.each(target, func([]byte) []byte { return nil })
}

// Replace rewrites the text of every document, by pairs of a regular expression and its replacement.
func (f *Fleet) Replace(pairs ...string) *Fleet {
	for pair := range slices.Chunk(pairs, 2) {
		pattern := regexp.MustCompile(pair[0])
		for _, documents := range [][][]byte{f.Objects, f.Nodes, f.Azure} {
			for i := range documents {
				documents[i] = pattern.ReplaceAll(documents[i], []byte(pair[1]))
			}
		}
	}
	return f
}

// WriteAzure saves the Azure resources as one file for -f.
func (f *Fleet) WriteAzure(file string) {
	f.tb.Helper()
	f.check(os.WriteFile(file, bytes.Join(f.Azure, []byte("\n")), 0o600))
}
