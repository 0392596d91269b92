package main

import (
	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/cli/display"
)

func statusCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "Count runs, and say which destinations are shut and why", Args: cobra.NoArgs}
	return remoteCommand(g, cmd, func(r *remote, _ []string) error {
		return printer(r, display.Status)(r.Status(r.Context()))
	})
}
