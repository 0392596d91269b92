package main

import (
	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/cli/display"
)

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
