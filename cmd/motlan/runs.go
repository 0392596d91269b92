package main

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/cli/display"
)

const (
	aboutRun   = "RUN is a run's id, or an order's key or label when that names one run."
	aboutClass = "business, auth, exhausted, unknown, bad_output, missed, config, restored, overdue, approval or changed"
)

func runsCommand(g *globals) *cobra.Command {
	var q api.RunQuery
	cmd := &cobra.Command{Use: "runs [TEXT]", Short: "List runs, newest first", Args: cobra.ArbitraryArgs}
	cmd.Long = cmd.Short + ".\nTEXT is part of a key or label, all of a SKU or a slip's number, " +
		"or a buyer's phone number or email address."
	cmd.Flags().StringVar(&q.Shop, "shop", "", "only this shop")
	cmd.Flags().StringVar(&q.Flow, "flow", "", "only this flow")
	cmd.Flags().StringVar(&q.State, "state", "", "new, running, waiting, done, dead or closed")
	cmd.Flags().StringVar(&q.Class, "class", "", aboutClass)
	cmd.Flags().StringVar(&q.Key, "key", "", "only this exact key")
	cmd.Flags().StringVar(&q.Q, "q", "", "the same as TEXT")
	cmd.Flags().StringVar(&q.From, "from", "", "the first day, as 2027-03-01, in the shop's time zone")
	cmd.Flags().StringVar(&q.To, "to", "", "the last day")
	cmd.Flags().BoolVar(&q.Oldest, "oldest", false, "oldest first")
	cmd.Flags().StringVar(&q.Cause, "cause", "", "only this cause, as motlan inbox names it")
	cmd.Flags().StringVar(&q.Batch, "batch", "", "only the runs of this bulk decision")
	pageFlags(cmd, &q.Page)
	file := exportFlag(cmd)
	return remoteCommand(g, cmd, func(r *remote, args []string) error {
		if q.Q = cmp.Or(q.Q, strings.Join(args, " ")); *file != "" {
			return export(r, api.ExportQuery{RunQuery: q}, *file)
		}
		return printer(r, display.Runs)(r.Runs(r.Context(), q))
	})
}

func inboxCommand(g *globals) *cobra.Command {
	var q api.InboxQuery
	cmd := &cobra.Command{Use: "inbox", Short: "List the runs that need a person: dead, awaiting approval, or changed", Args: cobra.NoArgs}
	cmd.Flags().StringVar(&q.Shop, "shop", "", "only this shop")
	cmd.Flags().StringVar(&q.Flow, "flow", "", "only this flow")
	cmd.Flags().StringVar(&q.Class, "class", "", aboutClass)
	file := exportFlag(cmd)
	return remoteCommand(g, cmd, func(r *remote, _ []string) error {
		if *file != "" {
			return export(r, api.ExportQuery{Inbox: true, RunQuery: api.RunQuery{Shop: q.Shop, Flow: q.Flow, Class: q.Class}}, *file)
		}
		return printer(r, display.Inbox)(r.Inbox(r.Context(), q))
	})
}

func showCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "show RUN", Short: "Show a run's versions, writes, differences, decisions and masked record"}
	return runCommand(g, cmd, func(r *remote, id string) error {
		return printer(r, display.Run)(r.Client.Run(r.Context(), id))
	})
}

// runCommand is remoteCommand for a command about one run.
func runCommand(g *globals, cmd *cobra.Command, do func(r *remote, id string) error) *cobra.Command {
	var within api.RunQuery
	cmd.Long, cmd.Args = cmd.Short+".\n"+aboutRun, cobra.ExactArgs(1)
	cmd.Flags().StringVar(&within.Shop, "shop", "", "look for RUN in this shop")
	cmd.Flags().StringVar(&within.Flow, "flow", "", "look for RUN in this flow")
	return remoteCommand(g, cmd, func(r *remote, args []string) error {
		id, err := r.FindRun(r.Context(), args[0], within)
		if err != nil {
			return err
		}
		return do(r, id)
	})
}
