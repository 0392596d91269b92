package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/cli/drill"
	"github.com/motlan/motlan/internal/config"
)

func drillCommand(g *globals) *cobra.Command {
	var chosen subject
	var last, asJSON bool
	cmd := &cobra.Command{
		Use: "drill FLOW SAMPLE", Short: "Play the six failures against your own flow, on stand-ins",
		Long: "Play the six failures against your own flow, on a throwaway installation.\n" +
			"Every destination and channel is replaced by a stand-in on this machine, so nothing real is called.",
		Example: "  motlan drill stock-slip sample.json\n  motlan drill --last",
		Args: func(cmd *cobra.Command, args []string) error {
			if last {
				return cobra.MaximumNArgs(2)(cmd, args)
			}
			return cobra.ExactArgs(2)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := g.load()
			if err != nil {
				return err
			}
			text := cmd.OutOrStdout()
			if asJSON {
				text = io.Discard
			}
			var result drill.Result
			if last {
				result, err = recallDrill(text, c, chosen.shop, cmp.Or(args...))
			} else {
				result, err = runDrill(cmd, text, c, chosen, args[0], args[1])
			}
			if len(result.Failures) == 0 {
				return err
			}
			if result.PrintSummary(text); asJSON {
				err = errors.Join(err, printJSON(cmd.OutOrStdout(), result))
			}
			return errors.Join(err, result.Err())
		},
	}
	chosen.addFlags(cmd)
	cmd.Flags().BoolVar(&last, "last", false, "show the last result, of FLOW if it is given, and play nothing")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func runDrill(cmd *cobra.Command, text io.Writer, c *config.Config, chosen subject, name, path string) (_ drill.Result, err error) {
	d := drill.Drill{Progress: func(v drill.Verdict) { v.Print(text) }}
	if d.Flow, err = chosen.flow(c, name); err != nil {
		return drill.Result{}, err
	}
	if d.Sample, err = chosen.sample(d.Flow, path); err != nil {
		return drill.Result{}, err
	}
	fmt.Fprintf(text, "Drill of %s in %s, on stand-ins. Nothing real is called.\n\n", name, d.Flow.Shop.Slug)
	result, err := d.Run(cmd.Context())
	if err != nil {
		return result, err
	}
	return result, result.Keep(c.Server.DataDir)
}

func recallDrill(text io.Writer, c *config.Config, shop, flow string) (drill.Result, error) {
	result, err := drill.Last(c.Server.DataDir, shop, flow)
	if err == nil {
		fmt.Fprintf(text, "Drill of %s in %s, as the flow was at %s.\n\n",
			result.Flow, result.Shop, result.At.Local().Format(time.DateTime))
	}
	for _, verdict := range result.Failures {
		verdict.Print(text)
	}
	return result, err
}
