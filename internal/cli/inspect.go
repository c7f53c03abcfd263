package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/capz-doctor/capz-doctor/internal/analysis"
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
	var options analysis.Inspect
	registerStuckAfter(cmd, &options)
	command := &reporting{prepare: func(_ context.Context, request *analysis.Request) error {
		options.Name, request.Inspect = cmd.Flags().Arg(0), &options
		return nil
	}}
	return command.attach(a, cmd, "never")
}
