package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/capz-doctor/capz-doctor/internal/analysis"
	"github.com/capz-doctor/capz-doctor/internal/source/files"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

func (a *app) verify() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify --before SNAPSHOT",
		Short: "Compare the nodes that were replaced with a snapshot's prediction",
		Long: `verify lists, for each pool, the nodes that were predicted and the nodes that were replaced.
It tells a roll from a scale-in or an eviction, and says when a roll is still under way.
It keeps to the snapshot's scope unless given another.`,
		Example: "  capz-doctor verify --before before.json.gz",
		Args:    cobra.NoArgs,
	}
	var before string
	cmd.Flags().StringVar(&before, "before", "", "the `SNAPSHOT` taken before the change")
	command := &reporting{}
	command.prepare = func(ctx context.Context, request *analysis.Request) (err error) {
		if before == "" {
			return errors.New("--before is required; make one ahead of the change with capz-doctor snapshot --output-file FILE")
		}
		if request.Before, err = files.Load(ctx, []string{before}, command.source.Files); err != nil {
			return fmt.Errorf("--before: %w", err)
		}
		request.Scope = request.Before.Scope.Within(request.Scope)
		return nil
	}
	return command.attach(a, cmd, string(report.Error))
}
