package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/cli/demo"
	"github.com/motlan/motlan/internal/cli/standin"
)

func demoCommand(g *globals) *cobra.Command {
	var exit, warehouse bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch the real services survive six failures, with a pretend shop and warehouse",
		Long: "Watch the real services survive six failures, with a pretend shop and warehouse.\n" +
			"The demo reads no config of yours, uses free loopback ports, and removes its files when it stops.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if warehouse {
				c, err := g.load()
				if err != nil {
					return err
				}
				return standin.ServeWarehouse(cmd.Context(), c, cmd.OutOrStdout())
			}
			colour := isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == ""
			return demo.Demo{Config: demo.Config, Out: cmd.OutOrStdout(), Colour: colour, Stay: !exit}.Run(cmd.Context())
		},
	}
	cmd.Flags().BoolVar(&exit, "exit", false, "stop after the six failures, rather than stay up")
	cmd.Flags().BoolVar(&warehouse, "warehouse", false,
		"only run a pretend warehouse, at the loopback address that your config names, and print each slip")
	return cmd
}
