package release

import (
	"regexp"
	"slices"

	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// Trigger names what must be present in a fleet for a bug to matter.
type Trigger string

// The triggers of the known bugs.
const (
	PrefixedIdentity  Trigger = "prefixed-identity"
	GalleryPlan       Trigger = "gallery-plan"
	UnreadyInstance   Trigger = "unready-instance"
	UnnamedGatewayIP  Trigger = "unnamed-gateway-ip"
	CapacityAhead     Trigger = "capacity-above-replicas"
	NewKubeletBinding Trigger = "kubelet-client-binding"
)

// Product is the project whose releases have a bug.
type Product string

// The products.
const (
	CAPZ Product = "CAPZ"
	Core Product = "Cluster API"
)

// Bug is a fault of some releases.
type Bug struct {
	Trigger Trigger
	Product Product
	// Spans are the releases that have it: each from one release up to but not including its fix.
	Spans []Span
	// Severity holds while only the trigger is present, and Struck once the effect shows too.
	Severity, Struck report.Severity
	// Summary follows the release's name in a sentence. Workaround is for those who cannot change the release.
	Summary, Effect, Workaround string
	// Symptom matches the messages of the failures that the bug causes. It is nil where there are none.
	Symptom *regexp.Regexp
	Source  string
}

// Span is a range of releases. An empty From reaches back to the first.
type Span struct{ From, Fixed string }

// Bugs holds the known bugs that a fleet's objects can show.
var Bugs = []Bug{
	{
		Trigger: PrefixedIdentity, Product: CAPZ, Spans: []Span{{"v1.20.3", "v1.20.4"}, {"v1.21.0", "v1.21.1"}},
		Severity: report.Error, Struck: report.Error,
		Summary: "marks every AzureMachine as failed whose userAssignedIdentities have the azure:// prefix",
		Effect:  "The VMs are healthy, but on Cluster API v1.10 or older a MachineHealthCheck replaces them, and their replacements are marked in turn.",
		Workaround: "Until then, keep health checks from acting: give each MachineHealthCheck of the cluster the annotation cluster.x-k8s.io/paused. " +
			"Marks outlast the upgrade, and so does the condition VMIdentitiesReady, which sets them again: afterwards inspect prints the commands that clear both.",
		Symptom: regexp.MustCompile(`VM identities are not ready|UserAssignedIdentityMissing`),
		Source:  "kubernetes-sigs/cluster-api-provider-azure#5929",
	},
	{
		Trigger: GalleryPlan, Product: CAPZ, Spans: []Span{{"", "v1.23.0"}},
		Severity: report.Warning, Struck: report.Error,
		Summary:    "does not send a pool's computeGallery.plan to the scale set",
		Effect:     "Where the image needs its purchase plan, every new instance fails with VMMarketplaceInvalidInput. Replacing Machines changes nothing.",
		Workaround: "Or, for a private gallery, name the image as sharedGallery with its publisher, offer and sku, and keep maxUnavailable at 0.",
		Symptom:    regexp.MustCompile(`VMMarketplaceInvalidInput`),
		Source:     "kubernetes-sigs/cluster-api-provider-azure#6102",
	},
	{
		Trigger: UnreadyInstance, Product: CAPZ, Spans: []Span{{"", "v1.20.0"}},
		Severity: report.Info, Struck: report.Warning,
		Summary:    "calls a whole pool not ready while one of its instances is not",
		Effect:     "The MachinePool's providerIDList stops following the pool, so new nodes keep their start-up taint.",
		Workaround: "Or repair or replace the instance that is not ready.",
		Source:     "kubernetes-sigs/cluster-api-provider-azure#4982",
	},
	{
		Trigger: UnnamedGatewayIP, Product: CAPZ, Spans: []Span{{"", "v1.21.0"}},
		Severity: report.Error, Struck: report.Error,
		Summary:    "leaves a subnet's natGateway.ip.name empty, and then cannot make the gateway's public IP",
		Effect:     "The cluster is never built.",
		Workaround: "An upgrade helps only a cluster that is made anew. For this one, give natGateway.ip.name a name in the AzureCluster.",
		Symptom:    regexp.MustCompile(`(?i)natgateway|publicip`),
		Source:     "kubernetes-sigs/cluster-api-provider-azure#5815",
	},
	{
		Trigger: CapacityAhead, Product: CAPZ, Spans: []Span{{"", "v1.21.2"}},
		Severity: report.Info, Struck: report.Warning,
		Summary:    "writes new bootstrap data with spec.replicas as the capacity, which is lower than the scale set's",
		Effect:     "When the join token is next renewed, Azure deletes the newest nodes with no drain.",
		Workaround: "Or bring spec.replicas up to the capacity, and keep Git from setting it.",
		Source:     "ScaleSetSpec.existingParameters in CAPZ's source",
	},
	{
		Trigger: NewKubeletBinding, Product: Core, Spans: []Span{{"", "v1.11.11"}, {"v1.12.0", "v1.12.8"}, {"v1.13.0", "v1.13.2"}},
		Severity: report.Error, Struck: report.Error,
		Summary:    "cannot take a control plane to Kubernetes v1.33.12, v1.34.8, v1.35.5, v1.36.1 or later",
		Effect:     "The rollout sticks after its first machine: those versions need a role binding that this release does not create.",
		Workaround: "Or, in the workload cluster, bind the user kube-apiserver-kubelet-client to the ClusterRole system:kubelet-api-admin, as kubeadm:apiserver-kubelet-client.",
		Source:     "kubernetes-sigs/cluster-api#13664",
	},
}

// kubeletBindingFrom holds, for each minor, the first Kubernetes version that needs the binding.
var kubeletBindingFrom = []string{"v1.33.12", "v1.34.8", "v1.35.5", "v1.36.1"}

// NeedsKubeletBinding reports whether a Kubernetes version is one of those that NewKubeletBinding is about.
func NeedsKubeletBinding(version string) bool {
	version = Base(version)
	at := slices.IndexFunc(kubeletBindingFrom, func(first string) bool { return MinorsBetween(version, first) >= 0 })
	return version != "" && (at < 0 || !Before(version, kubeletBindingFrom[at]))
}

// FixFor returns the nearest later release without the bug. It returns "" if the release does not have it, or is no version.
func (b Bug) FixFor(version string) string {
	for _, span := range b.Spans {
		if Before(version, span.Fixed) && !Before(version, span.From) {
			return span.Fixed
		}
	}
	return ""
}

// In reports whether a release has the bug.
func (b Bug) In(version string) bool { return b.FixFor(version) != "" }
