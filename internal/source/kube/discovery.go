package kube

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

// acceptDiscovery asks for every group's resources in one answer. A server older
// than Kubernetes 1.27 answers with its groups and versions only.
const acceptDiscovery = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList," +
	"application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,application/json"

// discovery maps each API group to its versions. It is nil when discovery
// failed, and then rules nothing out.
type discovery map[string][]servedVersion

type servedVersion struct {
	Version string `json:"version"`
	// Freshness is "Current" when Resources is complete.
	Freshness string           `json:"freshness"`
	Resources []servedResource `json:"resources"`
}

type servedResource struct {
	Plural string `json:"resource"`
}

func (v servedVersion) lists(kind state.Kind) bool {
	return slices.Contains(v.Resources, servedResource{kind.Plural})
}

// discover asks what the server serves. It fails only if the server is out of
// reach altogether: otherwise the lists can still find out by trying.
func discover(ctx context.Context, c *client) (discovery, *failure) {
	served, failed := get(ctx, c, request{path: "/apis", accept: acceptDiscovery, quick: true}, parseDiscovery)
	if failed == nil || failed.affectsAll {
		return served, failed
	}
	if failed.status == 0 {
		// A server that is silent on this too would keep every list waiting in vain.
		ignoreBody := func(io.Reader) (bool, error) { return true, nil }
		if _, failed := try(ctx, c, request{path: "/version", quick: true}, ignoreBody); failed != nil && failed.status == 0 {
			return nil, failed
		}
	}
	return nil, nil
}

func parseDiscovery(body io.Reader) (discovery, error) {
	var document struct {
		Kind string `json:"kind"`
		// Items is the aggregated form, and Groups the older one.
		Items []struct {
			Metadata struct {
				Name string `json:"name"`
			} `json:"metadata"`
			Versions []servedVersion `json:"versions"`
		} `json:"items"`
		Groups []struct {
			Name     string          `json:"name"`
			Versions []servedVersion `json:"versions"`
		} `json:"groups"`
	}
	if err := json.UnmarshalRead(body, &document); err != nil {
		return nil, notJSON(err)
	}
	if document.Kind != "APIGroupDiscoveryList" && document.Kind != "APIGroupList" {
		return nil, errors.New("it is not a list of API groups")
	}
	served := discovery{}
	for _, group := range document.Items {
		served[group.Metadata.Name] = group.Versions
	}
	for _, group := range document.Groups {
		served[group.Name] = append(served[group.Name], group.Versions...)
	}
	if len(served) == 0 {
		return nil, errors.New("it lists no API group")
	}
	return served, nil
}

func (d discovery) lacksGroup(group string) bool { return d != nil && len(d[group]) == 0 }

// versionsOf returns a group's versions in the server's order of preference, but with ASO's
// storage versions first and newest first: reading the stored one needs no running ASO.
func (d discovery) versionsOf(group string) []string {
	var storage, others []string
	for _, served := range d[group] {
		switch version := served.Version; {
		case !isDNSLabel(version):
		case strings.HasSuffix(version, "storage") && !strings.Contains(version, "preview"):
			storage = append(storage, version)
		default:
			others = append(others, version)
		}
	}
	slices.Sort(storage)
	slices.Reverse(storage)
	return append(storage, others...)
}

// candidate is a version in which a resource may be served.
type candidate struct {
	version string
	// certain means that discovery lists the resource in this version.
	certain bool
}

// candidates returns the versions to try, best first. Having none proves that
// the kind is not installed.
func (d discovery) candidates(kind state.Kind) ([]candidate, *failure) {
	if kind.Versions == nil {
		if d == nil {
			return nil, permanent("the server's list of API groups could not be read, so the version of %s is not known; try again", kind.Resource())
		}
		kind.Versions = d.versionsOf(kind.Group)
	}
	var found []candidate
	for _, version := range kind.Versions {
		if d == nil {
			found = append(found, candidate{version: version})
		}
		for _, served := range d[kind.Group] {
			if served.Version == version && (served.lists(kind) || served.Freshness != "Current") {
				found = append(found, candidate{version, served.lists(kind)})
			}
		}
	}
	if len(found) > 0 {
		return found, nil
	}
	var others []string
	for _, served := range d[kind.Group] {
		if served.lists(kind) || served.Freshness != "Current" {
			others = append(others, served.Version)
		}
	}
	if len(others) > 0 {
		return nil, permanent("%s is served as %s, and this release of capz-doctor reads only %s",
			kind.Resource(), strings.Join(others, " and "), strings.Join(kind.Versions, " and "))
	}
	return nil, nil
}
