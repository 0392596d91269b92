package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/platform"
)

// addCompletion completes each argument that a command's Use calls SHOP, FLOW, SOURCE or DESTINATION,
// and the flags of those names, from the config.
func addCompletion(g *globals, cmd *cobra.Command) {
	for _, child := range cmd.Commands() {
		addCompletion(g, child)
	}
	for _, flag := range []string{"shop", "flow", "source", "platform"} {
		// It fails where the command has no such flag.
		_ = cmd.RegisterFlagCompletionFunc(flag, func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
			shop, _ := cmd.Flags().GetString("shop")
			return g.complete(flag, shop)
		})
	}
	places := strings.Fields(strings.ToLower(cmd.Use))[1:]
	if len(places) == 0 || cmd.ValidArgs != nil {
		return
	}
	cmd.ValidArgsFunction = func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= len(places) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		shop := ""
		if i := slices.Index(places[:len(args)], "shop"); i >= 0 {
			shop = args[i]
		}
		return g.complete(places[len(args)], shop)
	}
}

// complete lists the names of one sort that a shop has or, with no shop, that any has.
func (g *globals) complete(sort, only string) (names []string, _ cobra.ShellCompDirective) {
	if sort == "platform" {
		return platform.Names(), cobra.ShellCompDirectiveNoFileComp
	}
	c, err := g.load()
	if err != nil || !slices.Contains([]string{"shop", "flow", "source", "destination"}, sort) {
		return nil, cobra.ShellCompDirectiveDefault
	}
	for slug, shop := range c.Shops {
		switch {
		case sort == "shop":
			names = append(names, slug)
		case only != "" && slug != only:
		case sort == "flow":
			names = append(names, shop.Flows...)
		case sort == "source":
			names = append(names, namesOf(shop.Sources)...)
		default:
			for _, to := range c.DestinationsOf(shop) {
				names = append(names, to.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), cobra.ShellCompDirectiveNoFileComp
}
