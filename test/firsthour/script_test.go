package firsthour

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

// tools are all that a command of the manual finds on its path besides motlan, so a new sudo or docker fails.
var tools = []string{"cat", "curl", "grep", "jq"}

var (
	comment = regexp.MustCompile(`(^|\s)#\s.*`)
	host    = regexp.MustCompile(`://([^/\s'"]+)`)
)

// commandsOf splits an sh block into its commands.
func commandsOf(text string) (commands []string) {
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", "")) {
		if command := strings.TrimSpace(comment.ReplaceAllString(line, "")); command != "" {
			commands = append(commands, command)
		}
	}
	return commands
}

// hasToolsFor lets the tests pass on a machine that has Go and neither curl nor jq.
func (u *user) hasToolsFor(script string) bool {
	for _, tool := range tools {
		if _, err := exec.LookPath(tool); err != nil && strings.Contains(script, tool+" ") {
			u.Logf("not run, for lack of %s: %s", tool, script)
			return false
		}
	}
	return true
}

// script runs commands in a shell, as a person who answers yes. Any error in them fails it, an HTTP error too.
func (u *user) script(dir, text string) (code int, printed string) {
	for _, address := range host.FindAllStringSubmatch(text, -1) {
		require.Regexp(u, `^127\.0\.0\.1:\d{5}$`, address[1], "no stand-in has taken this address's place in: %s", text)
	}
	home := u.TempDir()
	require.NoError(u, os.WriteFile(filepath.Join(home, ".curlrc"), []byte("fail\nshow-error\n"), 0o600))
	require.NoError(u, os.Symlink(rig.Binary(), filepath.Join(home, "motlan")))
	for _, tool := range tools {
		if path, err := exec.LookPath(tool); err == nil {
			require.NoError(u, os.Symlink(path, filepath.Join(home, tool)))
		}
	}
	ctx, cancel := context.WithTimeout(u.Context(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, "bash", "-e", "-o", "pipefail", "-c", text)
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = dir, strings.NewReader("yes\n"), patience
	cmd.Env = append([]string{"PATH=" + home, "HOME=" + home, "USER=lan"}, u.env...)
	out, err := cmd.CombinedOutput()
	require.NotNil(u, cmd.ProcessState, "%v", err)
	return cmd.ProcessState.ExitCode(), string(out)
}
