package main

import (
	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/cli/display"
)

func planCommand(g *globals) *cobra.Command {
	var request api.PlanRequest
	cmd := &cobra.Command{
		Use: "plan", Short: "Show what a reload would change, and what real orders would then have sent", Args: cobra.NoArgs,
		Long: "Compare the config on disk with the running one: the keys that differ, the unfinished runs that they touch,\n" +
			"and what the stored events would have sent under each. Nothing is sent or changed.",
	}
	cmd.Flags().StringVar(&request.Since, "since", "7d", "read the events since this `age`, date or time")
	cmd.Flags().StringVar(&request.Shop, "shop", "", "only this shop's runs")
	return remoteCommand(g, cmd, func(r *remote, _ []string) error {
		return printer(r, display.Plan)(r.Plan(r.Context(), request))
	})
}
