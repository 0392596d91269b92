package main

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/store/kv"
)

// release is set by `make release`. Any other build has the version that Go recorded.
var release string

type versionInfo struct {
	Version string `json:"version"`
	Go      string `json:"go"`
	Format  int    `json:"format"`
}

func (v versionInfo) Print(out io.Writer) {
	fmt.Fprintf(out, "motlan %s, %s, data format %d\n", v.Version, v.Go, v.Format)
}

func versionCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Print the version, and the format of the data that it stores",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			info := versionInfo{"(devel)", runtime.Version(), kv.Format}
			if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
				info.Version = build.Main.Version
			}
			info.Version = cmp.Or(release, info.Version)
			return printResult(cmd.OutOrStdout(), info, asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
