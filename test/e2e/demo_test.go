package e2e

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/cli/demo"
	"github.com/motlan/motlan/internal/cli/play"
	"github.com/motlan/motlan/test/internal/rig"
)

func TestDemoFlowWithEachServiceAsItsOwnProcess(t *testing.T) {
	t.Parallel()
	site := rig.NewSplit(t, demo.Config)
	site.Env = append(site.Env, "MOTLAN_DEMO_SECRET="+rig.Secret,
		"MOTLAN_DEMO_WAREHOUSE="+site.Warehouse.URL, "MOTLAN_DEMO_CHANNEL="+site.Channel.URL)
	var processes []*rig.Process
	for _, service := range []string{"receiver", "classifier", "writer", "watchdog", "console"} {
		processes = append(processes, site.Serve(service))
	}
	world := demo.World{
		Services: play.Services{
			Shop: "hoa-my", Channel: site.Channel, JetStream: site.JetStream(),
			Console: api.Client{Address: processes[4].Admin, Token: rig.AdminToken},
			Log: func() (all string) {
				for _, process := range processes {
					all += process.Log()
				}
				return all
			},
		},
		Sender: site.Shop("hoa-my"), Warehouse: site.Warehouse,
		AllowSilence: func(d time.Duration) error { // the console passes the reload on to the watchdog
			site.Configure("shops: {hoa-my: {sources: {web: {silence: " + d.String() + "}}}}")
			site.MustRun("reload")
			return nil
		},
	}
	for _, failure := range play.Failures {
		holds, err := world.Play(t.Context(), failure)
		require.NoError(t, err, "%s: %s", failure.Title(), holds)
	}
	site.AwaitRuns("state=done", 5)
	site.AwaitRuns("state=dead&class=business", 2)
	for _, process := range processes {
		process.Stop()
	}
}

func TestDemoStaysUpAndItsAdviceWorksWhenPasted(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("the advice uses curl")
	}
	site := alone(t) // for its waits
	temp := filepath.Join(site.Dir, "it's a folder")
	require.NoError(t, os.Mkdir(temp, 0o700))
	cmd := exec.CommandContext(t.Context(), rig.Binary(), "demo")
	cmd.Env = append(cmd.Environ(), "TMPDIR="+temp)
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())

	var printed string
	for lines := bufio.NewScanner(stdout); !strings.Contains(printed, "Ctrl-C") && lines.Scan(); {
		printed += lines.Text() + "\n"
	}
	_, advice, passed := strings.Cut(printed, " 6/6\n")
	require.True(t, passed, printed)
	var commands []string
	for line := range strings.Lines(advice) {
		if command, ok := strings.CutPrefix(line, "    "); ok {
			commands = append(commands, command)
		}
	}
	paste := func(commands ...string) string {
		out, err := exec.CommandContext(t.Context(), "sh", "-ec", strings.Join(commands, "")).CombinedOutput()
		require.NoError(t, err, "%s", out)
		return string(out)
	}
	require.Contains(t, paste(commands...), "#1005")
	count := commands[len(commands)-1]
	for _, id := range []string{"2001", "1006"} {
		site.Await("the slip of "+id, func() bool {
			return strings.Contains(paste(strings.Replace(count, "=2001", "="+id, 1)), `"order":"`+id+`"`)
		})
	}

	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	require.NoError(t, cmd.Wait())
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	require.Empty(t, left)
}
