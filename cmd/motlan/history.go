package main

import (
	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/cli/display"
)

func historyCommand(g *globals) *cobra.Command {
	var q api.HistoryQuery
	cmd := &cobra.Command{Use: "history", Short: "List reloads, pauses, decisions and changes to users, newest first", Args: cobra.NoArgs}
	cmd.Flags().StringVar(&q.Shop, "shop", "", "only this shop")
	cmd.Flags().StringVar(&q.Kind, "kind", "", "only reload, pause, decision, search or user")
	cmd.Flags().StringVar(&q.Config, "id", "", "only the reloads that put the config with this `id` in force")
	cmd.Flags().IntVar(&q.Limit, "limit", api.DefaultLimit, "how many to list")
	cmd.Flags().StringVar(&q.Cursor, "cursor", "", "where the last page ended")
	return remoteCommand(g, cmd, func(r *remote, _ []string) error {
		return printer(r, display.History)(r.History(r.Context(), q))
	})
}
