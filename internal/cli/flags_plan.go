package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/capz-doctor/capz-doctor/internal/analysis"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/checks"
	"github.com/capz-doctor/capz-doctor/internal/rules/release"
	"github.com/capz-doctor/capz-doctor/internal/rules/sourcetree"
	"github.com/capz-doctor/capz-doctor/internal/source"
	"github.com/capz-doctor/capz-doctor/internal/source/files"
)

// planFlags say what to plan.
type planFlags struct {
	to, coreTo        string
	gates             []string
	kubernetesVersion string
	with              []string
	capzSource        string
}

func (p *planFlags) register(a *app, cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&p.to, "to", "", "the CAPZ `RELEASE` to upgrade to")
	flags.StringVar(&p.kubernetesVersion, "kubernetes-version", "", "plan moving every pool to this Kubernetes `VERSION`")
	flags.StringArrayVar(&p.with, "with", nil, "lay the proposed manifests at `PATH` over the observed state (repeatable)")
	flags.StringSliceVar(&p.gates, "feature-gates", nil, "the target's feature gates, as `K=V,...` (default: the worse of today's and the target's)")
	flags.StringVar(&p.coreTo, "core-to", "", "the Cluster API `VERSION` that the upgrade brings")
	flags.StringVar(&p.capzSource, "capz-source", "", "take the target's behaviour from the CAPZ source tree in `DIR`")
	complete(cmd, "to", a.versions()...)
	complete(cmd, "feature-gates", release.SkipModelGate+"=true", release.SkipModelGate+"=false")
}

// load returns the plan that the flags ask for, or nil for none.
func (p *planFlags) load(ctx context.Context, cmd *cobra.Command, source source.Source) (*analysis.Plan, error) {
	// An empty variable in a pipeline must not turn an upgrade gate into a health check.
	for _, name := range []string{"to", "kubernetes-version", "capz-source"} {
		if flag := cmd.Flags().Lookup(name); flag.Changed && flag.Value.String() == "" {
			return nil, fmt.Errorf("--%s is empty; give it a value, or leave it out", name)
		}
	}
	if p.to+p.kubernetesVersion+p.capzSource == "" && len(p.with) == 0 {
		if len(p.gates) > 0 || p.coreTo != "" {
			return nil, errors.New("--feature-gates and --core-to describe a target; name it with --to")
		}
		return nil, nil
	}
	plan := &analysis.Plan{To: p.to, CoreTo: p.coreTo}
	if p.kubernetesVersion != "" {
		plan.KubernetesVersion = "v" + strings.TrimPrefix(p.kubernetesVersion, "v")
	}
	for _, pair := range p.gates {
		name, text, _ := strings.Cut(pair, "=")
		on, err := strconv.ParseBool(strings.TrimSpace(text))
		if err != nil {
			return nil, fmt.Errorf("--feature-gates: write %q as NAME=true or NAME=false", pair)
		}
		if plan.Gates == nil {
			plan.Gates = map[string]bool{}
		}
		plan.Gates[strings.TrimSpace(name)] = on
	}
	if p.capzSource != "" {
		rel, err := sourcetree.ReadDir(p.capzSource, cmp.Or(p.to, analysis.SourceName))
		if err != nil {
			return nil, fmt.Errorf("--capz-source: %w", err)
		}
		plan.Source = &rel
	}
	if len(p.with) == 0 {
		return plan, nil
	}
	if slices.Contains(p.with, "-") && slices.Contains(source.Paths, "-") {
		return nil, errors.New("-f and --with cannot both read standard input; put one in a file")
	}
	options := source.Files
	options.Fragments = true
	var err error
	if plan.Manifests, err = files.Load(ctx, p.with, options); err != nil {
		return nil, fmt.Errorf("--with: %w", err)
	}
	return plan, nil
}

func registerStuckAfter(cmd *cobra.Command, inspect *analysis.Inspect) {
	cmd.Flags().DurationVar(&inspect.StuckAfter, "stuck-after", checks.DefaultStuckAfter, "how long an operation, a join or a deletion may take")
}
