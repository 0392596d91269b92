// Motlan takes a shop's webhooks and does each write once.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/app"
	"github.com/motlan/motlan/internal/cli/display"
	"github.com/motlan/motlan/internal/cli/input"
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
		connectorsCommand(&g),
		schemaCommand(&g),
		demoCommand(&g),
		serveCommand(&g),
		statusCommand(&g),
		alertsCommand(&g),
		historyCommand(&g),
		inboxCommand(&g),
		runsCommand(&g),
		showCommand(&g),
		reportCommand(&g),
		replayCommand(&g),
		confirmCommand(&g),
		approveCommand(&g),
		rejectCommand(&g),
		dismissCommand(&g),
		assignCommand(&g),
		pauseCommand(&g),
		resumeCommand(&g),
		eventsCommand(&g),
		reverifyCommand(&g),
		reconcileCommand(&g),
		pollCommand(&g),
		planCommand(&g),
		reloadCommand(&g),
		eraseCommand(&g),
		backupCommand(&g),
		restoreCommand(&g),
		envCommand(&g),
		userCommand(&g),
		versionCommand(),
	)
	addCompletion(&g, root)
	return root
}

// The exit codes, which scripts rely on.
const (
	exitOK          = 0
	exitFailed      = 1
	exitUsage       = 2
	exitUnreachable = 3
)

// An unreachableError says that no service is there to be asked.
type unreachableError struct{ error }

// execute runs the command line, prints its error, and returns the exit code.
func execute(ctx context.Context, root *cobra.Command) int {
	accepted := false // by cobra, which checks the command, the flags and the arguments first
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := cmd.ValidateFlagGroups() // cobra leaves this until later
		accepted = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitOK
	}
	if problems, ok := errors.AsType[config.Problems](err); ok {
		root.PrintErrln(problems) // each begins with FILE:LINE, for editors
		return exitFailed
	}
	root.PrintErrln("motlan:", display.Lines(err.Error())) // it may quote an order
	switch {
	case !accepted:
		if cmd != root {
			root.PrintErrf("Use it as `%s`. ", cmd.UseLine())
		}
		root.PrintErrf("See `%s --help`.\n", cmd.CommandPath())
		return exitUsage
	case errors.As(err, &input.UsageError{}):
		return exitUsage
	case errors.Is(err, api.ErrNoAnswer), errors.As(err, &unreachableError{}):
		return exitUnreachable
	}
	return exitFailed
}
