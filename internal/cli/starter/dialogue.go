package starter

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/motlan/motlan/internal/cli/display"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/platform"
)

// UsualPlatform is taken when the user names none.
var UsualPlatform = platform.AllNames()[0]

const nextCommands = `  motlan check
  motlan try %[1]s %[2]s
  motlan drill %[1]s %[2]s

Then see it work, with each of these in a terminal of its own, in the same folder:
  motlan demo --warehouse
  motlan serve
  %[3]s
`

// AskPlatform returns what the user types, which is empty if ctx ends first.
func AskPlatform(ctx context.Context, in io.Reader, out io.Writer) string {
	fmt.Fprintf(out, "Platforms: %s\nWhich one sends your webhooks? [%s] ",
		strings.Join(platform.AllNames(), ", "), UsualPlatform)
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(in).ReadString('\n') // no answer means the usual one
		answer <- strings.TrimSpace(line)
	}()
	select {
	case line := <-answer:
		return line
	case <-ctx.Done():
		return ""
	}
}

// PrintNextSteps says which files Write wrote, and what to type next.
func PrintNextSteps(out io.Writer, dir, platformName string, files []string) {
	fmt.Fprintf(out, "Wrote %s, for %s.\n\nNext, test the flow. Nothing is sent:\n", strings.Join(files, ", "), platformName)
	if dir != "." {
		fmt.Fprintln(out, "  cd", display.Quote(dir))
	}
	last := fmt.Sprintf("motlan send %s %s %s", Shop, Source, SampleFile)
	switch platformName {
	case config.Schedule, config.Poll:
		last = fmt.Sprintf("motlan poll %s %s", Shop, Source)
	case config.Notices:
		last = "motlan runs   # once the shop has had an alert or a dead letter"
	}
	fmt.Fprintf(out, nextCommands, Flow, SampleFile, last)
}

// PrintExampleSteps says which files WriteExample wrote, and what to do next.
func PrintExampleSteps(out io.Writer, dir string, files []string) {
	fmt.Fprintf(out, "Wrote %s.\n\nREADME.md says what to set up at each service. Put their credentials in .env, and then:\n",
		strings.Join(files, ", "))
	if dir != "." {
		fmt.Fprintln(out, "  cd", display.Quote(dir))
	}
	fmt.Fprint(out, "  motlan check\n  motlan doctor\n  motlan serve\n")
}
