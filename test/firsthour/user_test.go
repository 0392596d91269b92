// Package firsthour tests the commands of a new user, and all those of the manual, through the built binary.
package firsthour

import (
	"bytes"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

const (
	patience = 2 * time.Minute
	poll     = 50 * time.Millisecond
)

func TestMain(m *testing.M) { rig.Main(m) }

// A user has a folder, and free ports in place of those that init writes.
type user struct {
	*testing.T
	dir   string
	ports *strings.Replacer
	env   []string
}

func newUser(t *testing.T) *user {
	t.Parallel()
	var pairs []string
	for _, usual := range []string{"127.0.0.1:8080", "127.0.0.1:8081", "127.0.0.1:8090"} {
		pairs = append(pairs, usual, reserve(t))
	}
	return &user{T: t, dir: t.TempDir(), ports: strings.NewReplacer(append(pairs, "127.0.0.1:4222", "127.0.0.1:0")...)}
}

// reserve returns an address that nothing listens on. While a connection to it is open, the system gives it to nobody.
func reserve(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	near, err := net.Dial("tcp", listener.Addr().String())
	require.NoError(t, err)
	far, err := listener.Accept()
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = near.Close(), far.Close() })
	return listener.Addr().String()
}

// started is a user who has run init.
func started(t *testing.T, flags string) *user {
	u := newUser(t)
	u.run(0, "motlan init "+flags)
	u.movePorts()
	return u
}

func (u *user) movePorts() {
	u.write("motlan.yaml", u.ports.Replace(u.read("motlan.yaml")))
	u.write(".env", u.ports.Replace(u.read(".env")))
}

func (u *user) read(name string) string {
	data, err := os.ReadFile(filepath.Join(u.dir, name))
	require.NoError(u, err)
	return string(data)
}

func (u *user) write(name, text string) {
	require.NoError(u, os.WriteFile(filepath.Join(u.dir, name), []byte(text), 0o600))
}

func (u *user) edit(name, old, replacement string) {
	require.Contains(u, u.read(name), old)
	u.write(name, strings.Replace(u.read(name), old, replacement, 1))
}

// set replaces a variable's value in .env.
func (u *user) set(name, value string) {
	line := regexp.MustCompile(`(?m)^` + name + `=.*`).FindString(u.read(".env"))
	require.NotEmpty(u, line, name)
	u.edit(".env", line, name+"="+value)
}

func (u *user) shell(line string) *exec.Cmd {
	cmd := exec.Command("sh", "-c", `exec "$0"`+strings.TrimPrefix(line, "motlan"), rig.Binary())
	cmd.Dir, cmd.Env = u.dir, append(os.Environ(), u.env...)
	return cmd
}

func (u *user) attempt(line string) (code int, printed string) {
	cmd := u.shell(line)
	out, _ := cmd.CombinedOutput() // the code says more than the error
	return cmd.ProcessState.ExitCode(), string(out)
}

func (u *user) run(wantCode int, line string) string {
	u.Helper()
	code, printed := u.attempt(line)
	require.Equal(u, wantCode, code, "%s\n%s", line, printed)
	return printed
}

// terminal leaves a command running, and returns what reads its screen.
func (u *user) terminal(line string) (screen func() string) {
	log, err := os.CreateTemp(u.TempDir(), "screen")
	require.NoError(u, err)
	defer log.Close()
	cmd := u.shell(line)
	cmd.Stdout, cmd.Stderr = log, log
	require.NoError(u, cmd.Start())
	screen = func() string {
		data, _ := os.ReadFile(log.Name())
		return string(bytes.ToValidUTF8(data, nil))
	}
	u.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGINT)
		assert.NoError(u, cmd.Wait(), "%s\n%s", line, screen())
	})
	return screen
}

// await waits until a screen has each line, in which … stands for any text.
func (u *user) await(screen func() string, lines ...string) {
	u.Helper()
	require.EventuallyWithT(u, func(t *assert.CollectT) { u.shows(t, screen(), lines) }, patience, poll)
}

var gap = regexp.MustCompile(` ?… ?`)

func (u *user) shows(t assert.TestingT, printed string, lines []string) {
	for _, line := range lines {
		assert.Regexp(t, "(?m)^"+gap.ReplaceAllString(regexp.QuoteMeta(u.ports.Replace(line)), ".*")+"$", printed)
	}
}

// serving starts the pretend warehouse and Motlan, and returns the warehouse's screen.
func (u *user) serving() func() string {
	warehouse := u.terminal("motlan demo --warehouse")
	u.await(u.terminal("motlan serve"), "… ready …")
	u.await(warehouse, "A pretend warehouse …")
	return warehouse
}
