package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/app"
	"github.com/motlan/motlan/internal/cli/input"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/decode"
	"github.com/motlan/motlan/internal/destination/connector"
)

func connectorsCommand(g *globals) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "connectors [NAME]", Short: "List each connector's operations, their inputs, and what a lost reply leads to",
		Args: cobra.MaximumNArgs(1), ValidArgs: app.Catalog.BuiltInConnectors(),
		RunE: func(cmd *cobra.Command, args []string) error {
			own, err := g.ownConnectors(cmd)
			if err != nil {
				return err
			}
			listing := connector.Listing{Connectors: connector.List(own), Detailed: len(args) > 0}
			if listing.Detailed {
				var names []string
				for _, c := range listing.Connectors {
					names = append(names, c.Name)
				}
				i := slices.Index(names, args[0])
				if i < 0 {
					return input.UsageError{Err: fmt.Errorf("there is no connector %s; %s", decode.Quote(args[0]), decode.Suggest(args[0], names))}
				}
				listing.Connectors = listing.Connectors[i : i+1]
			}
			return printResult(cmd.OutOrStdout(), listing, asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// ownConnectors reads those of the config, if there is one. People ask while they are writing it, so only a config
// that --config names must be there and have sound connectors.
func (g *globals) ownConnectors(cmd *cobra.Command) (map[string]*config.Connector, error) {
	named := cmd.Flags().Changed("config")
	if _, err := os.Stat(g.config); errors.Is(err, fs.ErrNotExist) && !named {
		return nil, nil
	}
	own, err := config.LoadOwnConnectors(g.config, app.Catalog)
	if err != nil && !named {
		cmd.PrintErrf("%v\nmotlan: so the connectors of %s are left out\n", err, g.config)
		return nil, nil
	}
	return own, err
}
