package main

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/cli/display"
	"github.com/motlan/motlan/internal/cli/input"
)

func groundsFlags(cmd *cobra.Command, grounds *api.Grounds) {
	cmd.Flags().StringVar(&grounds.Note, "note", "", "why; kept in the run's history")
	cmd.Flags().IntVar(&grounds.Revision, "revision", 0, "the run's revision as you saw it; refused if it has moved")
}

func replayCommand(g *globals) *cobra.Command {
	var replay api.Replay
	var recordFile string
	cmd := &cobra.Command{Use: "replay [RUN]", Short: "Restart a dead run, or try a waiting one now"}
	cmd.Flags().StringVar(&recordFile, "record", "", "a JSON `file` with the corrected record; - reads standard input")
	cmd.Flags().BoolVar(&replay.NotDone, "not-done", false, "you have seen that the write in doubt did not happen")
	var replace api.Replacement
	cmd.Flags().StringVar(&replace.From, "replace", "", "without RUN: a whole `value` to correct, at the field that the refusal points at")
	cmd.Flags().StringVar(&replace.To, "with", "", "the `value` that it becomes")
	cmd.Flags().StringVar(&replace.Field, "field", "", "the field, such as line_items.sku, if the refusal does not tell")
	cmd.MarkFlagsRequiredTogether("replace", "with")
	return bulkCommand(g, cmd, bulkDecision{
		verb: "replayed", onlyForOne: []string{"record", "not-done"}, onlyForAll: []string{"replace", "field"}, goesOn: true,
		all: func(c api.Client, ctx context.Context, b api.Bulk) (api.BulkResult, error) {
			if cmd.Flags().Changed("replace") {
				b.Replace = &replace
			} else if replace.Field != "" {
				return api.BulkResult{}, input.UsageError{Err: errors.New("--field goes with --replace and --with")}
			}
			return c.ReplayAll(ctx, b)
		},
		one: func(r *remote, id string, grounds api.Grounds) (err error) {
			if replay.Grounds = grounds; cmd.Flags().Changed("record") {
				if replay.Record, err = input.JSON(r.InOrStdin(), "--record", recordFile); err != nil {
					return err
				}
			}
			after, err := r.Replay(r.Context(), id, replay)
			if refusal, refused := errors.AsType[*api.Error](err); refused { // the API names its JSON field, and the user needs the flag
				refusal.Detail = strings.ReplaceAll(refusal.Detail, "not_done", "--not-done")
			}
			if err = printer(r, display.Decided)(after, err); err == nil && after.State == "dead" {
				err = errors.New("the run died again at once; correct the record with --record, or the flow, and replay it")
			}
			return err
		},
	})
}

func dismissCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "dismiss [RUN]", Short: "Close a dead run permanently"}
	undo := cmd.Flags().Bool("undo", false, "also undo what it wrote, as a rejection does")
	return bulkCommand(g, cmd, bulkDecision{
		verb: "dismissed", all: api.Client.DismissAll, onlyForOne: []string{"undo"},
		one: func(r *remote, id string, grounds api.Grounds) error {
			dismiss := r.Dismiss
			if *undo {
				dismiss = r.DismissAndUndo
			}
			return printer(r, display.Decided)(dismiss(r.Context(), id, grounds))
		},
	})
}

func confirmCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "confirm [RUN]", Short: "Say that the call which died did happen, or that a changed run has been put right"}
	result := cmd.Flags().String("result", "", "the step's result for later steps: `JSON`, or a file that holds it")
	return bulkCommand(g, cmd, bulkDecision{
		verb: "confirmed", all: api.Client.ConfirmAll, onlyForOne: []string{"result"}, goesOn: true,
		takes: "all runs of --shop and --class, oldest first. Nothing is sent for the call that died, so check each at the destination first.",
		one: func(r *remote, id string, grounds api.Grounds) (err error) {
			confirm := api.Confirm{Grounds: grounds, Result: json.RawMessage(*result)}
			if cmd.Flags().Changed("result") && !json.Valid(confirm.Result) {
				if confirm.Result, err = input.JSON(r.InOrStdin(), "--result is not JSON, and as a file", *result); err != nil {
					return err
				}
			}
			return printer(r, display.Decided)(r.Confirm(r.Context(), id, confirm))
		},
	})
}

func approveCommand(g *globals) *cobra.Command {
	return answerCommand(g, &cobra.Command{Use: "approve RUN", Short: "Say yes to a run's open approval"}, api.Client.Approve)
}

func rejectCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "reject RUN", Short: "Say no to a run's open approval, which undoes what the run wrote"}
	return answerCommand(g, cmd, api.Client.Reject)
}

func answerCommand(
	g *globals, cmd *cobra.Command, answer func(api.Client, context.Context, string, api.Grounds) (api.RunDetail, error),
) *cobra.Command {
	var grounds api.Grounds
	groundsFlags(cmd, &grounds)
	return runCommand(g, cmd, func(r *remote, id string) error {
		return printer(r, display.Decided)(answer(r.Client, r.Context(), id, grounds))
	})
}

func assignCommand(g *globals) *cobra.Command {
	var assign api.Assign
	cmd := &cobra.Command{Use: "assign RUN", Short: "Name who is dealing with a run in the inbox"}
	groundsFlags(cmd, &assign.Grounds)
	cmd.Flags().StringVar(&assign.Owner, "owner", "", "the person's `name`; you, if left out")
	return runCommand(g, cmd, func(r *remote, id string) error {
		if !cmd.Flags().Changed("owner") {
			assign.Owner = r.User
		}
		return printer(r, display.Decided)(r.Assign(r.Context(), id, assign))
	})
}
