package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/cli/display"
	"github.com/motlan/motlan/internal/cli/input"
)

// A bulkDecision can be made on one run, or on many of a shop's.
type bulkDecision struct {
	verb string // in the past tense
	// takes says which runs it takes without RUN, if not the usual ones.
	takes                  string
	one                    func(r *remote, id string, grounds api.Grounds) error
	all                    func(api.Client, context.Context, api.Bulk) (api.BulkResult, error)
	onlyForOne, onlyForAll []string // flags
	// goesOn says that the runs have more to do afterwards.
	goesOn bool
}

func bulkCommand(g *globals, cmd *cobra.Command, d bulkDecision) *cobra.Command {
	var b api.Bulk
	var grounds api.Grounds
	var wait time.Duration
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.Long = cmd.Short + ".\n" + aboutRun + "\nWithout RUN it takes " +
		cmp.Or(d.takes, "all dead runs of --shop, oldest first, except those whose write may have happened.")
	groundsFlags(cmd, &grounds)
	cmd.Flags().StringVar(&b.Shop, "shop", "", "only this shop")
	cmd.Flags().StringVar(&b.Flow, "flow", "", "only this flow")
	cmd.Flags().StringVar(&b.Class, "class", "", "without RUN: only this class")
	cmd.Flags().StringVar(&b.Cause, "cause", "", "without RUN: only this cause, as motlan inbox names it")
	cmd.Flags().BoolVar(&b.AllShops, "all-shops", false, "without RUN: take --class and --cause in every shop")
	cmd.Flags().BoolVar(&b.DryRun, "dry-run", false, "without RUN: list the runs and change nothing")
	if d.goesOn {
		cmd.Flags().DurationVar(&wait, "wait", 2*time.Second, "without RUN: how long to wait for the runs before counting them")
	}
	return remoteCommand(g, cmd, func(r *remote, args []string) error {
		if len(args) == 0 {
			b.Note = grounds.Note
			return decideAll(r, d, b, wait)
		}
		if b.DryRun || b.Class != "" {
			return input.UsageError{Err: errors.New("--dry-run and --class are for all of a shop's dead runs; leave them out, or leave out RUN")}
		}
		if err := refuseFlags(r, append(d.onlyForAll, "cause", "all-shops", "wait"), "is for many runs; leave out RUN"); err != nil {
			return err
		}
		id, err := r.FindRun(r.Context(), args[0], api.RunQuery{Shop: b.Shop, Flow: b.Flow})
		if err != nil {
			return err
		}
		return d.one(r, id, grounds)
	})
}

func refuseFlags(r *remote, flags []string, why string) error {
	for _, flag := range flags {
		if r.Flags().Changed(flag) {
			return input.UsageError{Err: fmt.Errorf("--%s %s", flag, why)}
		}
	}
	return nil
}

func decideAll(r *remote, d bulkDecision, b api.Bulk, wait time.Duration) error {
	if b.Shop == "" && !b.AllShops {
		return input.UsageError{Err: errors.New("name a run, or give --shop to take all of that shop's dead runs")}
	}
	if err := refuseFlags(r, append(d.onlyForOne, "revision"), "is for one run; name the run"); err != nil {
		return err
	}
	decide := func(ctx context.Context, b api.Bulk) (api.BulkResult, error) { return d.all(r.Client, ctx, b) }
	result, err := api.InParts(r.Context(), b, decide, progress(d.verb))
	if err != nil && result.Count > 0 {
		return fmt.Errorf("stopped with at least %d run(s) %s: %w; the same command takes the rest", result.Count, d.verb, err)
	}
	outcome := display.BulkOutcome{BulkResult: result}
	if err == nil && d.goesOn && !b.DryRun && result.Count > 0 {
		if now, err := r.AwaitBatch(r.Context(), result.Batch, wait); err == nil { // the decision stands without it
			outcome.Now = &now
		}
	}
	return printer(r, func(out io.Writer, o display.BulkOutcome) { display.Bulk(out, o, d.verb, b.DryRun) })(outcome, err)
}
