// Package release is the catalogue of what each CAPZ release does. It is data,
// passed as a value: checks ask a Release for a behaviour and never compare
// versions. The zero value of every behaviour means unknown.
package release

// Release is one CAPZ release, or one source tree.
type Release struct {
	Version string `json:"version"`
	Date    string `json:"date,omitempty"`
	// RestsOn names the evidence for a release whose tag was not read, such as a branch or its release notes.
	RestsOn string `json:"restsOn,omitempty"`
	// ClusterAPI is the version that it is built against, and ASO the version that it deploys.
	ClusterAPI string `json:"clusterAPI,omitempty"`
	ASO        string `json:"aso,omitempty"`
	// CoreAPI is the Cluster API version that its controllers read: v1beta1 or v1beta2.
	CoreAPI string `json:"coreAPI,omitempty"`

	Images   Images   `json:"images"`
	Strategy Strategy `json:"strategy"`
	// Gates holds the feature gates that the release has, each with its default as installed.
	Gates     map[string]Gate `json:"gates,omitempty"`
	Behaviour Behaviour       `json:"behaviour"`

	// Drift explains each unknown in a release that was read from source.
	Drift []Drift `json:"-"`
}

// Gate is a feature gate.
type Gate struct {
	Default bool `json:"default"`
	// Variable is the clusterctl variable that sets it, if the manifest has one.
	Variable string `json:"variable,omitempty"`
}

// SkipModelGate stops CAPZ from choosing machines for deletion because they are stale.
const SkipModelGate = "SkipMachinePoolModelReconciliation"

// Strategy holds the CRD's defaults for a pool. An empty value is unknown.
type Strategy struct {
	MaxSurge       string `json:"maxSurge,omitempty"`
	MaxUnavailable string `json:"maxUnavailable,omitempty"`
	DeletePolicy   string `json:"deletePolicy,omitempty"`
}

// Images holds the data behind the default images.
type Images struct {
	Linux   OSImages `json:"linux"`
	Windows OSImages `json:"windows"`
}

// ImageRule names the logic that picks a default image.
type ImageRule string

// The known image rules. Where a rule is set, all the data that it needs is set too.
const (
	// MarketplaceListing takes the newest listed build for the Kubernetes version.
	MarketplaceListing ImageRule = "marketplace-listing"
	// TableThenGallery takes a Marketplace build from a frozen table, or else a community gallery image.
	TableThenGallery ImageRule = "table-then-gallery"
)

// OSImages is the default image rule of one OS, with its data.
type OSImages struct {
	Rule      ImageRule `json:"rule,omitempty"`
	Publisher string    `json:"publisher,omitempty"`
	Offer     string    `json:"offer,omitempty"`
	// DefaultOS is MarketplaceListing's Windows edition where no annotation names one.
	DefaultOS string `json:"defaultOS,omitempty"`

	// The rest is for TableThenGallery. Table maps Kubernetes versions within
	// TableRange to versions of the Marketplace SKU.
	SKU          string            `json:"sku,omitempty"`
	TableRange   string            `json:"tableRange,omitempty"`
	Table        map[string]string `json:"table,omitempty"`
	Gallery      string            `json:"gallery,omitempty"`
	GalleryImage string            `json:"galleryImage,omitempty"`
}

// Answer is yes, no or unknown.
type Answer string

// The answers.
const (
	Unknown Answer = ""
	Yes     Answer = "yes"
	No      Answer = "no"
)

// Logic says whether a piece of CAPZ's code does what this tool models.
type Logic string

// Modelled is the only known Logic; the empty value is unknown.
const Modelled Logic = "modelled"

// ModelFields names the fields whose difference changes a scale set's model.
type ModelFields string

// The known sets of compared fields.
const (
	ImageSizeZones     ModelFields = "image,vmSize,zones"
	ImageSizeZonesTags ModelFields = "image,vmSize,zones,tags"
)

// Staleness says what a machine's image is compared with.
type Staleness string

// The known tests of staleness.
const (
	// BySpecImage compares with the spec as it is written, so some spellings never match.
	BySpecImage Staleness = "spec-image"
	// ByScaleSetImage compares with the scale set's model, both as Azure returns them.
	ByScaleSetImage Staleness = "scale-set-image"
)

// Selection says how the strategy counts and picks a pool's excess machines.
type Selection string

// The known selections.
const (
	// ReadyOnly counts only Ready machines, so an unready surplus machine stays.
	ReadyOnly Selection = "ready-only"
	// AlwaysProtects deletes unready machines first, but for those that may be replacements.
	AlwaysProtects Selection = "unready-first"
	// ProtectsInRollout spares those only while the replicas have not been lowered.
	ProtectsInRollout Selection = "unready-first-by-rollout"
)

