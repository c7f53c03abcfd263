package sourcetree

import (
	_ "embed" // for fingerprints.json
	"encoding/json"

	"github.com/capz-doctor/capz-doctor/internal/rules/release"
)

//go:embed fingerprints.json
var recorded []byte

// Fingerprints holds the reviewed forms of each function. A key is
// "folder.Function" or "folder.Type.Method", then "#part" if only a part is watched.
type Fingerprints map[string][]Fingerprint

// Fingerprint is one form of a function that does what this tool models.
type Fingerprint struct {
	Hash string `json:"hash"`
	// Since is the first release that had it.
	Since string `json:"since"`
	// Means holds the behaviours that this form decides, such as tokenRefresh: every-pool.
	Means map[release.Topic]string `json:"means,omitempty"`
	// GalleryImage is a pattern that the default image's name must match, if this form is only right for some.
	GalleryImage string `json:"galleryImage,omitempty"`
	// Note says how it differs from the form before.
	Note string `json:"note,omitempty"`
}

// Recorded returns the fingerprints that this binary knows.
func Recorded() Fingerprints {
	var known Fingerprints
	if err := json.Unmarshal(recorded, &known); err != nil {
		panic("the embedded fingerprints.json is broken: " + err.Error())
	}
	return known
}

// Choices returns the values that a fingerprint's Means may give a topic. It
// is empty for a topic that is simply modelled once all its functions are recorded.
func Choices(topic release.Topic) []string {
	switch topic {
	case release.TopicLinuxImage, release.TopicWindowsImage:
		return []string{string(release.MarketplaceListing), string(release.TableThenGallery)}
	case release.TopicModelComparison:
		return []string{string(release.ImageSizeZones), string(release.ImageSizeZonesTags)}
	case release.TopicStaleness:
		return []string{string(release.BySpecImage), string(release.ByScaleSetImage)}
	case release.TopicSelection:
		return []string{string(release.ReadyOnly), string(release.AlwaysProtects), string(release.ProtectsInRollout)}
	case topicDeleteAnnotation:
		return []string{string(release.AnnotationIgnored), string(release.AnnotationSortsFirst), string(release.AnnotationDeletes)}
	case topicTokenRefresh:
		return []string{string(release.RefreshExternalPools), string(release.RefreshEveryPool), string(release.RefreshWithNextWrite)}
	case topicPoolMachines, topicTracks, topicForgets, topicMarksFailed, topicReady, topicReadyFailed:
		return []string{string(release.Yes), string(release.No)}
	}
	return nil
}
