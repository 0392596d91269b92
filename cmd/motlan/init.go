package main

import (
	"cmp"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/cli/input"
	"github.com/motlan/motlan/internal/cli/starter"
	"github.com/motlan/motlan/internal/platform"
)

func initCommand() *cobra.Command {
	var name, example string
	cmd := &cobra.Command{
		Use: "init [DIR]", Short: "Write a working config, its .env and a sample", Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			out, dir := cmd.OutOrStdout(), cmp.Or(append(args, ".")...)
			if cmd.Flags().Changed("config") {
				return input.UsageError{Err: errors.New("init always writes motlan.yaml; name its folder, as in `motlan init shop`")}
			}
			if cmd.Flags().Changed("example") {
				if cmd.Flags().Changed("platform") {
					return input.UsageError{Err: errors.New("an example has its own platform; give --example or --platform, not both")}
				}
				return initExample(out, dir, example)
			}
			if name == "" && isTerminal(os.Stdin) {
				name = starter.AskPlatform(cmd.Context(), cmd.InOrStdin(), out)
			}
			if err := cmd.Context().Err(); err != nil {
				return errors.New("stopped, and nothing was written")
			}
			name = cmp.Or(name, starter.UsualPlatform)
			names, err := starter.Write(dir, name)
			if errors.Is(err, starter.ErrPlatform) {
				return input.UsageError{Err: err}
			} else if err != nil {
				return err
			}
			starter.PrintNextSteps(out, dir, name, names)
			return nil
		},
	}
	cmd.Flags().StringVar(&name, "platform", "", "the `name` of the source's platform: "+strings.Join(platform.AllNames(), ", "))
	cmd.Flags().StringVar(&example, "example", "", "write the example of this `name`: "+strings.Join(starter.ExampleNames(), ", "))
	return cmd
}

func initExample(out io.Writer, dir, name string) error {
	names, err := starter.WriteExample(dir, name)
	if errors.Is(err, starter.ErrExample) {
		return input.UsageError{Err: err}
	} else if err != nil {
		return err
	}
	starter.PrintExampleSteps(out, dir, names)
	return nil
}
