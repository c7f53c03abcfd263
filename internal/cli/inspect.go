package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/capz-doctor/capz-doctor/pkg/snapshot"
)

func (a *app) inspect() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inspect [NAME]",
		Short: "Show what is wrong now, why, and what is safe to do",
		Long: `inspect puts Kubernetes and Azure side by side, and names one cause for each pool.
NAME is a cluster, pool, machine or node; with it, every instance is shown.`,
		Example: `  capz-doctor inspect
  capz-doctor inspect workers000002 --read-nodes
  capz-doctor inspect -f saved/ -o json`,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: cobra.NoFileCompletions,
	}
	var stuckAfter time.Duration
	registerStuckAfter(cmd, &stuckAfter)
	command := &reporting{}
	command.query = func(context.Context) (*snapshot.Query, error) {
		return command.inspectQuery(cmd.Flags().Arg(0), stuckAfter)
	}
	return command.attach(a, cmd, "never")
}
