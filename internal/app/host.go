package app

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/drivers"
	"github.com/motlan/motlan/internal/monitor/direct"
	"github.com/motlan/motlan/internal/monitor/health"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/services/watchdog/notifier"
)

// A host holds what needs no store, and so outlasts a restart: the config, the ports and the way to tell people.
type host struct {
	Options
	live     *config.Live
	loadedAt time.Time // when the reading of the config began; zero once a follower has taken over
	// hungUp says that a SIGHUP has not been answered yet, as when the store was stopped.
	hungUp    bool
	addresses Addresses
	ports     map[string]*port // by config key
	client    *destination.Client
	outbox    *direct.Outbox
	watcher   *watcher
	wiper     wiper

	life       context.Context
	end        context.CancelFunc
	background sync.WaitGroup
}

func newHost(ctx context.Context, o Options, c *config.Config) *host {
	h := &host{Options: o, live: config.NewLive(c), ports: map[string]*port{}, client: drivers.NewClient(nil, time.Now)}
	h.wiper = wiper{c.Server.DataDir, make(chan struct{}, 1)}
	h.life, h.end = context.WithCancel(ctx)
	h.outbox = direct.NewOutbox(h.live, (&notifier.Notifier{Config: h.live, Client: h.client, Log: o.Log}).Send, o.Log)
	h.watcher = &watcher{alarm: h.outbox.Alarm("stalled"), log: o.Log, stalls: map[string]phrase.Phrase{}}
	spare := new(health.Descriptors)
	_ = spare.Check() // takes them before any can run out; the watcher tells if it could not
	h.background.Go(func() { h.watcher.watchDescriptors(h.life, spare) })
	h.background.Go(func() { h.watcher.watchWork(h.life) })
	return h
}

func (h *host) close() {
	h.end()
	h.background.Wait()
	h.outbox.Close()
	h.client.Close()
}

// listen gives a service the port of a config key, which flag overrides. standby answers there between two services.
func (p *process) listen(address, key, flag string, standby http.Handler) (net.Listener, error) {
	open := p.ports[key]
	if open == nil {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return nil, fmt.Errorf("%w; choose another address with %s or %s", err, key, flag)
		}
		open = &port{Listener: listener}
		p.ports[key] = open
		defer p.background.Go(func() { open.serve(p.life, standby) })
	}
	lent := open.lend()
	p.closers = append(p.closers, lent.Close)
	return lent, nil
}
