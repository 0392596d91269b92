package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/cli/input"
	"github.com/motlan/motlan/internal/cli/starter"
	"github.com/motlan/motlan/internal/platform"
)

// addCompletion completes each argument that a command's Use calls SHOP, FLOW, SOURCE or DESTINATION,
// and the flags of those names, from the config.
func addCompletion(g *globals, cmd *cobra.Command) {
	for _, child := range cmd.Commands() {
		addCompletion(g, child)
	}
	for _, flag := range []string{"shop", "flow", "source", "platform", "example"} {
		// It fails where the command has no such flag.
		_ = cmd.RegisterFlagCompletionFunc(flag, func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
			shop, _ := cmd.Flags().GetString("shop")
			return g.complete(flag, shop)
		})
	}
	places := strings.Fields(strings.NewReplacer("[", "", "]", "").Replace(strings.ToLower(cmd.Use)))[1:]
	if len(places) == 0 || cmd.ValidArgs != nil {
		return
	}
	cmd.ValidArgsFunction = func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= len(places) && strings.Contains(places[len(places)-1], "sample...") {
			return nil, cobra.ShellCompDirectiveDefault
		} else if len(args) >= len(places) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		shop := ""
		if i := slices.Index(places[:len(args)], "shop"); i >= 0 {
			shop = args[i]
		}
		return g.complete(places[len(args)], shop)
	}
}

// complete lists the names of one kind that a shop has or, with no shop, that any has.
func (g *globals) complete(kind, only string) ([]string, cobra.ShellCompDirective) {
	if kind == "example" {
		return starter.ExampleNames(), cobra.ShellCompDirectiveNoFileComp
	}
	if kind == "platform" {
		return platform.AllNames(), cobra.ShellCompDirectiveNoFileComp
	}
	c, err := g.load()
	if err != nil || !slices.Contains([]string{"shop", "flow", "source", "destination"}, kind) {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return input.Names(c, kind, only), cobra.ShellCompDirectiveNoFileComp
}
