package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/capz-doctor/capz-doctor/pkg/report"
	"github.com/capz-doctor/capz-doctor/pkg/snapshot"
)

// reporting is what inspect, plan-upgrade, preflight and verify have in common.
type reporting struct {
	sourceFlags
	outputFlags
	wait waitFlags
	// query turns the command's flags into the options of a public package.
	query func(ctx context.Context) (*snapshot.Query, error)
	// finish, if set, sees the report before it is written.
	finish func(*report.Report) error
}

// attach adds the shared flags after the command's own, and makes the command run.
func (c *reporting) attach(a *app, cmd *cobra.Command, failOn string) *cobra.Command {
	c.outputFlags.register(cmd, failOn)
	c.sourceFlags.register(a, cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return c.run(a, cmd) }
	return cmd
}

func (c *reporting) run(a *app, cmd *cobra.Command) error {
	if err := c.sourceFlags.parse(a); err != nil {
		return err
	}
	if err := c.wait.check(cmd, c.source.Live()); err != nil {
		return err
	}
	// Waivers expire by the calendar, and not by the age of a saved file.
	if err := c.outputFlags.parse(cmp.Or(c.source.Now, c.source.Clock)); err != nil {
		return err
	}
	if err := a.inputFiles(cmd).check(c.reportPaths()...); err != nil {
		return fmt.Errorf("--report: %w", err)
	}
	ctx, cancel := c.withTimeout(cmd.Context())
	defer cancel()
	query, err := c.query(ctx)
	if err != nil {
		return err
	}
	if c.policy.PlannedOnly && query.OnlyInspects() {
		return errors.New("--fail-scope plan can never fail with nothing to plan; give --to, --kubernetes-version or --with, or leave it out")
	}
	var r *report.Report
	if c.wait.limit > 0 {
		// --timeout then bounds each read, and not the wait.
		r, err = c.await(cmd.Context(), a, cmd, query)
	} else {
		_, r, err = c.answer(ctx, a, cmd.Name(), query)
	}
	if err != nil {
		return err
	}
	if c.finish != nil {
		if err := c.finish(r); err != nil {
			return err
		}
	}
	return c.emit(a, r)
}
