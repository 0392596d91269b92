package main

import (
	"cmp"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/config"
)

// storeFlags are those of a command that works on the store itself, and not through the API.
type storeFlags struct {
	*globals
	dataDir string
	asJSON  bool
}

func (s *storeFlags) addTo(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&s.dataDir, "data-dir", "", "the `folder` for data, in place of server.data_dir")
	cmd.Flags().BoolVar(&s.asJSON, "json", false, "print JSON")
	return cmd
}

func (s *storeFlags) installation() (*config.Config, error) {
	c, err := s.load()
	if err != nil {
		return nil, err
	}
	c.Server.DataDir, err = filepath.Abs(cmp.Or(s.dataDir, c.Server.DataDir))
	return c, err
}
