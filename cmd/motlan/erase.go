package main

import (
	"bufio"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/cli/display"
	"github.com/motlan/motlan/internal/retry"
)

func eraseCommand(g *globals) *cobra.Command {
	var request api.Erase
	var yes bool
	cmd := &cobra.Command{
		Use: "erase SHOP", Short: "Remove one buyer's data from a shop, or all of its buyers'", Args: cobra.ExactArgs(1),
		Long: "Remove a buyer's orders from the events, the ledger and the files under them, for good. A resend still writes\n" +
			"nothing. The embedded store restarts to rewrite its files, and webhooks get 503 meanwhile.",
	}
	cmd.Flags().StringVar(&request.Match, "match", "", "the buyer's phone number in any spelling, whole email address, or other `text`")
	cmd.Flags().BoolVar(&request.All, "all", false, "every buyer; the shop may have been removed")
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "only count what would be erased")
	cmd.Flags().BoolVar(&yes, "yes", false, "do not ask first")
	cmd.MarkFlagsOneRequired("match", "all")
	cmd.MarkFlagsMutuallyExclusive("match", "all")
	return remoteCommand(g, cmd, func(r *remote, args []string) error {
		if !yes && !request.DryRun {
			if err := askToErase(r, args[0], request); err != nil {
				return err
			}
		}
		erased, err := r.Erase(r.Context(), args[0], request)
		if err == nil && erased.Wiping {
			erased.Wiping, err = false, awaitWipe(r)
		}
		return printer(r, display.Erased)(erased, err)
	})
}

func askToErase(r *remote, shop string, request api.Erase) error {
	request.DryRun = true
	found, err := r.Erase(r.Context(), shop, request)
	if err != nil {
		return err
	}
	display.Erased(r.ErrOrStderr(), found)
	r.PrintErr("This cannot be undone. Erase? [y/N] ")
	answer, _ := bufio.NewReader(r.InOrStdin()).ReadString('\n') // no answer is a no
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return errors.New("nothing was erased; answer yes, or give --yes")
	}
	return nil
}

// awaitWipe outlasts the restart, during which the console refuses calls.
func awaitWipe(r *remote) error {
	ctx, cancel := context.WithTimeout(r.Context(), api.CallTimeout)
	defer cancel()
	for retry.Sleep(ctx, 100*time.Millisecond) {
		if wipe, err := r.Wipe(ctx); err == nil && !wipe.Wiping {
			return nil
		}
	}
	return errors.New("the data is erased, but may still be in the store's files; see the log of `motlan serve`, and erase again")
}
