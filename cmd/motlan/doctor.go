package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/cli/doctor"
	"github.com/motlan/motlan/internal/cli/input"
)

func doctorCommand(g *globals) *cobra.Command {
	var listen, shop string
	var scope doctor.Scope
	cmd := &cobra.Command{
		Use: "doctor", Short: "Print each webhook URL, try each login, and send a test alert", Args: cobra.NoArgs,
		Long: "Print each webhook URL, ask the service, try each login, and send a test alert to the watchdog's `notify`.\n" +
			"A shop's own `notify` gets one only with --shop or --chats.\n" +
			"No step is run, so nothing is written to a destination.",
	}
	r := &remote{Command: cmd}
	r.addFlags()
	cmd.Flags().StringVar(&listen, "listen", "", "the `address` for webhooks, in place of server.listen")
	cmd.Flags().StringVar(&shop, "shop", "", "check only this shop, and send the test alert to its notify")
	cmd.Flags().BoolVar(&scope.Chats, "chats", false, "also send the test alert to every shop's notify")
	cmd.RunE = func(*cobra.Command, []string) error {
		c, err := g.load()
		if err != nil {
			return err
		}
		c.Server.Listen = cmp.Or(listen, c.Server.Listen)
		if scope.Shop = c.Shops[shop]; shop != "" && scope.Shop == nil {
			return fmt.Errorf("there is no shop %q; the shops are: %s", shop, strings.Join(input.Names(c, "shop", ""), ", "))
		}
		result := doctor.Run(cmd.Context(), c, scope, func(ctx context.Context) error {
			if err := r.connect(g); err != nil {
				return err
			}
			_, err := r.Status(ctx)
			return err
		})
		result.Checks = append(result.Checks, doctor.CheckStore(cmd.Context(), c, func(ctx context.Context) (api.LossList, error) {
			if err := r.connect(g); err != nil {
				return api.LossList{}, err
			}
			return r.Losses(ctx)
		})...)
		return errors.Join(printResult(cmd.OutOrStdout(), result, r.asJSON), result.Err())
	}
	return cmd
}
