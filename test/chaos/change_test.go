//go:build chaos

package chaos

import (
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/stretchr/testify/require"
)

// oldRelease is a commit that stores format 1.
const oldRelease = "4a9fd2d"

// oldOrders is the burst in which the old release is replaced.
const oldOrders = 1000

// useOldRelease has the world begin on the old release.
func (w *world) useOldRelease() {
	dir := w.t.TempDir()
	archive := filepath.Join(dir, "source.tar")
	mustRun(w.t, exec.Command("git", "-C", "../..", "archive", "--output", archive, oldRelease))
	mustRun(w.t, exec.Command("tar", "-xf", archive, "-C", dir))
	mustRun(w.t, exec.Command("go", "-C", dir, "build", "-o", "motlan", "./cmd/motlan"))
	w.site.Binary, w.edition = filepath.Join(dir, "motlan"), newOrdersOnly
}

// upgradeAll ends every old process before it starts a new one, and only then edits the config, as the changelog says.
// It ends them by kill -9, so that the new ones find open intents.
func upgradeAll(w *world) func() {
	w.note("upgrade from %s", oldRelease)
	for _, h := range w.hosts {
		h.kill()
	}
	w.site.Binary = ""
	for _, h := range w.hosts {
		h.start()
	}
	w.awaitServices()
	w.awaitWrites("the new release to write", 1)
	return reload(w)
}

// reload has every process take the next config at once.
func reload(w *world) func() {
	w.edition++
	w.note("reload config %d", w.edition)
	w.configure()
	w.command("/reload")
	w.market.follow(w.edition)
	return func() {}
}

// rollConfig gives one copy of each service the next config by a restart, and later the other by a reload.
func rollConfig(w *world) func() {
	w.edition++
	w.note("roll config %d", w.edition)
	w.configure()
	w.market.follow(w.edition)
	for _, service := range services {
		w.hosts.named(hostName(service, 1)).process.Signal(syscall.SIGTERM)
	}
	for _, service := range services {
		h := w.hosts.named(hostName(service, 1))
		require.NoError(w.t, h.process.Wait(), "%s did not stop cleanly", h.name)
		h.hooks.Store(nil)
		h.start()
	}
	w.awaitServices()
	return func() {
		for _, service := range services {
			process := w.hosts.named(hostName(service, 2)).process
			before := len(process.Logged("reloaded"))
			process.Signal(syscall.SIGHUP)
			w.await(service+" to reload", func() bool { return len(process.Logged("reloaded")) > before })
		}
	}
}
