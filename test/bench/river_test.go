package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

var announcement = regexp.MustCompile(`(?m)^(127\.0\.0\.1:\d+)\n`)

// river is the program in ./river, on a PostgreSQL of its own.
type river struct {
	b                 *testing.B
	binary, warehouse string
	database          *postgres
	app               atomic.Pointer[daemon]
	origin            atomic.Pointer[string] // nil while it is down
}

func riverEntrant(b *testing.B, l load) entrant {
	programs, binary := findPostgres(b), filepath.Join(b.TempDir(), "river")
	build := exec.Command("go", "build", "-C", "river", "-o", binary)
	build.Env = append(build.Environ(), "GOWORK=off")
	out, err := build.CombinedOutput()
	require.NoError(b, err, "%s", out)
	return entrant{name: "river", load: l, baseline: true, install: func(b *testing.B, w *warehouse) contender {
		r := &river{b: b, binary: binary, warehouse: w.url, database: startPostgres(b, programs)}
		r.start()
		return r
	}}
}

func (r *river) start() {
	cmd := exec.Command(r.binary, "-database", r.database.url, "-warehouse", r.warehouse, "-secret", rig.Secret)
	app := startDaemon(r.b, cmd, os.Kill)
	app.await(r.b, "the baseline to start", func() bool { return announcement.MatchString(app.log()) })
	r.app.Store(app)
	r.origin.Store(new("http://" + announcement.FindStringSubmatch(app.log())[1]))
}

func (r *river) url(path string) string {
	if origin := r.origin.Load(); origin != nil {
		return *origin + path
	}
	return ""
}

func (r *river) hook(int) string { return r.url("/webhook") }
func (r *river) roots() []int    { return []int{r.app.Load().process.Pid, r.database.process.Pid} }

func (r *river) awaitIdle(int) {
	r.app.Load().await(r.b, "the baseline's jobs", func() bool { return answers200(r.url("/idle")) })
}

func (r *river) kill() {
	r.origin.Store(nil)
	r.app.Load().stop()
}

func (r *river) remove() {
	r.kill()
	r.database.stop()
	require.NoError(r.b, os.RemoveAll(r.database.dir))
}
