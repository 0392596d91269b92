package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/cli/display"
	"github.com/motlan/motlan/internal/cli/input"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/dryrun"
)

func tryCommand(g *globals) *cobra.Command {
	var chosen input.Choice
	var eventID string
	cmd := &cobra.Command{
		Use: "try FLOW SAMPLE...", Short: "Show the key, which rules pass, and each request, sending nothing",
		Long: "Show the key, which rules pass, and each request, sending nothing.\n" +
			"Several samples come in order, so a later one edits or cancels the order of an earlier one.\n" +
			"Write EVENT=FILE to name a sample's event, and SOURCE=FILE for the record that a step waits for.",
		Example: "  motlan try stock-slip sample.json\n" +
			"  motlan try stock-slip sample.json edited.json orders/cancelled=cancelled.json\n" +
			"  motlan try stock-slip --event ID",
		Args: func(cmd *cobra.Command, args []string) error {
			if eventID != "" {
				return cobra.ExactArgs(1)(cmd, args)
			}
			return cobra.MinimumNArgs(2)(cmd, args)
		},
	}
	r := &remote{Command: cmd}
	r.addFlags()
	choiceFlags(cmd, &chosen)
	cmd.Flags().StringVar(&eventID, "event", "", "a stored event's `id`, in place of SAMPLE")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		c, err := g.load()
		if err != nil {
			return err
		}
		if eventID == "" {
			return trySamples(cmd, c, chosen, args, r.asJSON)
		}
		if err := r.connect(g); err != nil {
			return err
		}
		return tryEvent(r, c, chosen, args[0], eventID)
	}
	return cmd
}

func trySamples(cmd *cobra.Command, c *config.Config, chosen input.Choice, args []string, asJSON bool) error {
	f, err := chosen.Flow(c, args[0])
	if err != nil {
		return err
	}
	samples, err := chosen.Samples(f, args[1:])
	if err != nil {
		return err
	}
	if len(samples) == 1 {
		result := dryrun.Of(f, samples[0].Event)
		return errors.Join(printWith(display.Tried, cmd.OutOrStdout(), result, asJSON), result.Err())
	}
	series := dryrun.OfSeries(f, samples...)
	return errors.Join(printWith(display.TriedSeries, cmd.OutOrStdout(), series, asJSON), series.Err())
}

func choiceFlags(cmd *cobra.Command, chosen *input.Choice) {
	cmd.Flags().StringVar(&chosen.Shop, "shop", "", "the shop, where several use the flow")
	cmd.Flags().StringVar(&chosen.EventType, "type", "", "the first sample's `event` type, in place of the flow's first")
	contentTypeFlag(cmd, chosen)
}

func contentTypeFlag(cmd *cobra.Command, chosen *input.Choice) {
	cmd.Flags().StringVar(&chosen.ContentType, "content-type", "", "the Content-Type `header` of a sample that is a form")
}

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
