package main

import (
	"fmt"
	"maps"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/cli/shell"
	"github.com/motlan/motlan/internal/store/bus"
)

func envCommand(g *globals) *cobra.Command {
	flags := &storeFlags{globals: g}
	return flags.addTo(&cobra.Command{
		Use: "env", Short: "Print the variables that point the nats CLI at this installation",
		Example: `  eval "$(motlan env)" && nats consumer report JOBS`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := flags.installation()
			if err != nil {
				return err
			}
			variables, err := bus.ClientVariables(c)
			if err != nil {
				return err
			}
			if flags.asJSON {
				maps.DeleteFunc(variables, func(_, value string) bool { return value == "" })
				return printJSON(cmd.OutOrStdout(), variables)
			}
			for _, name := range namesOf(variables) {
				fmt.Fprintln(cmd.OutOrStdout(), shell.Assign(name, variables[name]))
			}
			return nil
		},
	})
}
