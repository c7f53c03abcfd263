package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/capz-doctor/capz-doctor/internal/output/render"
	"github.com/capz-doctor/capz-doctor/internal/text"
	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/pkg/snapshot"
)

func (a *app) planUpgrade() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan-upgrade",
		Short: "Predict which nodes an upgrade or a change replaces, and how to stop it",
		Long: `plan-upgrade replays CAPZ's own rules on each pool, for a provider release (--to),
a Kubernetes version, proposed manifests (--with), or any mix of them.`,
		Example: `  capz-doctor plan-upgrade --to v1.18.0
  capz-doctor plan-upgrade --to v1.18.0 --write-pins pins/ --report markdown=runbook.md
  capz-doctor plan-upgrade --with manifests/`,
		Args: cobra.NoArgs,
	}
	var flags planFlags
	var pinFolder string
	flags.register(a, cmd)
	cmd.Flags().StringVar(&pinFolder, "write-pins", "", "write each pin as a patch for kubectl and kustomize into `DIR`")
	command := &reporting{}
	command.query = func(ctx context.Context) (*snapshot.Query, error) {
		return flags.query(ctx, cmd, &command.sourceFlags)
	}
	command.finish = func(r *report.Report) error {
		if pinFolder == "" {
			return nil
		}
		written, err := writePins(pinFolder, r)
		if err != nil {
			return fmt.Errorf("--write-pins: %w", err)
		}
		a.tell("wrote %s to %s", text.Count(written, "pin"), pinFolder)
		return nil
	}
	return command.attach(a, cmd, "never")
}

func writePins(folder string, r *report.Report) (int, error) {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return 0, err
	}
	written := 0
	for _, pool := range r.Pools {
		if pool.Plan == nil || pool.Plan.Pin == nil {
			continue
		}
		name, content, err := render.PinFile(pool)
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, name), content, 0o644)
		}
		if err != nil {
			return written, err
		}
		written++
	}
	return written, nil
}
