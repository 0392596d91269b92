package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/app"
	"github.com/motlan/motlan/internal/cli/check"
	"github.com/motlan/motlan/internal/cli/doctor"
	"github.com/motlan/motlan/internal/cli/input"
	"github.com/motlan/motlan/internal/cli/starter"
	"github.com/motlan/motlan/internal/config/schema"
	"github.com/motlan/motlan/internal/destination/connector"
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

func doctorCommand(g *globals) *cobra.Command {
	var listen, shop string
	var scope doctor.Scope
	cmd := &cobra.Command{
		Use: "doctor", Short: "Print each webhook URL, try each login, and send a test alert", Args: cobra.NoArgs,
		Long: "Print each webhook URL, ask the service, try each login, and send a test alert to the watchdog's `notify`.\n" +
			"A shop's own `notify` gets one only with --shop or --chats.\n" +
			"No step is run, so nothing is written to a destination.",
	}
	r := &remote{Command: cmd}
	r.addFlags()
	cmd.Flags().StringVar(&listen, "listen", "", "the `address` for webhooks, in place of server.listen")
	cmd.Flags().StringVar(&shop, "shop", "", "check only this shop, and send the test alert to its notify")
	cmd.Flags().BoolVar(&scope.Chats, "chats", false, "also send the test alert to every shop's notify")
	cmd.RunE = func(*cobra.Command, []string) error {
		c, err := g.load()
		if err != nil {
			return err
		}
		c.Server.Listen = cmp.Or(listen, c.Server.Listen)
		if scope.Shop = c.Shops[shop]; shop != "" && scope.Shop == nil {
			return fmt.Errorf("there is no shop %q; the shops are: %s", shop, strings.Join(input.Names(c, "shop", ""), ", "))
		}
		result := doctor.Run(cmd.Context(), c, scope, func(ctx context.Context) error {
			if err := r.connect(g); err != nil {
				return err
			}
			_, err := r.Status(ctx)
			return err
		})
		result.Checks = append(result.Checks, doctor.CheckStore(cmd.Context(), c, func(ctx context.Context) (api.LossList, error) {
			if err := r.connect(g); err != nil {
				return api.LossList{}, err
			}
			return r.Losses(ctx)
		})...)
		return errors.Join(printResult(cmd.OutOrStdout(), result, r.asJSON), result.Err())
	}
	return cmd
}
