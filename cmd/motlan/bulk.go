package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/cli/display"
	"github.com/motlan/motlan/internal/cli/input"
)

// A bulkDecision can be made on one run, or on all of a shop's dead runs.
type bulkDecision struct {
	verb       string // in the past tense
	one        func(r *remote, id, note string) error
	all        func(api.Client, context.Context, api.Bulk) (api.BulkResult, error)
	onlyForOne []string // flags
}

func bulkCommand(g *globals, cmd *cobra.Command, d bulkDecision) *cobra.Command {
	var b api.Bulk
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.Long = cmd.Short + ".\n" + aboutRun + "\nWithout RUN it takes all dead runs of --shop, oldest first, " +
		"except those whose write may have happened."
	cmd.Flags().StringVar(&b.Note, "note", "", aboutNote)
	cmd.Flags().StringVar(&b.Shop, "shop", "", "only this shop")
	cmd.Flags().StringVar(&b.Flow, "flow", "", "only this flow")
	cmd.Flags().StringVar(&b.Class, "class", "", "without RUN: only this class of dead run")
	cmd.Flags().BoolVar(&b.DryRun, "dry-run", false, "without RUN: list the runs and change nothing")
	return remoteCommand(g, cmd, func(r *remote, args []string) error {
		if len(args) == 0 {
			return decideAll(r, d, b)
		}
		if b.DryRun || b.Class != "" {
			return input.UsageError{Err: errors.New("--dry-run and --class are for all of a shop's dead runs; leave them out, or leave out RUN")}
		}
		id, err := r.FindRun(r.Context(), args[0], api.RunQuery{Shop: b.Shop, Flow: b.Flow})
		if err != nil {
			return err
		}
		return d.one(r, id, b.Note)
	})
}

func decideAll(r *remote, d bulkDecision, b api.Bulk) error {
	if b.Shop == "" {
		return input.UsageError{Err: errors.New("name a run, or give --shop to take all of that shop's dead runs")}
	}
	for _, flag := range d.onlyForOne {
		if r.Flags().Changed(flag) {
			return input.UsageError{Err: fmt.Errorf("--%s is for one run; name the run", flag)}
		}
	}
	decide := func(ctx context.Context, b api.Bulk) (api.BulkResult, error) { return d.all(r.Client, ctx, b) }
	result, err := api.InParts(r.Context(), b, decide, progress(d.verb))
	if err != nil && result.Count > 0 {
		return fmt.Errorf("stopped with at least %d run(s) %s: %w; the same command takes the rest", result.Count, d.verb, err)
	}
	readable := func(out io.Writer, result api.BulkResult) { display.Bulk(out, result, d.verb, b.DryRun) }
	return printer(r, readable)(result, err)
}
