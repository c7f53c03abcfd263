package main

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/rules/sourcetree"
)

// storedReleases reads the present catalogue. It stops a shallow or outdated clone from removing releases.
func storedReleases(data []byte, tags []tag) ([]release.Release, error) {
	if len(data) == 0 {
		return nil, nil
	}
	catalogue, err := release.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("the present catalogue does not parse (restore it, or empty it to start anew): %w", err)
	}
	for _, r := range catalogue.Releases {
		if r.RestsOn == "" && !slices.ContainsFunc(tags, func(t tag) bool { return t.name == r.Version }) {
			return nil, fmt.Errorf("the clone has no tag %s, which the catalogue has: run git fetch --tags in it", r.Version)
		}
	}
	return catalogue.Releases, nil
}

// merge adds to the tags the stored releases that still have none. It holds the others against their tags.
func merge(readings []sourcetree.Reading, stored []release.Release) (catalogue release.Catalogue, remarks string) {
	for _, reading := range readings {
		catalogue.Releases = append(catalogue.Releases, reading.Release)
	}
	for _, entry := range stored {
		switch tagged, found := catalogue.Find(entry.Version); {
		case !found:
			catalogue.Releases = append(catalogue.Releases, entry)
			remarks += fmt.Sprintf("%s has no tag yet, and still rests on %s\n", entry.Version, entry.RestsOn)
		case entry.RestsOn != "":
			remarks += fmt.Sprintf("%s is now read from its tag, which %s\n", entry.Version, compare(tagged, entry))
		}
	}
	slices.SortFunc(catalogue.Releases, func(a, b release.Release) int {
		order, _ := release.Compare(a.Version, b.Version)
		return order
	})
	return catalogue, remarks
}

func compare(tagged, entry release.Release) string {
	differences := tagged.ChangesFrom(entry)
	if tagged.Strategy != entry.Strategy || !reflect.DeepEqual(tagged.Gates, entry.Gates) {
		differences = append(differences, "defaults")
	}
	if len(differences) == 0 {
		return "behaves as the entry said"
	}
	return "DIFFERS from the entry in: " + strings.Join(differences, ", ") + ". Say so in the changelog, since plans for it were wrong."
}
