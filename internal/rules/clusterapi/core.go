// Package clusterapi holds the rules by which Cluster API replaces the machines
// of a MachineDeployment or a KubeadmControlPlane, and how its releases differ.
package clusterapi

import (
	"slices"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

// Core is the set of traits that a release of Cluster API has.
type Core uint

// The traits in which releases differ.
const (
	// StoresV1Beta2 converts what is written in v1beta1, and validates it more strictly.
	StoresV1Beta2 Core = 1 << iota
	// ComparesConfigs reads a Machine's clusterConfiguration from its KubeadmConfig, and not from an annotation.
	ComparesConfigs
	// ComparesDNS rolls a control plane for clusterConfiguration.dns.
	ComparesDNS
	// ComparesHealthTimeout rolls a control plane for timeouts.controlPlaneComponentHealthCheckSeconds.
	ComparesHealthTimeout
	// KnowsJoinByDiscovery recognises a Machine that joined even if its KubeadmConfig lacks joinConfiguration.controlPlane.
	KnowsJoinByDiscovery
	// ComparesRefNamespace rolls a MachineDeployment when a reference gains or loses its namespace.
	ComparesRefNamespace
	// RollsAgainInSameSecond takes a MachineSet made in the very second of rolloutAfter for an old one.
	RollsAgainInSameSecond
	// FreezesFeatureGates refuses an edit of clusterConfiguration.featureGates.
	FreezesFeatureGates
	// SkipsCoreDNSCheck accepts any CoreDNS version on a control plane with the skip-coredns annotation.
	SkipsCoreDNSCheck
	// GuardsRunningUpgrade refuses a new topology version until the last has reached every machine.
	GuardsRunningUpgrade
)

// The traits that each decision depends on.
const (
	ControlPlaneTraits = StoresV1Beta2 | ComparesConfigs | ComparesDNS | ComparesHealthTimeout | KnowsJoinByDiscovery
	DeploymentTraits   = StoresV1Beta2 | ComparesRefNamespace | RollsAgainInSameSecond
	WebhookTraits      = StoresV1Beta2 | FreezesFeatureGates | SkipsCoreDNSCheck | GuardsRunningUpgrade
)

// Has reports whether the release has a trait.
func (c Core) Has(trait Core) bool { return c&trait != 0 }

// The releases whose rules were read. An older one is taken for the oldest.
const (
	oldest = "1.5.0"
	unread = "1.15.0"
)

// traits says which releases have each trait, as spans from a release up to but not including another.
var traits = []struct {
	trait  Core
	spans  [][2]string
	source string
}{
	{StoresV1Beta2, [][2]string{{"1.11.0", unread}}, "config/crd"},
	{ComparesConfigs, [][2]string{{"1.12.0", unread}}, "filters.go: matchesKubeadmConfig"},
	{ComparesDNS, [][2]string{{oldest, "1.5.8"}, {"1.6.0", "1.6.4"}}, "filters.go: matchClusterConfiguration"},
	{ComparesHealthTimeout, [][2]string{{"1.11.0", "1.11.4"}}, "filters.go: cleanupConfigFields"},
	{KnowsJoinByDiscovery, [][2]string{{"1.14.2", unread}}, "kubernetes-sigs/cluster-api#14167"},
	{ComparesRefNamespace, [][2]string{{oldest, "1.9.0"}}, "mdutil/util.go: EqualMachineTemplate"},
	{RollsAgainInSameSecond, [][2]string{{oldest, "1.9.11"}, {"1.10.0", "1.10.5"}}, "kubernetes-sigs/cluster-api#12261"},
	{FreezesFeatureGates, [][2]string{{oldest, "1.7.0"}}, "the control plane's webhook: allowedPaths"},
	{SkipsCoreDNSCheck, [][2]string{{"1.9.0", unread}}, "the control plane's webhook: validateCoreDNSVersion"},
	{GuardsRunningUpgrade, [][2]string{{"1.7.0", unread}}, "the Cluster's webhook: validateTopologyVersionUpdate"},
}

// release is one release of Cluster API with its traits.
type release struct {
	version semver.Version
	Core
}

// releases holds, in order, each release that differs from the one before it.
var releases = func() []release {
	var all []release
	for _, row := range traits {
		for _, span := range row.spans {
			all = append(all, release{version: semver.MustParse(span[0])}, release{version: semver.MustParse(span[1])})
		}
	}
	for i := range all {
		for _, row := range traits {
			for _, span := range row.spans {
				if all[i].version.GE(semver.MustParse(span[0])) && all[i].version.LT(semver.MustParse(span[1])) {
					all[i].Core |= row.trait
				}
			}
		}
	}
	slices.SortFunc(all, func(a, b release) int { return a.version.Compare(b.version) })
	all = slices.CompactFunc(all, func(a, b release) bool { return a.version.EQ(b.version) })
	return all[:len(all)-1]
}()

// Find returns the traits of a release. It reports false for a tag that is no version, and for one that is too new.
func Find(version string) (Core, bool) {
	parsed, err := semver.ParseTolerant(version)
	// A release candidate or a vendor's build behaves like its release.
	parsed.Pre = nil
	if err != nil || parsed.Major != 1 || parsed.GE(semver.MustParse(unread)) {
		return 0, false
	}
	found := releases[0]
	for _, r := range releases {
		if r.version.LE(parsed) {
			found = r
		}
	}
	return found.Core, true
}

// Candidates returns each way in which a core may behave, as far as some traits go.
// That is one for a known release. For any other it is those of every release from atLeast on.
func Candidates(version, atLeast string, relevant Core) []Core {
	if core, known := Find(version); known {
		return []Core{core & relevant}
	}
	floor, _ := Find(atLeast)
	first := max(slices.IndexFunc(releases, func(r release) bool { return r.Core == floor }), 0)
	var cores []Core
	for _, r := range releases[first:] {
		if !slices.Contains(cores, r.Core&relevant) {
			cores = append(cores, r.Core&relevant)
		}
	}
	return cores
}

// OldestWriter returns the oldest release that can have written an object, or "" if any can.
func OldestWriter(o *state.Object, status *state.CoreStatus) string {
	switch {
	case strings.HasSuffix(o.APIVersion, "/v1beta2"):
		return "v1.11.0"
	case len(status.V1Beta2.Conditions) > 0, slices.Contains(o.Metadata.Finalizers, "cluster.x-k8s.io/machineset"):
		return "v1.9.0"
	}
	return ""
}
