package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/capz-doctor/capz-doctor/internal/analysis"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// reporting is what inspect, plan-upgrade, preflight and verify have in common.
type reporting struct {
	sourceFlags
	outputFlags
	// prepare adds the command's analyses to the request.
	prepare func(ctx context.Context, request *analysis.Request) error
	// finish, if set, sees the report before it is written.
	finish func(*report.Report) error
}

// attach adds the shared flags after the command's own, and makes the command run.
func (c *reporting) attach(a *app, cmd *cobra.Command, failOn string) *cobra.Command {
	c.outputFlags.register(cmd, failOn)
	c.sourceFlags.register(a, cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := c.sourceFlags.parse(a); err != nil {
			return err
		}
		// Waivers expire by the calendar, and not by the age of a saved file.
		if err := c.outputFlags.parse(cmp.Or(c.source.Now, c.source.Clock)); err != nil {
			return err
		}
		ctx, cancel := c.bound(cmd.Context())
		defer cancel()
		request := c.request(a, cmd.Name())
		if err := c.prepare(ctx, &request); err != nil {
			return err
		}
		if request.Inspect != nil && request.Inspect.StuckAfter <= 0 {
			return errors.New("--stuck-after must be positive, such as 30m")
		}
		_, r, err := c.collect(ctx, a, request)
		if err == nil && c.finish != nil {
			err = c.finish(r)
		}
		if err != nil {
			return err
		}
		return c.emit(a, r)
	}
	return cmd
}
