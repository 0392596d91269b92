package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/cli/input"
)

func sendCommand(g *globals) *cobra.Command {
	var chosen input.Choice
	var url string
	var asJSON bool
	cmd := &cobra.Command{
		Use: "send SHOP SOURCE FILE", Short: "Sign and post a sample as the platform would", Args: cobra.ExactArgs(3),
		Long: "Sign and post a sample as the platform would. The running flows treat it as a real one, and write.",
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := g.load()
			if err != nil {
				return err
			}
			webhook, err := chosen.Webhook(c, args[0], args[1], args[2])
			if err != nil {
				return err
			}
			answer, err := webhook.Post(cmd.Context(), cmp.Or(url, c.Server.Listen))
			if err != nil {
				return err
			}
			return errors.Join(answer.Err(), printResult(cmd.OutOrStdout(), answer, asJSON))
		},
	}
	cmd.Flags().StringVar(&chosen.EventType, "type", "", "the `event` type, in place of the first that the source's flows take")
	contentTypeFlag(cmd, &chosen)
	cmd.Flags().StringVar(&url, "url", "", "the receiver's `address` or the webhook's URL, in place of server.listen")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
