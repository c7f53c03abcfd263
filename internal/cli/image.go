package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/capz-doctor/capz-doctor/internal/analysis"
	"github.com/capz-doctor/capz-doctor/internal/output/gate"
	"github.com/capz-doctor/capz-doctor/internal/output/render"
	"github.com/capz-doctor/capz-doctor/internal/rules/image"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/rules/sourcetree"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

type imageOptions struct {
	capz, source, assume string
	system               string
	request              image.Request
}

type imageAnswer struct {
	ImageReference report.Image `json:"imageReference"`
	Rule           string       `json:"rule"`
	// VersionFromListing is true when the reference lacks its version, which only the Marketplace can tell.
	VersionFromListing bool `json:"versionFromListing,omitempty"`
	// Knowledge is catalogue, source or assumed.
	Knowledge string `json:"knowledge"`
	Assumed   string `json:"assumed,omitempty"`
}

func (a *app) image() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "image --capz RELEASE --kubernetes-version VERSION",
		Short:   "Show a release's default image, and the rule that chose it",
		Example: "  capz-doctor image --capz v1.18.0 --kubernetes-version v1.30.3 --os windows --windows-server-version windows-2022",
		Args:    cobra.NoArgs,
	}
	o, flags := &imageOptions{}, cmd.Flags()
	flags.StringVar(&o.capz, "capz", "", "the CAPZ `RELEASE`")
	flags.StringVar(&o.request.KubernetesVersion, "kubernetes-version", "", "the Kubernetes `VERSION`")
	flags.StringVar(&o.system, "os", "linux", "the `OS`: linux or windows")
	flags.StringVar(&o.request.WindowsServerVersion, "windows-server-version", "", "the windowsServerVersion annotation's `VALUE`")
	flags.StringVar(&o.request.Runtime, "runtime", "", "the runtime annotation's `VALUE`")
	flags.StringVar(&o.source, "capz-source", "", "take the release's behaviour from the CAPZ source tree in `DIR`")
	flags.StringVar(&o.assume, "assume-release", "", "treat an unknown release or a fork's tag as this `RELEASE`")
	complete(cmd, "capz", a.versions()...)
	complete(cmd, "assume-release", a.versions()...)
	complete(cmd, "os", "linux", "windows")
	return reference(a, cmd, func([]string) (imageAnswer, error) {
		if !flags.Changed("kubernetes-version") {
			return imageAnswer{}, errors.New("--kubernetes-version is required, such as --kubernetes-version v1.30.3")
		}
		return o.resolve(a)
	}, imageAnswer.text)
}

func (o *imageOptions) release(a *app) (rel release.Release, knowledge string, err error) {
	rel, known := a.catalogue.Find(o.capz)
	switch _, unparsed := release.Parse(o.capz); {
	case o.source != "" && o.assume != "":
		return rel, "", errors.New("--capz-source and --assume-release both say how the release behaves; give one")
	case o.source != "":
		rel, err = sourcetree.ReadDir(o.source, cmp.Or(o.capz, analysis.SourceName))
		return rel, "source", err
	case o.capz == "":
		return rel, "", errors.New("--capz is required, such as --capz " + a.catalogue.Newest().Version)
	case known:
		return rel, "catalogue", nil
	case o.assume != "":
		rel, _ = a.catalogue.Find(o.assume)
		return rel, "assumed", analysis.ValidateAssume(a.catalogue, o.assume)
	case unparsed != nil:
		return rel, "", fmt.Errorf("--capz: %w", unparsed)
	}
	return rel, "", fmt.Errorf("%s is not in the catalogue, which covers %s to %s; pass --capz-source or --assume-release",
		rel.Version, a.catalogue.Oldest().Version, a.catalogue.Newest().Version)
}

func (o *imageOptions) resolve(a *app) (imageAnswer, error) {
	if err := oneOf("--os", strings.ToLower(o.system), "linux", "windows"); err != nil {
		return imageAnswer{}, err
	}
	o.request.Windows = strings.EqualFold(o.system, "windows")
	rel, knowledge, err := o.release(a)
	if err != nil {
		return imageAnswer{}, err
	}
	choice, err := image.Default(rel, o.request)
	if errors.Is(err, image.ErrUnknownRule) || rel.Behaviour.ImageChoice == "" || rel.Behaviour.ImageConversion == "" {
		a.exitCode = gate.ExitIncomplete
		return imageAnswer{}, fmt.Errorf("the default image is unknown: in that source, %s", strings.Join(rel.DriftIn(
			release.TopicLinuxImage, release.TopicWindowsImage, release.TopicImageChoice, release.TopicImageConversion), "; "))
	}
	if err != nil {
		return imageAnswer{}, fmt.Errorf("CAPZ %s resolves no image: %w", rel.Version, err)
	}
	deployed, _ := image.Deploy(choice.Spec)
	answer := imageAnswer{ImageReference: deployed.Reference, Rule: choice.Rule, VersionFromListing: choice.ListingPrefix != "", Knowledge: knowledge}
	if knowledge == "assumed" {
		answer.Assumed = rel.Version
	}
	return answer, nil
}

func (i imageAnswer) text() string {
	reference := i.ImageReference.String()
	if i.VersionFromListing {
		reference += "<from the Marketplace listing>"
	}
	knowledge := map[string]string{"catalogue": "the catalogue", "source": "the source tree", "assumed": "ASSUMED to behave like " + i.Assumed}[i.Knowledge]
	return strings.Join(render.Align([][]string{{"Image:", reference}, {"Is:", image.Label(i.ImageReference)}, {"Rule:", i.Rule}, {"From:", knowledge}}), "\n")
}
