package release

// Trap names a change for which a plan has a test of its own.
type Trap string

// The changes that a plan can hold against a fleet.
const (
	NoTrap                Trap = ""
	TrapIdentityRef       Trap = "identity-ref"
	TrapPoolLabel         Trap = "pool-label"
	TrapUserAssigned      Trap = "user-assigned-identities"
	TrapManagedDeprecated Trap = "azuremanaged-deprecated"
	TrapEmbeddedVersions  Trap = "embedded-aso-versions"
	TrapBootstrapDefault  Trap = "bootstrap-extension"
	TrapStoredVersion     Trap = "stored-aso-version"
	TrapCRDLabels         Trap = "aso-crd-labels"
)

// Change is something that an upgrade meets on reaching a release, and that
// the source reader does not see. Changes of Behaviour are not repeated here.
type Change struct {
	At      string
	Trap    Trap
	Summary string
	// Kinds and Versions are what a trap's test looks for.
	Kinds    []string
	Versions []string
}

var changes = []Change{
	{At: "v1.9.0", Summary: "the v1alpha3 and v1alpha4 APIs are removed, so no CRD may still list them as stored versions"},
	{At: "v1.11.0", Summary: "Azure Service Operator is bundled, and conflicts with one that is already installed"},
	{At: "v1.11.0", Trap: TrapIdentityRef, Kinds: []string{"AzureCluster"}, Summary: "the webhook requires identityRef"},
	{At: "v1.12.0", Summary: "AzureMachinePool spec.nodeDrainTimeout is removed"},
	{At: "v1.12.0", Trap: TrapPoolLabel, Summary: "pool machines are listed by the label cluster.x-k8s.io/pool-name, which nothing adds to older ones"},
	{At: "v1.13.0", Trap: TrapIdentityRef, Kinds: []string{"AzureCluster", "AzureManagedControlPlane"},
		Summary: "the controller's own credentials are no longer a fallback"},
	{At: "v1.13.0", Summary: "AAD Pod Identity is removed"},
	{At: "v1.17.0", Trap: TrapUserAssigned, Summary: "webhooks reject userAssignedIdentities unless identity is UserAssigned, which blocks updates to such a pool"},
	{At: "v1.19.0", Summary: "the controller flag --bootstrap-config-gvk is deprecated"},
	{At: "v1.21.0", Trap: TrapManagedDeprecated, Summary: "the AzureManaged* API is deprecated, with warnings only"},
	{At: "v1.24.0", Trap: TrapEmbeddedVersions, Summary: "ASO drops two containerservice API versions",
		Versions: []string{"containerservice.azure.com/v1api20210501", "containerservice.azure.com/v1api20231102preview"}},
	{At: "v1.25.0", Trap: TrapBootstrapDefault, Summary: "an unset disableVMBootstrapExtension means disabled, so new VMs no longer report a failed bootstrap"},
	{At: "v1.25.0", Trap: TrapStoredVersion, Kinds: []string{"FleetsMember"}, Versions: []string{"v1api20230315previewstorage"},
		Summary: "ASO does not start while the FleetsMember CRD has objects and stores v1api20230315previewstorage"},
	{At: "v1.25.0", Trap: TrapCRDLabels, Summary: "ASO installs its own CRDs, and a later clusterctl upgrade can time out if they lack the provider label"},
	{At: "v1.26.0", Trap: TrapStoredVersion, Kinds: []string{"ManagedCluster", "ManagedClustersAgentPool"}, Versions: []string{"v1api20231001storage"},
		Summary: "ASO does not start while a managed cluster or agent pool CRD has objects and stores v1api20231001storage"},
	{At: "v1.26.0", Summary: "preview AKS clusters move to v20251002preview, and lose enableCustomCATrust"},
}

// ChangesUpTo returns the changes that a release has, oldest first.
func (Catalogue) ChangesUpTo(version string) []Change {
	var reached []Change
	for _, change := range changes {
		if order, ok := Compare(change.At, version); ok && order <= 0 {
			reached = append(reached, change)
		}
	}
	return reached
}

// MinCore is the first Cluster API release that serves the API version that this release reads, or "" if any will do.
func (r Release) MinCore() string {
	return map[string]string{"v1beta2": "v1.11.0"}[r.CoreAPI]
}

// Path returns the releases to pass through between two versions: of each minor that
// lies strictly between them, the latest patch that is not to be avoided, or else its latest.
func (c Catalogue) Path(from, to string, avoid func(Release) bool) []Release {
	var path []Release
	for _, r := range c.Releases {
		switch last := len(path) - 1; {
		case MinorsBetween(from, r.Version) <= 0 || MinorsBetween(r.Version, to) <= 0:
		case last < 0 || MinorsBetween(path[last].Version, r.Version) > 0:
			path = append(path, r)
		case !avoid(r) || avoid(path[last]):
			path[last] = r
		}
	}
	return path
}

// MinorsBetween counts the minor releases from one version to another, or gives 0 if either does not parse.
func MinorsBetween(from, to string) int {
	start, errStart := Parse(from)
	end, errEnd := Parse(to)
	if errStart != nil || errEnd != nil {
		return 0
	}
	return int(end.Minor) - int(start.Minor)
}
