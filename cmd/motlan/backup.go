package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/store/backup"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/services/console/user"
)

func oneFile(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("name one file; use it as `%s`", cmd.UseLine())
	}
	return nil
}

func backupCommand(g *globals) *cobra.Command {
	flags := &storeFlags{globals: g}
	return flags.addTo(&cobra.Command{
		Use: "backup FILE", Short: "Copy the installation's data to a file (- for standard output), even while it serves",
		Args: oneFile,
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := flags.installation()
			if err != nil {
				return err
			}
			var receipt backup.Receipt
			out := cmd.OutOrStdout()
			switch {
			case args[0] != "-":
				receipt, err = backup.Save(cmd.Context(), c, args[0], logger())
			case isTerminal(os.Stdout):
				err = errors.New("a terminal would corrupt the backup; redirect the output, and give `compose run` -T")
			default:
				receipt, err = backup.Write(cmd.Context(), c, out, logger())
				out = cmd.ErrOrStderr()
			}
			if err != nil {
				return err
			}
			return printResult(out, receipt, flags.asJSON)
		},
	})
}

func restoreCommand(g *globals) *cobra.Command {
	flags := &storeFlags{globals: g}
	return flags.addTo(&cobra.Command{
		Use: "restore FILE", Short: "Fill an empty, stopped installation from a backup (- for standard input)",
		Args: oneFile,
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := flags.installation()
			if err != nil {
				return err
			}
			o := backup.Options{Config: c, Log: logger(), DisableUsers: disableRestoredUsers}
			var result backup.Report
			if args[0] == "-" {
				result, err = backup.RestoreStream(cmd.Context(), o, cmd.InOrStdin())
			} else {
				result, err = backup.RestoreFile(cmd.Context(), o, args[0])
			}
			if err != nil {
				return err
			}
			return printResult(cmd.OutOrStdout(), result, flags.asJSON)
		},
	})
}

func disableRestoredUsers(ctx context.Context, b *bus.Bus) (int, error) {
	users, err := user.Open(ctx, b)
	if err != nil {
		return 0, err
	}
	return users.DisableRestored(ctx)
}
