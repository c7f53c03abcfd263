package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/capz-doctor/capz-doctor/pkg/plan"
	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/pkg/snapshot"
)

func (a *app) verify() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify --before SNAPSHOT",
		Short: "Compare the nodes that were replaced with a snapshot's prediction",
		Long: `verify lists, for each group, the nodes that were predicted and the nodes that were replaced.
It tells a roll from a scale-in or an eviction, and says when a roll is still under way.
It keeps to the snapshot's scope unless given another.`,
		Example: "  capz-doctor verify --before before.json.gz --wait 2h",
		Args:    cobra.NoArgs,
	}
	var before string
	cmd.Flags().StringVar(&before, "before", "", "the `SNAPSHOT` taken before the change")
	command := &reporting{}
	command.wait.register(cmd, "the predicted release runs, its rolls have ended and the run would pass")
	command.query = func(ctx context.Context) (*snapshot.Query, error) {
		if before == "" {
			return nil, errors.New("--before is required; make one ahead of the change with capz-doctor snapshot --output-file FILE")
		}
		earlier, err := command.load(ctx, "--before", snapshot.Options{}, before)
		if err != nil {
			return nil, err
		}
		return plan.VerifyOptions{
			Before:    earlier,
			Namespace: command.scope.Namespace, ClusterName: command.scope.Cluster, Selector: command.scope.Selector,
			From: command.from, AssumeRelease: command.assume, RequireAzure: command.requireAzure,
		}.Query()
	}
	return command.attach(a, cmd, string(report.Error))
}
