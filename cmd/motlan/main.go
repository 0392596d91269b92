// Motlan takes a shop's webhooks and does each write once.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/app"
	"github.com/motlan/motlan/internal/config"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // the first signal lets the work in flight finish, and a second one ends the process at once
	os.Exit(execute(ctx, rootCommand()))
}

// globals are the flags that every command takes.
type globals struct{ config string }

func (g *globals) load() (*config.Config, error) { return config.Load(g.config, app.Catalog) }

func rootCommand() *cobra.Command {
	var g globals
	root := &cobra.Command{
		Use:           "motlan",
		Short:         "Motlan takes a shop's webhooks and does each write once.",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().StringVar(&g.config, "config", "motlan.yaml", "the config `file`")
	root.AddCommand(
		checkCommand(&g),
		initCommand(),
		tryCommand(&g),
		drillCommand(&g),
		doctorCommand(&g),
		sendCommand(&g),
		schemaCommand(),
		demoCommand(&g),
		serveCommand(&g),
		statusCommand(&g),
		alertsCommand(&g),
		runsCommand(&g),
		showCommand(&g),
		replayCommand(&g),
		confirmCommand(&g),
		dismissCommand(&g),
		assignCommand(&g),
		pauseCommand(&g),
		resumeCommand(&g),
		eventsCommand(&g),
		reverifyCommand(&g),
		reconcileCommand(&g),
		reloadCommand(&g),
		backupCommand(&g),
		restoreCommand(&g),
		envCommand(&g),
		userCommand(&g),
		versionCommand(),
	)
	addCompletion(&g, root)
	return root
}
