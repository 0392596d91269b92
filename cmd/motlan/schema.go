package main

import (
	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/app"
	"github.com/motlan/motlan/internal/config"
)

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use: "schema", Short: "Print the JSON Schema of motlan.yaml, for editors", Args: cobra.NoArgs,
		Example: "  motlan schema > motlan.schema.json",
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := cmd.OutOrStdout().Write(config.Schema(app.Catalog))
			return err
		},
	}
}
