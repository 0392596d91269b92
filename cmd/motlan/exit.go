package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/cli/display"
	"github.com/motlan/motlan/internal/cli/input"
	"github.com/motlan/motlan/internal/config"
)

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
	root.PersistentPreRun = func(*cobra.Command, []string) { accepted = true }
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
