package main

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/cli/dryrun"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/store/bus"
)

func tryCommand(g *globals) *cobra.Command {
	var chosen subject
	var eventID string
	cmd := &cobra.Command{
		Use: "try FLOW SAMPLE", Short: "Show the key, the rules' verdict and each request, sending nothing",
		Example: "  motlan try stock-slip sample.json\n  motlan try stock-slip --event ID",
		Args: func(cmd *cobra.Command, args []string) error {
			if eventID != "" {
				return cobra.ExactArgs(1)(cmd, args)
			}
			return cobra.ExactArgs(2)(cmd, args)
		},
	}
	r := &remote{Command: cmd}
	r.addFlags()
	chosen.addFlags(cmd)
	cmd.Flags().StringVar(&eventID, "event", "", "a stored event's `id`, in place of SAMPLE")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		c, err := g.load()
		if err != nil {
			return err
		}
		var f flow.Flow
		var event bus.Event
		if eventID == "" {
			f, event, err = chosen.sampleEvent(c, args[0], args[1])
		} else if err = r.connect(g); err == nil {
			f, event, err = chosen.storedEvent(r, c, args[0], eventID)
		}
		if err != nil {
			return err
		}
		report := dryrun.Of(f, event)
		return errors.Join(printReport(cmd.OutOrStdout(), report, r.asJSON), report.Err())
	}
	return cmd
}

func (s subject) sampleEvent(c *config.Config, name, path string) (f flow.Flow, event bus.Event, err error) {
	if f, err = s.flow(c, name); err != nil {
		return f, event, err
	}
	webhook, err := s.sample(f, path)
	if err == nil {
		event, err = webhook.Event(time.Now())
	}
	return f, event, err
}

func (s subject) storedEvent(r *remote, c *config.Config, name, id string) (f flow.Flow, event bus.Event, err error) {
	stored, err := r.Event(r.Context(), id)
	if err != nil {
		return f, event, err
	}
	s.shop = cmp.Or(s.shop, stored.Shop)
	switch f, err = s.flow(c, name); {
	case err != nil:
		return f, event, err
	case stored.Source != f.On.Source:
		return f, event, fmt.Errorf("the event came from %s, and %s listens to %s", stored.Source, name, f.On.Source)
	case stored.Unreadable != "":
		return f, event, errors.New("the event's body cannot be read: " + stored.Unreadable)
	}
	fmt.Fprintln(r.ErrOrStderr(), "The API masks personal data, so the flow sees *** in its place.")
	return f, bus.Event{
		Shop: f.Shop.ID(), Source: stored.Source, Type: cmp.Or(s.eventType, stored.Type), Body: stored.Body,
		ID: stored.ID, ReceivedAt: stored.ReceivedAt,
	}, nil
}
