package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/api"
)

func reloadCommand(g *globals) *cobra.Command {
	var reload api.Reload
	cmd := &cobra.Command{Use: "reload", Short: "Make the running services read the config again", Args: cobra.NoArgs}
	cmd.Flags().BoolVar(&reload.Force, "force", false, "reload although a rename or a new key would forget what was done")
	return remoteCommand(g, cmd, func(r *remote, _ []string) error {
		return printer(r, func(out io.Writer, done api.Reloaded) {
			fmt.Fprintf(out, "reloaded: %d shop(s), %d flow(s)\n", done.Shops, done.Flows)
		})(r.Reload(r.Context(), reload))
	})
}
