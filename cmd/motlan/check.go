package main

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/store/datadir"
)

type checkReport struct {
	OK       bool            `json:"ok"`
	Problems config.Problems `json:"problems"`
	Warnings config.Problems `json:"warnings"`
}

func checkCommand(g *globals) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "check",
		Short: "List every problem in the config, without starting anything",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := g.load()
			if err == nil {
				c.Warnings = append(c.Warnings, c.Foresee(storedNames(c))...)
			}
			if asJSON {
				return errors.Join(err, printJSON(cmd.OutOrStdout(), reportOf(c, err)))
			}
			if err != nil {
				return err
			}
			for _, warning := range c.Warnings {
				warning.Message = "warning: " + warning.Message
				fmt.Fprintln(cmd.OutOrStdout(), config.Problems{warning})
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s is valid: %d shop(s), %d flow(s)\n", g.config, len(c.Shops), len(c.Flows))
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// storedNames returns what the installation in data_dir remembers of its configs, or nil if that cannot be read here.
func storedNames(c *config.Config) (names *config.Names) {
	data, err := datadir.ReadNames(c.Server.DataDir)
	if err != nil || json.Unmarshal(data, &names) != nil {
		return nil
	}
	return names
}

func reportOf(c *config.Config, err error) checkReport {
	report := checkReport{OK: err == nil, Problems: config.Problems{}, Warnings: config.Problems{}}
	if !errors.As(err, &report.Problems) && c != nil {
		report.Warnings = append(report.Warnings, c.Warnings...)
	}
	return report
}
