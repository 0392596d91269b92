package main

import (
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/app"
)

func serveCommand(g *globals) *cobra.Command {
	var o app.Options
	cmd := &cobra.Command{
		Use:   "serve [SERVICE...]",
		Short: "Run all services, or the named ones",
		Long: "Run all services, or the named ones: " + strings.Join(app.Services, ", ") + ".\n" +
			"SIGHUP reads the config again. SIGTERM finishes the calls in flight and stops.",
		ValidArgs: app.Services,
		Args:      cobra.OnlyValidArgs,
		RunE: func(cmd *cobra.Command, services []string) error {
			hangups := make(chan os.Signal, 1)
			signal.Notify(hangups, syscall.SIGHUP)
			log, flush := serviceLogger()
			o.ConfigPath, o.Services, o.Reload, o.Log = g.config, services, hangups, log
			err := app.Run(cmd.Context(), o)
			if !flush() {
				cmd.Root().SetErr(io.Discard) // printing the error would never end
			}
			return err
		},
	}
	cmd.Flags().StringVar(&o.Listen, "listen", "", "the `address` for webhooks, in place of server.listen")
	cmd.Flags().StringVar(&o.Admin, "admin", "", "the `address` for the API and /metrics, in place of server.admin")
	cmd.Flags().StringVar(&o.DataDir, "data-dir", "", "the `folder` for data, in place of server.data_dir")
	cmd.Flags().BoolVar(&o.Force, "force", false, "start although a rename or a new key would forget what was done")
	return cmd
}
