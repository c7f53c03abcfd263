package code

// The codes that rest on what is known of releases and sizes.
const (
	KnownBug           = "known-bug"
	VersionUnsupported = "version-unsupported"
	SizeUnavailable    = "size-unavailable"
)

var bugCodes = []Definition{
	{KnownBug, "the bug's own: error, warning or info",
		"The installed release, or one on the upgrade's path, has a known bug whose trigger is present in this fleet. Plans report it too.",
		"Each bug is recorded with the releases that have it, its trigger and its source. Some are info until their effect shows.",
		"Use the release that the finding names, or its workaround."},
}

var releaseCodes = []Definition{
	{VersionUnsupported, "warning; error if it stalls a rollout",
		"A group's Kubernetes version is too far from its control plane's, or Cluster API does not support it.",
		"From Cluster API v1.9 a MachineSet makes no machine while its version fails the preflight checks. Each release supports a range of Kubernetes minors.",
		"Move the control plane first and the workers after it, one minor at a time. Upgrade Cluster API before Kubernetes outgrows it."},
	{SizeUnavailable, "error",
		"A VM size is restricted or absent in the region or in a zone that the group uses, cannot boot the image, or is in the wrong letter case.",
		"CAPZ looks the size up by its exact name, and Azure makes no VM of a size that it does not offer there.",
		"Choose another size or zone, or ask Azure to lift the restriction."},
}
