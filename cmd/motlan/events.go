package main

import (
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/cli/display"
	"github.com/motlan/motlan/internal/cli/input"
)

func eventsCommand(g *globals) *cobra.Command {
	var q api.EventQuery
	cmd := &cobra.Command{
		Use: "events [TEXT]", Short: "List what arrived, and what became of it and why", Args: cobra.ArbitraryArgs,
		Example: "  motlan events 1234    why did order 1234 do nothing?",
	}
	cmd.Flags().StringVar(&q.Shop, "shop", "", "only this shop")
	cmd.Flags().StringVar(&q.Source, "source", "", "only this source")
	cmd.Flags().StringVar(&q.Q, "q", "", "part of an order's key or label, or an event's id; the same as TEXT")
	cmd.Flags().BoolVar(&q.Rejected, "rejected", false, "list the requests that failed verification instead")
	pageFlags(cmd, &q.Page)
	cmd.AddCommand(eventCommand(g), rerunCommand(g))
	return remoteCommand(g, cmd, func(r *remote, args []string) error {
		q.Q = cmp.Or(q.Q, strings.Join(args, " "))
		readable := display.Events
		if q.Rejected {
			readable = display.Rejections
		}
		return printer(r, readable)(r.Events(r.Context(), q))
	})
}

func eventCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "show ID", Short: "Show one event with its masked body", Args: cobra.ExactArgs(1)}
	return remoteCommand(g, cmd, func(r *remote, args []string) error {
		return printer(r, display.Event)(r.Event(r.Context(), args[0]))
	})
}

func rerunCommand(g *globals) *cobra.Command {
	var rerun api.Rerun
	cmd := &cobra.Command{
		Use: "rerun SHOP FLOW", Short: "Run stored events through a flow that was added later", Args: cobra.ExactArgs(2),
	}
	cmd.Flags().StringVar(&rerun.Since, "since", "", "a date in the shop's time zone, an RFC 3339 time, or an age such as 3d")
	cmd.Flags().BoolVar(&rerun.DryRun, "dry-run", false, "count the runs and start none")
	return remoteCommand(g, cmd, func(r *remote, args []string) error {
		if rerun.Since == "" {
			return input.UsageError{Err: errors.New("say how far back to go, as in --since 3d or --since 2027-03-01")}
		}
		readable := func(out io.Writer, result api.RerunResult) { display.Rerun(out, result, rerun.DryRun) }
		return printer(r, readable)(r.Rerun(r.Context(), args[0], args[1], rerun))
	})
}

func reverifyCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use: "reverify SHOP SOURCE", Short: "Admit the rejected requests that the current secrets verify",
		Args: cobra.ExactArgs(2),
	}
	discard := cmd.Flags().Bool("discard", false, "remove them for good, and admit none")
	return remoteCommand(g, cmd, func(r *remote, args []string) error {
		if *discard {
			return printer(r, display.Discarded)(r.DiscardRejected(r.Context(), args[0], args[1]))
		}
		return printer(r, display.Reverified)(r.Reverify(r.Context(), args[0], args[1]))
	})
}
