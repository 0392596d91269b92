package main

import (
	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/cli/display"
)

func reportCommand(g *globals) *cobra.Command {
	var q api.MonthQuery
	cmd := &cobra.Command{Use: "report SHOP", Short: "Sum up a shop's month: orders, copies stopped, causes, outages and cost", Args: cobra.ExactArgs(1)}
	cmd.Flags().StringVar(&q.Month, "month", "", "as 2027-03, in the shop's time zone; this month by default")
	return remoteCommand(g, cmd, func(r *remote, args []string) error {
		return printer(r, display.MonthlyReport)(r.MonthlyReport(r.Context(), args[0], q))
	})
}
