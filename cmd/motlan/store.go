package main

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/cli/display"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/store/bus"
)

// storeFlags are those of a command that works on the store itself, and not through the API.
type storeFlags struct {
	*globals
	dataDir string
	asJSON  bool
}

func (s *storeFlags) addTo(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&s.dataDir, "data-dir", "", "the `folder` for data, in place of server.data_dir")
	cmd.Flags().BoolVar(&s.asJSON, "json", false, "print JSON")
	return cmd
}

func (s *storeFlags) installation() (*config.Config, error) {
	c, err := s.load()
	if err != nil {
		return nil, err
	}
	c.Server.DataDir, err = filepath.Abs(cmp.Or(s.dataDir, c.Server.DataDir))
	return c, err
}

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
			for _, name := range slices.Sorted(maps.Keys(variables)) {
				fmt.Fprintln(cmd.OutOrStdout(), display.Assign(name, variables[name]))
			}
			return nil
		},
	})
}
