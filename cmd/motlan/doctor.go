package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/cli/doctor"
)

func doctorCommand(g *globals) *cobra.Command {
	var listen string
	cmd := &cobra.Command{
		Use: "doctor", Short: "Print each webhook URL, try each login, and send a test alert", Args: cobra.NoArgs,
		Long: "Print each webhook URL, ask the service, try each login, and send a test alert to each `notify` channel.\n" +
			"No step is run, so nothing is written to a destination.",
	}
	r := &remote{Command: cmd}
	r.addFlags()
	cmd.Flags().StringVar(&listen, "listen", "", "the `address` for webhooks, in place of server.listen")
	cmd.RunE = func(*cobra.Command, []string) error {
		c, err := g.load()
		if err != nil {
			return err
		}
		c.Server.Listen = cmp.Or(listen, c.Server.Listen)
		result := doctor.Examine(cmd.Context(), c, func(ctx context.Context) error {
			if err := r.connect(g); err != nil {
				return err
			}
			_, err := r.Status(ctx)
			return err
		})
		return errors.Join(printResult(cmd.OutOrStdout(), result, r.asJSON), result.Err())
	}
	return cmd
}
