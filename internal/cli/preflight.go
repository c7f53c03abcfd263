package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/capz-doctor/capz-doctor/pkg/plan"
	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/pkg/snapshot"
)

func (a *app) preflight() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "preflight",
		Short: "Inspect and plan from one read, as a CI gate",
		Long: `preflight runs inspect and plan-upgrade on one read, and gives one exit code.
With nothing to plan it is a health gate. Its last line says why it passed or failed.`,
		Example: `  capz-doctor preflight --to v1.18.0 --waivers waivers.yaml --report junit=capz.xml
  capz-doctor preflight --with manifests/ --fail-scope plan -o github`,
		Args: cobra.NoArgs,
	}
	flags := planFlags{options: plan.Options{Inspect: true}}
	flags.register(a, cmd)
	registerStuckAfter(cmd, &flags.options.StuckAfter)
	command := &reporting{}
	command.wait.register(cmd, "the run would pass")
	command.query = func(ctx context.Context) (*snapshot.Query, error) {
		return flags.query(ctx, cmd, &command.sourceFlags)
	}
	return command.attach(a, cmd, string(report.Error))
}
