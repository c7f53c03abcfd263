package release

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
)

// Catalogue is the known releases, in ascending version order.
type Catalogue struct {
	Releases []Release
}

// Parse reads a release's version, with or without its "v". It wants all three
// numbers, since behaviour differs by patch.
func Parse(version string) (semver.Version, error) {
	parsed, err := semver.Parse(strings.TrimPrefix(strings.TrimSpace(version), "v"))
	if err != nil {
		return parsed, fmt.Errorf("%q is not a release version: write it in full, such as v1.18.0", version)
	}
	return parsed, nil
}

// versionTag matches a release of CAPZ or Cluster API, which are all below v2, and whatever follows it.
var versionTag = regexp.MustCompile(`^v?([01]\.\d+\.\d+)([-+_].+)?$`)

// preRelease matches the suffixes that upstream itself uses.
var preRelease = regexp.MustCompile(`^-(alpha|beta|rc)\b`)

// Base returns the upstream version that an image tag stands for: v1.23.0 for v1.23.0-gs-5e1f.
// It returns "" for a tag that is no such version, as a digest or a product's 2.17.0-1.
func Base(tag string) string {
	parts := versionTag.FindStringSubmatch(strings.TrimSpace(tag))
	switch {
	case parts == nil:
		return ""
	case preRelease.MatchString(parts[2]):
		return "v" + parts[1] + parts[2]
	}
	return "v" + parts[1]
}

// Canonical returns the version with its "v". A tag that is no release's, such as a product's 2.17.0-1, stays as it is.
func Canonical(version string) string {
	parsed, err := Parse(version)
	if err != nil || Base(version) == "" {
		return version
	}
	return "v" + parsed.String()
}

// Compare orders two versions. It reports false if either does not parse.
func Compare(a, b string) (int, bool) {
	left, errLeft := Parse(a)
	right, errRight := Parse(b)
	return left.Compare(right), errLeft == nil && errRight == nil
}

// Before reports whether both versions parse and a is the older.
func Before(a, b string) bool {
	order, ok := Compare(a, b)
	return ok && order < 0
}

// Find returns the release with exactly that version. For any other it returns
// a Release of which only the version is known.
func (c Catalogue) Find(version string) (Release, bool) {
	version = Canonical(version)
	i := slices.IndexFunc(c.Releases, func(r Release) bool { return r.Version == version })
	if i < 0 {
		return Release{Version: version}, false
	}
	return c.Releases[i], true
}

// Oldest returns the first known release.
func (c Catalogue) Oldest() Release { return c.Releases[0] }

// Newest returns the last known release.
func (c Catalogue) Newest() Release { return c.Releases[len(c.Releases)-1] }

// Nearest returns the newest known release that is not newer than version, or else the oldest.
// A tag that is no version gets the newest.
func (c Catalogue) Nearest(version string) Release {
	for _, r := range slices.Backward(c.Releases) {
		if !Before(version, r.Version) {
			return r
		}
	}
	return c.Oldest()
}

// RulesOf returns the rules to take for a running controller. One that is not
// known gets those of the nearest release, but for the default images.
func (c Catalogue) RulesOf(installed Release) Release {
	if installed.Behaviour != (Behaviour{}) {
		return installed
	}
	nearest := c.Nearest(installed.Version)
	nearest.Images = Images{}
	if installed.Version == "" {
		// Nothing places it among the releases, so an endless roll must not be ruled out.
		nearest.Behaviour.Staleness = BySpecImage
	}
	return nearest
}

// FirstAfter returns the nearest release after version that has a property, such as a bug's fix.
func (c Catalogue) FirstAfter(version string, has func(Release) bool) (Release, bool) {
	for _, r := range c.Releases {
		if Before(version, r.Version) && has(r) {
			return r, true
		}
	}
	return Release{}, false
}
