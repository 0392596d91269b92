package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/user"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/store/datadir"
)

// tokenVariable holds the token on a machine that has neither the config nor data_dir.
const tokenVariable = "MOTLAN_TOKEN"

// A remote is a command that calls the API, with its client.
type remote struct {
	api.Client
	*cobra.Command
	dataDir string
	asJSON  bool
}

// remoteCommand gives cmd the flags that all such commands share, and calls do with a connected client.
func remoteCommand(g *globals, cmd *cobra.Command, do func(r *remote, args []string) error) *cobra.Command {
	r := &remote{Command: cmd}
	r.addFlags()
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if err := r.connect(g); err != nil {
			return err
		}
		return do(r, args)
	}
	return cmd
}

func (r *remote) addFlags() {
	r.Flags().StringVar(&r.Address, "admin", "", "the console's `address` or URL, in place of server.admin")
	r.Flags().StringVar(&r.dataDir, "data-dir", "", "the `folder` that holds admin.token, in place of server.data_dir")
	r.Flags().BoolVar(&r.asJSON, "json", false, "print JSON")
}

// connect finds the address and the token. It needs no config when flags and the environment give both.
func (r *remote) connect(g *globals) error {
	if me, err := user.Current(); err == nil {
		r.User = me.Username
	}
	r.Token = os.Getenv(tokenVariable)
	c, err := g.load()
	if err != nil {
		if r.Address == "" || r.Token == "" && r.dataDir == "" {
			return err
		}
		c = &config.Config{}
	}
	r.Address, r.Token = cmp.Or(r.Address, c.Server.Admin), cmp.Or(r.Token, string(c.Server.AdminToken))
	if r.Token != "" {
		return nil
	}
	if r.Token, err = datadir.ReadToken(cmp.Or(r.dataDir, c.Server.DataDir), datadir.AdminToken); err != nil {
		return unreachableError{fmt.Errorf(
			"cannot read the admin token: %w; start `motlan serve`, which makes it, or give --data-dir or %s", err, tokenVariable)}
	}
	return nil
}

// printer returns a function that takes the results of an API call: it prints the answer, or returns the error.
func printer[Answer any](r *remote, readable func(io.Writer, Answer)) func(Answer, error) error {
	return func(answer Answer, err error) error {
		if err != nil {
			return err
		}
		return printWith(readable, r.OutOrStdout(), answer, r.asJSON)
	}
}

func pageFlags(cmd *cobra.Command, page *api.Page) {
	cmd.Flags().IntVar(&page.Limit, "limit", api.DefaultLimit, fmt.Sprint("how many to list, at most ", api.MaxLimit))
	cmd.Flags().StringVar(&page.Cursor, "cursor", "", "continue where the page before ended")
}
