package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/cli/shell"
	"github.com/motlan/motlan/internal/cli/starter"
	"github.com/motlan/motlan/internal/platform"
)

var usualPlatform = platform.Names()[0]

const nextCommands = `  motlan check
  motlan try %[1]s %[2]s
  motlan drill %[1]s %[2]s

Then see it work, with each of these in a terminal of its own, in the same folder:
  motlan demo --warehouse
  motlan serve
  motlan send %[3]s %[4]s %[2]s
`

func initCommand() *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use: "init [DIR]", Short: "Write a working config, its .env and a sample", Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			out, dir := cmd.OutOrStdout(), cmp.Or(append(args, ".")...)
			if cmd.Flags().Changed("config") {
				return usageError{errors.New("init always writes motlan.yaml; name its folder, as in `motlan init shop`")}
			}
			if name == "" && isTerminal(os.Stdin) {
				name = askPlatform(cmd)
			}
			if err := cmd.Context().Err(); err != nil {
				return errors.New("stopped, and nothing was written")
			}
			name = cmp.Or(name, usualPlatform)
			names, err := starter.Write(dir, name)
			if errors.Is(err, starter.ErrPlatform) {
				return usageError{err}
			} else if err != nil {
				return err
			}
			fmt.Fprintf(out, "Wrote %s, for %s.\n\nNext, test the flow. Nothing is sent:\n", strings.Join(names, ", "), name)
			if dir != "." {
				fmt.Fprintln(out, "  cd", shell.Quote(dir))
			}
			fmt.Fprintf(out, nextCommands, starter.Flow, starter.SampleFile, starter.Shop, starter.Source)
			return nil
		},
	}
	cmd.Flags().StringVar(&name, "platform", "", "the `name` of what sends the webhooks: "+strings.Join(platform.Names(), ", "))
	return cmd
}

func askPlatform(cmd *cobra.Command) string {
	fmt.Fprintf(cmd.OutOrStdout(), "Platforms: %s\nWhich one sends your webhooks? [%s] ",
		strings.Join(platform.Names(), ", "), usualPlatform)
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // no answer means the usual one
		answer <- strings.TrimSpace(line)
	}()
	select {
	case line := <-answer:
		return line
	case <-cmd.Context().Done():
		return ""
	}
}
