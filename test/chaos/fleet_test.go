//go:build chaos

package chaos

import (
	"fmt"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/motlan/motlan/test/internal/rig"
)

var services = []string{"receiver", "classifier", "writer", "watchdog", "console"}

const copies = 2

// A host runs one process. On a cluster that is one copy of one service, with a data directory and links to NATS of its own.
type host struct {
	site      *rig.Site
	name      string
	args, env []string
	process   *rig.Process
	ready     bool
	hooks     atomic.Pointer[string] // nil unless a receiver is ready here
}

type fleet []*host

func hostName(service string, number int) string { return fmt.Sprint(service, "-", number) }

func startFleet(site *rig.Site, nodes cluster, wires *network) (f fleet) {
	for _, service := range services {
		for number := 1; number <= copies; number++ {
			h := &host{site: site, name: hostName(service, number)}
			h.args = []string{service, "--data-dir=" + filepath.Join(site.Dir, h.name)}
			h.env = []string{"NATS_URL=" + nodes.urlFor(h.name, wires)}
			h.start()
			f = append(f, h)
		}
	}
	return f
}

func (f fleet) named(name string) *host {
	return f[slices.IndexFunc(f, func(h *host) bool { return h.name == name })]
}

func (f fleet) names() (names []string) {
	for _, h := range f {
		names = append(names, h.name)
	}
	return names
}

func (h *host) start() {
	shared := h.site.Env
	defer func() { h.site.Env = shared }()
	h.site.Env = slices.Concat(shared, h.env)
	h.process, h.ready = h.site.Start(h.args...), false
}

func (h *host) kill() {
	h.hooks.Store(nil)
	h.process.Kill()
}

// up reports whether the process has said that it is ready, and notes its addresses.
func (h *host) up() bool {
	if !h.ready && h.process.Ready() {
		h.ready = true
		h.hooks.Store(&h.process.Hooks)
	}
	return h.ready
}
