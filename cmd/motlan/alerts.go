package main

import (
	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/cli/display"
)

func alertsCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "alerts", Short: "List the alerts that are firing, and what to do", Args: cobra.NoArgs}
	return remoteCommand(g, cmd, func(r *remote, _ []string) error {
		return printer(r, display.Alerts)(r.Alerts(r.Context()))
	})
}
