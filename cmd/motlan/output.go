package main

import (
	"encoding/json"
	"io"
	"os"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

func printResult(out io.Writer, result interface{ Print(io.Writer) }, asJSON bool) error {
	if asJSON {
		return printJSON(out, result)
	}
	result.Print(out)
	return nil
}

// printWith is printResult for a result that does not print itself.
func printWith[Result any](readable func(io.Writer, Result), out io.Writer, result Result, asJSON bool) error {
	if asJSON {
		return printJSON(out, result)
	}
	readable(out, result)
	return nil
}

func printJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// progress draws a bar, if standard error is a terminal.
func progress(title string) func(done, all int) {
	var bar *progressbar.ProgressBar
	return func(done, all int) {
		if !isTerminal(os.Stderr) {
			return
		}
		if bar == nil {
			bar = progressbar.NewOptions(all, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionShowCount(),
				progressbar.OptionSetDescription(title), progressbar.OptionClearOnFinish())
		}
		_ = bar.Set(done) // only the drawing can fail
	}
}
