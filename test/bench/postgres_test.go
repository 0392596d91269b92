package bench

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

var postgresSettings = []string{
	"--listen_addresses=127.0.0.1", "--unix_socket_directories=", "--fsync=on", "--synchronous_commit=on",
	"--shared_buffers=256MB", "--max_wal_size=4GB", "--default_toast_compression=lz4", "--jit=off",
}

// postgres is a PostgreSQL server with a new, empty database.
type postgres struct {
	*daemon
	dir, url string
}

// findPostgres returns the folder of the server's programs: PGBIN, or else Debian's newest.
func findPostgres(b *testing.B) string {
	servers, err := filepath.Glob(filepath.Join(cmp.Or(os.Getenv("PGBIN"), "/usr/lib/postgresql/*/bin"), "postgres"))
	if err != nil || len(servers) == 0 {
		b.Fatal("the baseline needs PostgreSQL 14 or later: install Debian's package postgresql, " +
			"or set PGBIN to the folder that holds postgres and initdb")
	}
	return filepath.Dir(servers[len(servers)-1])
}

func startPostgres(b *testing.B, programs string) *postgres {
	dir, err := os.MkdirTemp("", "motlan-postgres-") //nolint:usetesting // no other user can enter b.TempDir
	require.NoError(b, err)
	b.Cleanup(func() { _ = os.RemoveAll(dir) })
	owner := postgresOwner(b)
	if owner != nil {
		require.NoError(b, os.Chown(dir, int(owner.Uid), int(owner.Gid)))
	}
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(programs, name), append([]string{"-D", "data"}, args...)...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: owner}
		return cmd
	}
	out, err := command("initdb", "-U", "bench", "-A", "trust", "-E", "UTF8", "--locale=C").CombinedOutput()
	require.NoError(b, err, "%s", out)

	port := freePorts(b, 1)[0]
	server := startDaemon(b, command("postgres", append([]string{fmt.Sprint("--port=", port)}, postgresSettings...)...), syscall.SIGQUIT)
	server.await(b, "PostgreSQL", func() bool { return strings.Contains(server.log(), "ready to accept connections") })
	return &postgres{server, dir, fmt.Sprintf("postgres://bench@127.0.0.1:%d/postgres?sslmode=disable", port)}
}

// postgresOwner is nil, meaning the caller, except for root, as whom PostgreSQL will not run.
func postgresOwner(b *testing.B) *syscall.Credential {
	if os.Geteuid() != 0 {
		return nil
	}
	account, err := user.Lookup("postgres")
	require.NoError(b, err, "PostgreSQL will not run as root: add a user postgres, or run the benchmark as another user")
	uid, err := strconv.Atoi(account.Uid)
	require.NoError(b, err)
	gid, err := strconv.Atoi(account.Gid)
	require.NoError(b, err)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}
