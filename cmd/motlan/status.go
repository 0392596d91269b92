package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/cli/display"
)

func statusCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "Count runs, and say which destinations are shut and why", Args: cobra.NoArgs}
	return remoteCommand(g, cmd, func(r *remote, _ []string) error {
		return printer(r, display.Status)(r.Status(r.Context()))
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
	cmd.Flags().BoolVar(&reload.Force, "force", false, "reload although a rename or a new key would forget what was done")
	return remoteCommand(g, cmd, func(r *remote, _ []string) error {
		return printer(r, func(out io.Writer, done api.Reloaded) {
			fmt.Fprintf(out, "reloaded: %d shop(s), %d flow(s)\n", done.Shops, done.Flows)
			for _, name := range done.Lagging {
				fmt.Fprintf(out, "! %s still has the old config. "+
					"If it is cut off from NATS, it catches up before it acts; if not, see its log.\n", name)
			}
		})(r.Reload(r.Context(), reload))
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
