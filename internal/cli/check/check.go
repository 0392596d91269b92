// Package check lists a config's problems and warnings.
package check

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/motlan/motlan/internal/app"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/rename"
	"github.com/motlan/motlan/internal/store/datadir"
)

// A Result is what `motlan check` found.
type Result struct {
	OK       bool            `json:"ok"`
	Problems config.Problems `json:"problems"`
	Warnings config.Problems `json:"warnings"`

	summary string
}

// File checks the config at path. The error is nil only if the config is valid.
func File(path string) (Result, error) {
	result := Result{Problems: config.Problems{}, Warnings: config.Problems{}}
	c, err := config.Load(path, app.Catalog)
	if err != nil {
		errors.As(err, &result.Problems)
		return result, err
	}
	result.OK, result.Warnings = true, append(append(result.Warnings, c.Warnings...), rename.Warnings(c, storedNames(c))...)
	result.summary = fmt.Sprintf("%s is valid: %d shop(s), %d flow(s)\n", path, len(c.Shops), len(c.Flows))
	return result, nil
}

// Print writes the warnings of a valid config. Problems are left to File's error.
func (r Result) Print(out io.Writer) {
	for _, warning := range r.Warnings {
		warning.Message = "warning: " + warning.Message
		fmt.Fprintln(out, config.Problems{warning})
	}
	fmt.Fprint(out, r.summary)
}

// storedNames returns what the installation in data_dir remembers of its configs, or nil if that cannot be read here.
func storedNames(c *config.Config) (names *rename.Names) {
	data, err := datadir.ReadNames(c.Server.DataDir)
	if err != nil || json.Unmarshal(data, &names) != nil {
		return nil
	}
	return names
}
