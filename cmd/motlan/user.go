package main

import (
	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/cli/display"
)

func userCommand(g *globals) *cobra.Command {
	group := &cobra.Command{
		Use: "user", Short: "Manage who may use the console", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	onUser := func(use, short string, do func(r *remote, name string) (api.User, error)) *cobra.Command {
		cmd := &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(1)}
		group.AddCommand(cmd)
		return remoteCommand(g, cmd, func(r *remote, args []string) error { return printer(r, display.User)(do(r, args[0])) })
	}

	var grant api.Grant
	add := onUser("add NAME", "Add a user, and print the link with which they set a password",
		func(r *remote, name string) (api.User, error) {
			return r.AddUser(r.Context(), api.NewUser{Name: name, Grant: grant})
		})
	set := onUser("set NAME", "Replace a user's role and shops",
		func(r *remote, name string) (api.User, error) { return r.SetUser(r.Context(), name, grant) })
	for _, cmd := range []*cobra.Command{add, set} {
		cmd.Flags().StringVar(&grant.Role, "role", "", "viewer, operator or admin")
		cmd.Flags().StringSliceVar(&grant.Shops, "shops", nil, "the user's `shops`, as A,B; '*' is all, which an admin has")
	}

	var link api.NewLink
	onUser("link NAME", "Print a one-time link that sets a new password",
		func(r *remote, name string) (api.User, error) { return r.UserLink(r.Context(), name, link) },
	).Flags().BoolVar(&link.SignIn, "sign-in", false, "only sign in, and leave the password as it is")
	onUser("token NAME", "Print a new API token, which replaces the user's last",
		func(r *remote, name string) (api.User, error) { return r.UserToken(r.Context(), name) })
	onUser("disable NAME", "Sign a user out everywhere, and keep them out",
		func(r *remote, name string) (api.User, error) { return r.DisableUser(r.Context(), name) })
	group.AddCommand(enableCommand(g))

	list := &cobra.Command{Use: "list", Short: "List the users", Args: cobra.NoArgs}
	group.AddCommand(remoteCommand(g, list, func(r *remote, _ []string) error {
		return printer(r, display.Users)(r.Users(r.Context()))
	}))
	return group
}

func enableCommand(g *globals) *cobra.Command {
	var all bool
	cmd := &cobra.Command{Use: "enable NAME", Short: "Let a disabled user sign in again", Args: argsOrAll(cobra.ExactArgs(1), &all)}
	cmd.Flags().BoolVar(&all, "all", false, "in place of NAME: every user that a restore disabled")
	return remoteCommand(g, cmd, func(r *remote, args []string) error {
		if all {
			return printer(r, display.Users)(r.EnableUsers(r.Context()))
		}
		return printer(r, display.User)(r.EnableUser(r.Context(), args[0]))
	})
}
