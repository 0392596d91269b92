package main

import (
	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/cli/display"
)

func statusCommand(g *globals) *cobra.Command {
	var q api.StatusQuery
	cmd := &cobra.Command{Use: "status", Short: "Say which shops are in trouble, worst first, or how one shop is doing", Args: cobra.NoArgs}
	cmd.Flags().StringVar(&q.Shop, "shop", "", "only this shop, with its runs and destinations")
	return remoteCommand(g, cmd, func(r *remote, _ []string) error {
		return printer(r, display.Status)(r.StatusOf(r.Context(), q))
	})
}

func alertsCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "alerts", Short: "List the alerts that are firing, and what to do", Args: cobra.NoArgs}
	return remoteCommand(g, cmd, func(r *remote, _ []string) error {
		return printer(r, display.Alerts)(r.Alerts(r.Context()))
	})
}

func reloadCommand(g *globals) *cobra.Command {
	var reload api.Reload
	cmd := &cobra.Command{Use: "reload", Short: "Make the running services read the config again", Args: cobra.NoArgs}
	cmd.Flags().BoolVar(&reload.Force, "force", false, "reload although a rename or a new key would forget what was done, or a removed shop has unfinished runs")
	return remoteCommand(g, cmd, func(r *remote, _ []string) error {
		return printer(r, display.Reloaded)(r.Reload(r.Context(), reload))
	})
}

func reconcileCommand(g *globals) *cobra.Command {
	var history bool
	cmd := &cobra.Command{
		Use:   "reconcile SHOP FLOW",
		Short: "Compare the platform's orders with the ledger and the target now",
		Args:  cobra.ExactArgs(2),
	}
	cmd.Flags().BoolVar(&history, "history", false, "list the last reports, and compare nothing")
	return remoteCommand(g, cmd, func(r *remote, args []string) error {
		if history {
			return printer(r, display.Reconciliations)(r.Reconciliations(r.Context(), args[0], args[1]))
		}
		return printer(r, display.Reconciliation)(r.Reconcile(r.Context(), args[0], args[1]))
	})
}
