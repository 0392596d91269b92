package main

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/cli/display"
	"github.com/motlan/motlan/internal/cli/input"
)

const aboutNote = "why; kept in the run's history"

func replayCommand(g *globals) *cobra.Command {
	var replay api.Replay
	var recordFile string
	cmd := &cobra.Command{Use: "replay [RUN]", Short: "Restart a dead run, or try a waiting one now"}
	cmd.Flags().StringVar(&recordFile, "record", "", "a JSON `file` with the corrected record; - reads standard input")
	cmd.Flags().BoolVar(&replay.NotDone, "not-done", false, "you have seen that the write in doubt did not happen")
	return bulkCommand(g, cmd, bulkDecision{
		verb: "replayed", all: api.Client.ReplayAll, onlyForOne: []string{"record", "not-done"},
		one: func(r *remote, id, note string) (err error) {
			if replay.Note = note; cmd.Flags().Changed("record") {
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
	return bulkCommand(g, cmd, bulkDecision{
		verb: "dismissed", all: api.Client.DismissAll,
		one: func(r *remote, id, note string) error {
			return printer(r, display.Decided)(r.Dismiss(r.Context(), id, api.Grounds{Note: note}))
		},
	})
}

func confirmCommand(g *globals) *cobra.Command {
	var confirm api.Confirm
	var result string
	cmd := &cobra.Command{Use: "confirm RUN", Short: "Say that the step which died did happen, and go on from the next"}
	cmd.Flags().StringVar(&confirm.Note, "note", "", aboutNote)
	cmd.Flags().StringVar(&result, "result", "", "the step's result for later steps: `JSON`, or a file that holds it")
	return runCommand(g, cmd, func(r *remote, id string) (err error) {
		if confirm.Result = json.RawMessage(result); cmd.Flags().Changed("result") && !json.Valid(confirm.Result) {
			if confirm.Result, err = input.JSON(r.InOrStdin(), "--result is not JSON, and as a file", result); err != nil {
				return err
			}
		}
		return printer(r, display.Decided)(r.Confirm(r.Context(), id, confirm))
	})
}

func assignCommand(g *globals) *cobra.Command {
	var assign api.Assign
	cmd := &cobra.Command{Use: "assign RUN", Short: "Name who is dealing with a dead run"}
	cmd.Flags().StringVar(&assign.Note, "note", "", aboutNote)
	cmd.Flags().StringVar(&assign.Owner, "owner", "", "the person's `name`; you, if left out")
	return runCommand(g, cmd, func(r *remote, id string) error {
		if !cmd.Flags().Changed("owner") {
			assign.Owner = r.User
		}
		return printer(r, display.Decided)(r.Assign(r.Context(), id, assign))
	})
}
