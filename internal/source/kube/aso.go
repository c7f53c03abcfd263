package kube

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/state/decode"
)

// blockingVersions are the stored versions that stop ASO from starting after an
// upgrade, if the CRD has objects.
var blockingVersions = []string{"v1api20230315previewstorage", "v1api20231001storage"}

var asoKinds = kindsWhere(func(kind state.Kind) bool { return kind.Group == state.GroupASO })

// asoCRD is what decides whether, and in which version, a CRD's objects are listed.
type asoCRD struct {
	Spec struct {
		Versions []struct {
			Name    string `json:"name"`
			Served  bool   `json:"served"`
			Storage bool   `json:"storage"`
		} `json:"versions"`
	} `json:"spec"`
	Status struct {
		StoredVersions []string `json:"storedVersions"`
	} `json:"status"`
}

func (c *asoCRD) mayBlockUpgrade() bool {
	stored := c.Status.StoredVersions
	return len(stored) > 1 || slices.ContainsFunc(stored, func(v string) bool { return slices.Contains(blockingVersions, v) })
}

// listVersion prefers the storage version, which needs ASO's conversion webhook least.
func (c *asoCRD) listVersion() string {
	best := ""
	for _, version := range c.Spec.Versions {
		if version.Served && (best == "" || version.Storage) && len(validation.IsDNS1035Label(version.Name)) == 0 {
			best = version.Name
		}
	}
	return best
}

// readASOStorage reads ASO's container service CRDs, and the objects of those
// whose stored versions could block an upgrade.
func (r *Reader) readASOStorage(ctx context.Context, served discovery) []result {
	var definitions map[string]*asoCRD
	results := []result{kindResult(crds, state.Absent)}
	if !served.lacksGroup(state.GroupASO) {
		definitions, results[0] = r.readASOCRDs(ctx)
	}
	for _, kind := range asoKinds {
		crd := definitions[kind.Name]
		switch {
		case crd == nil && results[0].read.Outcome != state.Failed:
			results = append(results, kindResult(kind, state.Absent))
		case crd == nil || !crd.mayBlockUpgrade():
			results = append(results, kindResult(kind, state.Skipped))
		case crd.listVersion() == "":
			results = append(results, listResult(kind, state.Kubernetes{}, permanent("%s is served in no version", kind.Resource())))
		default:
			objects, failed := r.management.list(ctx, listing{Kind: kind, version: crd.listVersion()})
			results = append(results, listResult(kind, objects, failed))
		}
	}
	return results
}

// readASOCRDs gets the CRDs by name, since a list of all CRDs runs to many megabytes.
func (r *Reader) readASOCRDs(ctx context.Context) (map[string]*asoCRD, result) {
	byName := listing{Kind: crds, version: "v1"}
	var found state.State
	builder := decode.NewBuilder(&found)
	definitions := map[string]*asoCRD{}
	for _, kind := range asoKinds {
		definition, failed := r.management.object(ctx, byName, kind.Resource())
		if failed != nil && failed.notFound {
			continue
		}
		if failed == nil {
			failed = byName.add(builder, definition)
		}
		crd := &asoCRD{}
		if failed == nil && json.Unmarshal(definition.Rest, crd, lenient) != nil {
			failed = permanent("cannot decode the versions of %s", kind.Resource())
		}
		if failed != nil {
			return nil, listResult(crds, state.Kubernetes{}, failed)
		}
		definitions[kind.Name] = crd
	}
	if len(definitions) == 0 {
		return nil, kindResult(crds, state.Absent)
	}
	return definitions, listResult(crds, found.Kubernetes, nil)
}