// CountsUnready reports whether unready machines count as excess.
func (s Selection) CountsUnready() bool { return s == AlwaysProtects || s == ProtectsInRollout }

// TokenRefresh says when new bootstrap data is written to a scale set.
type TokenRefresh string

// The known ways of refreshing bootstrap data.
const (
	RefreshExternalPools TokenRefresh = "externally-scaled-pools"
	RefreshEveryPool     TokenRefresh = "every-pool"
	RefreshWithNextWrite TokenRefresh = "with-next-write"
)

// DeleteAnnotation says what the delete-machine annotation does.
type DeleteAnnotation string

// The known effects of the annotation.
const (
	AnnotationIgnored    DeleteAnnotation = "ignored"
	AnnotationSortsFirst DeleteAnnotation = "sorts-first"
	AnnotationDeletes    DeleteAnnotation = "deletes"
)

// Behaviour is a release's logic, topic by topic.
type Behaviour struct {
	// ImageChoice: the spec's image wins, else the default for the OS.
	ImageChoice Logic `json:"imageChoice,omitempty"`
	// ImageConversion: how an image is sent to Azure and read back.
	ImageConversion Logic `json:"imageConversion,omitempty"`
	// ModelComparison: what is compared between the live scale set and the wanted one.
	ModelComparison ModelFields `json:"modelComparison,omitempty"`
	// Surge: when the scale set is written, and with what capacity.
	Surge Logic `json:"surge,omitempty"`
	// Staleness: whether a machine is on the latest model.
	Staleness Staleness `json:"staleness,omitempty"`
	// Selection: which machines the strategy picks for deletion.
	Selection Selection `json:"selection,omitempty"`
	// Deletion: when the selection runs, and how its machines are deleted.
	Deletion Logic `json:"deletion,omitempty"`

	DeleteAnnotation DeleteAnnotation `json:"deleteAnnotation,omitempty"`
	TokenRefresh     TokenRefresh     `json:"tokenRefresh,omitempty"`
	// PoolMachines: each instance has a Cluster API Machine, through which it is deleted.
	PoolMachines Answer `json:"poolMachines,omitempty"`
	// TracksDuringOperation: machines follow the scale set while a write is open or failing.
	TracksDuringOperation Answer `json:"tracksDuringOperation,omitempty"`
	// ForgetsFailedOperation: the future of an operation that failed is removed.
	ForgetsFailedOperation Answer `json:"forgetsFailedOperation,omitempty"`
	// MarksFailedInstances: a Failed instance gets a permanent failure mark.
	MarksFailedInstances Answer `json:"marksFailedInstances,omitempty"`
	// ReadyWhileUpdating: the pool stays ready while it scales, so Cluster API keeps following it.
	ReadyWhileUpdating Answer `json:"readyWhileUpdating,omitempty"`
	// ReadyWhenFailed: the pool stays ready when its scale set is Failed.
	ReadyWhenFailed Answer `json:"readyWhenFailed,omitempty"`
}

// Topic names a part of a Release that can be unknown.
type Topic string

// The topics that plans depend on. Behaviours that only inspect uses are named by their JSON key.
const (
	TopicLinuxImage      Topic = "linuxImage"
	TopicWindowsImage    Topic = "windowsImage"
	TopicImageChoice     Topic = "imageChoice"
	TopicImageConversion Topic = "imageConversion"
	TopicModelComparison Topic = "modelComparison"
	TopicSurge           Topic = "surge"
	TopicStaleness       Topic = "staleness"
	TopicSelection       Topic = "selection"
	TopicDeletion        Topic = "deletion"
	TopicStrategy        Topic = "strategy"
	TopicGates           Topic = "gates"
	TopicVersions        Topic = "versions"
)

// Drift is one function or value of a source tree that is not what this tool models.
type Drift struct {
	Topic Topic
	// Name is the function, such as "VMSS.HasModelChanges", or the value.
	Name string
	// File is relative to the tree; empty when Name was not found.
	File string
	// Why is a short predicate: "changed", "is missing", "is not a constant".
	Why string
}

// SkipsStale reports whether SkipModelGate is on when the release runs with the given gates, which may be nil.
func (r Release) SkipsStale(given map[string]bool) bool {
	gate, has := r.Gates[SkipModelGate]
	if on, set := given[SkipModelGate]; set {
		return on && (has || r.Gates == nil)
	}
	return gate.Default
}
