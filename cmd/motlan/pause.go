package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/cli/display"
)

func pauseCommand(g *globals) *cobra.Command {
	var pause api.PauseShop
	cmd := &cobra.Command{
		Use: "pause SHOP [DESTINATION]", Short: "Stop a shop's calls, or those to one destination; its runs wait",
	}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("moving") && (len(args) != 1 || pause.Moving != api.MovingIn && pause.Moving != api.MovingOut) {
			return errors.New("--moving is for one whole shop; use it as `motlan pause SHOP --moving in`, or `--moving out`")
		}
		return cobra.RangeArgs(1, 2)(cmd, args)
	}
	cmd.Flags().StringVar(&pause.Moving, "moving", "", "SHOP is being moved `in|out`, so refuse to resume it")
	cmd.Flags().StringVar(&pause.Note, "note", "", "why")
	return remoteCommand(g, cmd, func(r *remote, args []string) error {
		if len(args) == 1 {
			return printer(r, display.ShopGates)(r.PauseShop(r.Context(), args[0], pause))
		}
		return destinationPrinter(r, args[0])(r.Pause(r.Context(), args[0], args[1], pause.Remark))
	})
}

func resumeCommand(g *globals) *cobra.Command {
	var all, notMoved bool
	var request api.ResumeAll
	cmd := &cobra.Command{Use: "resume SHOP [DESTINATION]", Short: "End a shop's pauses, or that of one destination"}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if request.GapChecked && !all {
			return errors.New("--gap-checked is for the whole installation; use it as `motlan resume --all --gap-checked`")
		}
		if notMoved && len(args) != 1 {
			return errors.New("--not-moved is for one whole shop; use it as `motlan resume SHOP --not-moved`")
		}
		return argsOrAll(cobra.RangeArgs(1, 2), &all)(cmd, args)
	}
	cmd.Flags().BoolVar(&all, "all", false, "in place of SHOP: end every pause")
	cmd.Flags().BoolVar(&request.GapChecked, "gap-checked", false, "with --all: also end a restore's doubt about new runs")
	cmd.Flags().BoolVar(&notMoved, "not-moved", false, "SHOP will not be moved after all, in or out")
	return remoteCommand(g, cmd, func(r *remote, args []string) error {
		if all {
			return printer(r, display.Resumed)(r.ResumeAll(r.Context(), request))
		}
		if len(args) == 1 {
			return printer(r, display.ShopGates)(r.ResumeShop(r.Context(), args[0], api.ResumeShop{NotMoved: notMoved}))
		}
		return destinationPrinter(r, args[0])(r.Resume(r.Context(), args[0], args[1]))
	})
}

// argsOrAll requires the usual arguments, or else the flag --all and none.
func argsOrAll(usual cobra.PositionalArgs, all *bool) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if !*all {
			return usual(cmd, args)
		}
		if len(args) > 0 {
			return fmt.Errorf("--all takes no name; use `%s --all`, or leave --all out", cmd.CommandPath())
		}
		return nil
	}
}

func destinationPrinter(r *remote, shop string) func(api.DestinationStatus, error) error {
	return printer(r, func(out io.Writer, d api.DestinationStatus) { display.Destination(out, shop, d) })
}
