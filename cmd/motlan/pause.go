package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/display"
)

func pauseCommand(g *globals) *cobra.Command {
	var pause api.Remark
	cmd := &cobra.Command{
		Use: "pause SHOP DESTINATION", Short: "Stop calling a destination; its runs wait", Args: cobra.ExactArgs(2),
	}
	cmd.Flags().StringVar(&pause.Note, "note", "", "why")
	return remoteCommand(g, cmd, func(r *remote, args []string) error {
		return gatePrinter(r, args[0])(r.Pause(r.Context(), args[0], args[1], pause))
	})
}

func resumeCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "resume SHOP DESTINATION", Short: "End a pause", Args: cobra.ExactArgs(2)}
	return remoteCommand(g, cmd, func(r *remote, args []string) error {
		return gatePrinter(r, args[0])(r.Resume(r.Context(), args[0], args[1]))
	})
}

func gatePrinter(r *remote, shop string) func(api.DestinationStatus, error) error {
	return printer(r, func(out io.Writer, d api.DestinationStatus) { display.Destination(out, shop, d) })
}
