package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/cli/display"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/move"
	"github.com/motlan/motlan/internal/store/backup"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/services/console/user"
)

// storeCommand gives cmd the flags of a command that works on the store itself, and not through the API.
func storeCommand(g *globals, cmd *cobra.Command, do func(c *config.Config, args []string, asJSON bool) error) *cobra.Command {
	dataDir := cmd.Flags().String("data-dir", "", "the `folder` for data, in place of server.data_dir")
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		c, err := g.load()
		if err != nil {
			return err
		}
		if c.Server.DataDir, err = filepath.Abs(cmp.Or(*dataDir, c.Server.DataDir)); err != nil {
			return err
		}
		return do(c, args, *asJSON)
	}
	return cmd
}

func envCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use: "env", Short: "Print the variables that point the nats CLI at this installation",
		Example: `  eval "$(motlan env)" && nats consumer report JOBS`,
		Args:    cobra.NoArgs,
	}
	return storeCommand(g, cmd, func(c *config.Config, _ []string, asJSON bool) error {
		variables, err := bus.ClientVariables(c)
		if err != nil {
			return err
		}
		if asJSON {
			maps.DeleteFunc(variables, func(_, value string) bool { return value == "" })
			return printJSON(cmd.OutOrStdout(), variables)
		}
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			fmt.Fprintln(cmd.OutOrStdout(), display.Assign(name, variables[name]))
		}
		return nil
	})
}

func oneFile(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("name one file; use it as `%s`", cmd.UseLine())
	}
	return nil
}

func backupCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use: "backup FILE", Short: "Copy the installation's data to a file (- for standard output), even while it serves",
		Args: oneFile,
	}
	shop := cmd.Flags().String("shop", "", "copy only this `shop`, to move it to another installation")
	return storeCommand(g, cmd, func(c *config.Config, args []string, asJSON bool) (err error) {
		var receipt backup.Receipt
		var paused bool
		out := cmd.OutOrStdout()
		write := func(w io.Writer) (receipt backup.Receipt, err error) {
			if *shop == "" {
				return backup.Write(cmd.Context(), c, w, logger())
			}
			receipt, paused, err = move.Write(cmd.Context(), c, *shop, w, logger())
			return receipt, err
		}
		switch {
		case args[0] != "-":
			receipt, err = backup.Save(args[0], write)
		case isTerminal(os.Stdout):
			err = errors.New("a terminal would corrupt the backup; redirect the output, and give `compose run` -T")
		default:
			receipt, err = write(out)
			out = cmd.ErrOrStderr()
		}
		if err != nil {
			return err
		}
		if *shop != "" {
			return printResult(out, move.Receipt{Receipt: receipt, Shop: *shop, Paused: paused}, asJSON)
		}
		return printResult(out, receipt, asJSON)
	})
}

func restoreCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use: "restore FILE", Short: "Fill an empty, stopped installation from a backup (- for standard input)",
		Args: oneFile,
	}
	shop := cmd.Flags().String("shop", "", "add only this `shop`, to an installation that may have others and be serving")
	return storeCommand(g, cmd, func(c *config.Config, args []string, asJSON bool) error {
		restore := func(file io.ReadSeeker) (err error) {
			var result interface{ Print(io.Writer) }
			if *shop == "" {
				result, err = backup.Restore(cmd.Context(), backup.Options{Config: c, Log: logger(), DisableUsers: user.DisableRestored}, file)
			} else {
				result, err = move.Restore(cmd.Context(), c, *shop, file, logger())
			}
			if err != nil {
				return err
			}
			return printResult(cmd.OutOrStdout(), result, asJSON)
		}
		if args[0] == "-" {
			return backup.Spool(c, cmd.InOrStdin(), restore)
		}
		file, err := os.Open(args[0])
		if err != nil {
			return err
		}
		defer file.Close()
		return restore(file)
	})
}
