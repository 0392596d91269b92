package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/app"
	"github.com/motlan/motlan/internal/cli/check"
	"github.com/motlan/motlan/internal/config/schema"
	"github.com/motlan/motlan/internal/destination/connector"
)

func checkCommand(g *globals) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "check",
		Short: "List every problem in the config, without starting anything",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			result, err := check.File(g.config)
			return errors.Join(err, printResult(cmd.OutOrStdout(), result, asJSON))
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func schemaCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use: "schema", Short: "Print the JSON Schema of motlan.yaml, for editors", Args: cobra.NoArgs,
		Example: "  motlan schema > motlan.schema.json",
		RunE: func(cmd *cobra.Command, _ []string) error {
			own, err := g.ownConnectors(cmd)
			if err == nil {
				_, err = cmd.OutOrStdout().Write(schema.JSON(app.Catalog, connector.All(own)...))
			}
			return err
		},
	}
}
