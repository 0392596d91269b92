package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/cli/input"
	"github.com/motlan/motlan/internal/phrase"
)

func exportFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("export", "", "write all of the list to this .xlsx or .csv `file`")
}

// export replaces the file only once all of it has come. Its headings are in the language of the terminal.
func export(r *remote, q api.ExportQuery, path string) error {
	if q.Format = strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")); api.ExportTypes[q.Format] == "" {
		return input.UsageError{Err: errors.New("--export takes a file whose name ends in .xlsx or .csv")}
	}
	if err := refuseFlags(r, []string{"limit", "cursor", "json"}, "does not go with --export, which takes the whole list"); err != nil {
		return err
	}
	r.Language = phrase.Locale(os.Getenv)
	return r.Export(r.Context(), q, func(content io.Reader) error {
		file, err := os.CreateTemp(filepath.Dir(path), ".motlan-export-*")
		if err != nil {
			return err
		}
		defer os.Remove(file.Name())
		_, err = io.Copy(file, content)
		if err = errors.Join(err, file.Close()); err != nil {
			return err
		}
		return os.Rename(file.Name(), path)
	})
}
