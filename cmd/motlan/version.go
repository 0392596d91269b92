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

type versionReport struct {
	Version string `json:"version"`
	Go      string `json:"go"`
	Format  int    `json:"format"`
}

func (r versionReport) Print(out io.Writer) {
	fmt.Fprintf(out, "motlan %s, %s, data format %d\n", r.Version, r.Go, r.Format)
}

func versionCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Print the version, and the format of the data that it stores",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			report := versionReport{"(devel)", runtime.Version(), kv.Format}
			if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
				report.Version = build.Main.Version
			}
			report.Version = cmp.Or(release, report.Version)
			return printReport(cmd.OutOrStdout(), report, asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
