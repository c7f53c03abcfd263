package code

// The codes that plan-upgrade and verify report.
const (
	UpgradeRollsNodes    = "upgrade-rolls-nodes"
	ChangeRollsNodes     = "change-rolls-nodes"
	RollPending          = "roll-pending"
	RollEndless          = "roll-endless"
	ModelChanges         = "model-changes"
	OSChanges            = "os-changes"
	PoolShrinks          = "pool-shrinks"
	ImageUnresolvable    = "image-unresolvable"
	QuotaInsufficient    = "quota-insufficient"
	FutureMachinesChange = "future-machines-change-image"
	UpgradeSkipsMinor    = "upgrade-skips-minor"
	PathRollsNodes       = "path-rolls-nodes"
	UpgradeIsDowngrade   = "upgrade-is-downgrade"
	CoreTooOld           = "core-too-old"
	IdentityRefMissing   = "identity-ref-missing"
	ASOCRDBlocksUpgrade  = "aso-crd-blocks-upgrade"
	BehaviourChanges     = "behaviour-changes"
	ReleaseUnknown       = "release-unknown"
	UnexpectedRoll       = "unexpected-roll"
)

var planCodes = []Definition{
	{UpgradeRollsNodes, "error",
		"The provider upgrade replaces nodes of a pool or a control plane.",
		"A pool with no image gets the release's default, and the target's differs. All such pools start together, as soon as the new controller runs. Some releases of Cluster API find a control plane's machines outdated.",
		"Pin today's image or choose the safe release, or waive the finding and plan for the roll."},
	{ChangeRollsNodes, "warning if the change names a new version or image; else error",
		"The proposed Kubernetes version or manifests replace nodes of a group.",
		"A pool rolls for its image, VM size and zones, and removing a pin changes the image. Other groups roll for their version, a template's name, rolloutAfter and, on a control plane, the kubeadm spec.",
		"Make sure that the roll is meant."},
	{RollPending, "warning",
		"The installed release already wants to replace these nodes.",
		"The roll is under way, or something holds it: a pause, a failure mark, an open operation or an unready node.",
		"Let it finish before upgrading."},
	{RollEndless, "error",
		"Replacement never stops.",
		"Either new machines always look outdated and maxUnavailable is above 0, or the delete policy always takes the new machine.",
		"Change the strategy or the image's spelling first."},
	{ModelChanges, "warning",
		"What a group makes new nodes from changes, and today's nodes stay.",
		"CAPZ does not roll pools with external replicas or with no room to surge, and Cluster API does not compare a template's content. New nodes differ from the old.",
		"Pin today's image if the pool must stay uniform."},
	{OSChanges, "warning; error if it goes backwards",
		"The new image is another release of the operating system.",
		"The default moved from Ubuntu 22.04 to 24.04 and from Windows 2019 to 2022, and the frozen Marketplace table ignores windowsServerVersion. Waiving a roll does not waive this.",
		"Test the workloads on the new OS, or pin."},
	{PoolShrinks, "error",
		"Replicas are managed externally, Azure has more instances than the MachinePool asks for, and the model will be written.",
		"The write carries the MachinePool's number, so Azure deletes the rest with no drain.",
		"Set the MachinePool's replicas to the scale set's capacity first."},
	{ImageUnresolvable, "error",
		"The target rejects the Kubernetes version or the Windows annotations of a pool, an AzureMachine or a template.",
		"CAPZ resolves the default image at every reconcile, and does nothing else for the object until that succeeds.",
		"Correct the version or annotation, or name an image."},
	{QuotaInsufficient, "error; warning if the groups fit one at a time",
		"At their peak, the groups that roll together exceed the family, regional or Spot vCPU quota.",
		"Azure refuses the write, so the roll stops. A roll into a larger size or another family needs room for all its machines. Quota that fits is no promise of capacity.",
		"Raise the quota, lower maxSurge, or stagger the groups by pausing them."},
	{FutureMachinesChange, "warning",
		"A MachineDeployment or control plane uses a default image that changes.",
		"Nothing rolls; the next machine gets the new image. Templates are immutable, so pinning would roll it.",
		"Check the new image, and pin at the next planned rollout."},
	{UpgradeSkipsMinor, "warning",
		"The target is more than one minor release ahead.",
		"CAPZ supports one minor at a time, because of ASO's stored versions, and clusterctl does not enforce that. A pool can roll at two hops.",
		"Follow the report's path."},
	{PathRollsNodes, "warning",
		"Taken one minor at a time, the upgrade rolls a pool more often than the verdict for the target says.",
		"A release on the way can have another default image than both the installed one and the target.",
		"Pin the image before the first hop, or pause the pool until the last."},
	{UpgradeIsDowngrade, "warning",
		"The target is older than the installed release.",
		"Cluster API does not support downgrades, and clusterctl does not refuse them.",
		"Check --to and --from."},
	{CoreTooOld, "warning; error if --core-to is too old as well",
		"The target needs a newer Cluster API core than the installed one.",
		"It reads API versions that the installed core does not serve, and clusterctl does not object.",
		"Upgrade the core first, or in the same command."},
	{IdentityRefMissing, "error",
		"A cluster has no identityRef, and the path reaches a release that requires one.",
		"The controller's own credentials are no longer a fallback, so the cluster stops reconciling.",
		"Create an AzureClusterIdentity and refer to it before upgrading."},
	{ASOCRDBlocksUpgrade, "error",
		"An ASO CRD stores, or an AzureASOManaged object embeds, an API version that the target's ASO has dropped.",
		"ASO does not start while such a CRD has objects, and a dropped version cannot be applied.",
		"Run asoctl clean crds, or move the embedded resources to a served version."},
	{BehaviourChanges, "info; warning if it bears on something here",
		"A behaviour changes between the installed release and the target.",
		"These changes roll nothing, but may alter how the fleet runs.",
		"Read each one that is a warning."},
	{ReleaseUnknown, "warning, and a gap",
		"The target is not in the catalogue, or its source has logic that is not modelled.",
		"Patch releases have changed behaviour too, so nothing is guessed.",
		"Pass --capz-source with the release's source, or --assume-release."},
	{UnexpectedRoll, "error",
		"verify: nodes were replaced where none was predicted.",
		"Instances that were scaled in, evicted or repaired on the same model do not count.",
		"Pause the pool if the roll is still under way, and compare the two images."},
}
