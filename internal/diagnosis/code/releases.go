package code

// The codes that rest on what is known of releases and sizes.
const (
	KnownBug           = "known-bug"
	VersionUnsupported = "version-unsupported"
	SizeUnavailable    = "size-unavailable"
)

var releaseCodes = []Definition{
	{SizeUnavailable, "error",
		"A VM size is restricted or absent in the region or in a zone that the group uses, cannot boot the image, or is in the wrong letter case.",
		"CAPZ looks the size up by its exact name, and Azure makes no VM of a size that it does not offer there.",
		"Choose another size or zone, or ask Azure to lift the restriction."},
}
