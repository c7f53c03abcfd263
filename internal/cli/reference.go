package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/capz-doctor/capz-doctor/internal/output/render"
)

var referenceFormats = []string{render.Table, render.JSON, render.YAML}

// reference makes a command that prints a value as text, JSON or YAML.
func reference[T any](a *app, cmd *cobra.Command, compute func(args []string) (T, error), text func(T) string) *cobra.Command {
	format := cmd.Flags().StringP("output", "o", render.Table, "the `FORMAT`: "+strings.Join(referenceFormats, ", "))
	complete(cmd, "output", referenceFormats...)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if err := oneOf("-o", *format, referenceFormats...); err != nil {
			return err
		}
		value, err := compute(args)
		if err != nil {
			return err
		}
		if *format != render.Table {
			return render.Data(a.Stdout, value, *format)
		}
		_, err = fmt.Fprintln(a.Stdout, text(value))
		return err
	}
	return cmd
}
