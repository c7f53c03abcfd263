package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/rules/capz"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/state"
)

// Install describes the controllers of the management cluster.
type Install struct {
	// Version is CAPZ's; it is empty, or a fork's tag, where nothing names a release.
	Version      string
	DetectedFrom string
	// Conflict describes sources that disagree about the version, or is "".
	Conflict string
	Core     string
	// Gates is nil where nothing tells them.
	Gates map[string]bool

	Controllers []*state.Deployment
	ASO         *state.Deployment
	// Operator is set where the Cluster API Operator manages CAPZ.
	Operator *state.Provider
}

// Down reports whether CAPZ's Deployment was read and has no available replica.
func (i Install) Down() bool {
	return len(i.Controllers) > 0 && !slices.ContainsFunc(i.Controllers, func(d *state.Deployment) bool { return !Unavailable(d) })
}

// Unavailable reports whether a Deployment that is in a cluster has no available replica.
func Unavailable(d *state.Deployment) bool {
	if d.Status == nil {
		return d.Metadata.UID != ""
	}
	return d.Status.AvailableReplicas == 0
}

type sighting struct{ version, source string }

func detectInstall(k *state.Kubernetes) Install {
	var install Install
	var infra, core []sighting
	for _, d := range sortedObjects(k.Deployments) {
		manager := managerOf(d)
		_, tag := capz.SplitImage(manager.Image)
		seen := sighting{tag, "Deployment " + d.Metadata.Name}
		switch capz.ControllerOf(d) {
		case capz.ASOController:
			install.ASO = d
		case capz.CAPZController:
			install.Controllers, install.Gates = append(install.Controllers, d), gatesOf(manager)
			infra = append(infra, seen)
		case capz.CoreController:
			core = append(core, seen)
		}
	}
	var infraSpecs, coreSpecs []sighting
	for _, p := range sortedObjects(k.Providers) {
		switch {
		case p.Kind == state.KindProvider && (p.Type == state.KindCoreProvider || p.Metadata.Name == "cluster-api"):
			core = append(core, sighting{version: p.Version})
		case p.Kind == state.KindProvider:
			infra = append(infra, sighting{p.Version, "the clusterctl inventory"})
		case p.Kind == state.KindCoreProvider:
			core = append(core, sighting{version: p.Status.InstalledVersion})
			coreSpecs = append(coreSpecs, sighting{version: p.Spec.Version})
		default:
			install.Operator = p
			infra = append(infra, sighting{p.Status.InstalledVersion, "the InfrastructureProvider"})
			if p.Metadata.UID == "" {
				infraSpecs = append(infraSpecs, sighting{p.Spec.Version, "the InfrastructureProvider's spec"})
			}
			if install.Gates == nil {
				install.Gates = p.Spec.Manager.FeatureGates
			}
		}
	}
	best := firstRelease(append(infra, infraSpecs...))
	install.Version, install.DetectedFrom = best.version, best.source
	install.Core = firstRelease(append(core, coreSpecs...)).version
	for _, other := range infra {
		if order, ok := release.Compare(other.version, best.version); ok && order != 0 {
			install.Conflict = fmt.Sprintf("%s says %s, but %s says %s", best.source, best.version, other.source, other.version)
		}
	}
	return install
}

// firstRelease prefers a version that parses to a tag such as "latest".
func firstRelease(sightings []sighting) sighting {
	var fallback sighting
	for _, s := range sightings {
		if _, err := release.Parse(s.version); err == nil {
			return sighting{release.Canonical(s.version), s.source}
		}
		if fallback.version == "" && s.version != "" {
			fallback = s
		}
	}
	return fallback
}

func managerOf(d *state.Deployment) state.Container {
	containers := d.Spec.Template.Spec.Containers
	if len(containers) == 0 {
		return state.Container{}
	}
	return containers[max(slices.IndexFunc(containers, func(c state.Container) bool { return c.Name == "manager" }), 0)]
}

func arguments(c state.Container, name string) []string {
	var values []string
	for _, arg := range c.Args {
		if value, ok := strings.CutPrefix(arg, name+"="); ok {
			values = append(values, value)
		}
	}
	return values
}

func gatesOf(c state.Container) map[string]bool {
	gates := map[string]bool{}
	for pair := range strings.SplitSeq(strings.Join(arguments(c, "--feature-gates"), ","), ",") {
		name, text, _ := strings.Cut(pair, "=")
		if value, err := strconv.ParseBool(strings.TrimSpace(text)); err == nil {
			gates[strings.TrimSpace(name)] = value
		}
	}
	return gates
}

// unwatched says why no controller's flags take in the object, or returns "".
func (i Install) unwatched(namespace string, o *state.Object) string {
	var why string
	for _, d := range i.Controllers {
		manager := managerOf(d)
		only, filter := cmp.Or(arguments(manager, "--namespace")...), cmp.Or(arguments(manager, "--watch-filter")...)
		switch {
		case only != "" && only != namespace && !strings.Contains(only, "$"):
			why = "the controller runs with --namespace=" + only
		case filter != "" && o.Metadata.Labels[state.LabelWatchFilter] != filter && !strings.Contains(filter, "$"):
			why = "the controller runs with --watch-filter=" + filter + ", and the pool lacks that label"
		default:
			return ""
		}
	}
	return why
}

// ProposedInstall is the installation that manifests ask for, whatever status they were saved with.
func ProposedInstall(manifests *state.Kubernetes) Install {
	proposed := state.Kubernetes{Deployments: manifests.Deployments}
	for _, provider := range manifests.Providers {
		applied := *provider
		applied.Status.InstalledVersion = applied.Spec.Version
		proposed.Providers = append(proposed.Providers, &applied)
	}
	return detectInstall(&proposed)
}
