package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/capz-doctor/capz-doctor/internal/analysis"
	"github.com/capz-doctor/capz-doctor/pkg/report"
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
	var plan planFlags
	var inspect analysis.Inspect
	plan.register(a, cmd)
	registerStuckAfter(cmd, &inspect)
	command := &reporting{}
	command.prepare = func(ctx context.Context, request *analysis.Request) (err error) {
		request.Inspect = &inspect
		request.Plan, err = plan.load(ctx, cmd, command.source)
		return err
	}
	return command.attach(a, cmd, string(report.Error))
}
