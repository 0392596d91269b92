package app

import (
	"context"
	"slices"

	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/drivers"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/monitor"
	"github.com/motlan/motlan/internal/monitor/health"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/datadir"
	"github.com/motlan/motlan/internal/store/gatestore"
	"github.com/motlan/motlan/internal/store/index"
	"github.com/motlan/motlan/internal/store/ledger"
	"github.com/motlan/motlan/services/classifier"
	"github.com/motlan/motlan/services/console"
	"github.com/motlan/motlan/services/receiver"
	"github.com/motlan/motlan/services/watchdog"
	"github.com/motlan/motlan/services/writer"
)

// wire prepares the chosen services. Each opens only what it needs.
func (p *process) wire(ctx context.Context) error {
	if err := p.wireFollower(ctx); err != nil {
		return err
	}
	p.start(p.watchStore)
	if p.followsOutside() {
		p.start(p.watchOutside)
	}
	if p.bus.Embedded() || p.runs("watchdog") { // the others may not list consumers
		p.start(p.watchConsumers)
	}
	wirings := map[string]func(context.Context, zerolog.Logger) error{
		"receiver":   p.wireReceiver,
		"classifier": p.wireClassifier,
		"writer":     p.wireWriter,
		"watchdog":   p.wireWatchdog,
		"console":    p.wireConsole,
	}
	for _, service := range Services {
		if p.runs(service) {
			if err := wirings[service](ctx, p.Log.With().Str("service", service).Logger()); err != nil {
				return err
			}
			p.meter.Running(service)
		}
	}
	if p.index != nil || p.bus.JobsInMemory() { // reviveJobs needs the stores, whichever services run here
		stores, err := p.stores(ctx, p.Log)
		if err != nil {
			return err
		}
		p.meter.Show(stores)
	}
	return p.wireMetrics()
}

func (p *process) start(task func(context.Context) error) { p.tasks = append(p.tasks, task) }

// answerProbes answers the watchdog's health probes for a service.
func (p *process) answerProbes(service string, check health.Check) {
	p.start(func(ctx context.Context) error { return health.AnswerProbes(ctx, p.bus.Conn, service, check) })
}

func (p *process) wireReceiver(_ context.Context, log zerolog.Logger) (err error) {
	o := receiver.Options{Config: p.live, Bus: p.bus, Ready: p.watcher.ready, Metrics: p.meter, Log: log}
	if o.Listener, err = p.listen(p.live.Get().Server.Listen, "server.listen", "--listen", receiver.Standby(p.live)); err != nil {
		return err
	}
	p.addresses.Hooks = o.Listener.Addr().String()
	p.answerProbes("receiver", health.Serving(o.Listener, "/readyz"))
	p.start(func(ctx context.Context) error { return receiver.Run(ctx, o) })
	return nil
}

func (p *process) wireClassifier(ctx context.Context, log zerolog.Logger) (err error) {
	o := classifier.Options{Config: p.live, Bus: p.bus, Health: p.loops.New(), Hold: p.awaitConfig, Log: log}
	p.answerProbes("classifier", o.Health.Healthy)
	if o.Ledger, err = p.sharedLedger(ctx); err != nil {
		return err
	}
	if p.bus.Embedded() {
		if err := p.bus.RedeliverEvents(ctx); err != nil {
			log.Warn().Err(err).Msg("events that were being classified at the last stop wait for nats.ack_wait")
		}
	}
	p.start(func(ctx context.Context) error { return classifier.Run(ctx, o) })
	return nil
}

func (p *process) wireWriter(ctx context.Context, log zerolog.Logger) (err error) {
	o := writer.Options{Config: p.live, Jobs: p.bus, AckWait: p.bus.Settings.AckWait.Duration, Metrics: p.meter, Log: log}
	o.Health, o.Hold = p.loops.New(), p.awaitConfigAndRoom
	p.answerProbes("writer", o.Health.Healthy)
	if o.Ledger, err = p.sharedLedger(ctx); err != nil {
		return err
	}
	if o.Gates, err = gatestore.Open(ctx, p.bus); err != nil {
		return err
	}
	if p.bus.Embedded() {
		if err := o.Gates.ExpireLeases(ctx, p.bus); err != nil {
			log.Warn().Err(err).Msg("the slots that the last writer had stay taken until their leases end")
		}
	}
	if o.Caller, err = p.caller(ctx); err != nil {
		return err
	}
	p.start(func(ctx context.Context) error { return writer.Run(ctx, o) })
	return nil
}

func (p *process) wireWatchdog(ctx context.Context, log zerolog.Logger) (err error) {
	o := watchdog.Options{Config: p.live, Hold: p.awaitConfig, Metrics: p.meter, Log: log}
	o.Services = slices.DeleteFunc(slices.Clone(Services), func(name string) bool { return name == "watchdog" })
	if o.Stores, err = p.stores(ctx, log); err != nil {
		return err
	}
	if o.Caller, err = p.caller(ctx); err != nil {
		return err
	}
	p.start(func(ctx context.Context) error { return watchdog.Run(ctx, o) })
	return nil
}

func (p *process) wireConsole(ctx context.Context, log zerolog.Logger) (err error) {
	server := p.live.Get().Server
	o := console.Options{Config: p.live, AdminToken: string(server.AdminToken), Metrics: p.meter, Log: log}
	others, err := p.bus.Roster()
	if err != nil {
		return err
	}
	o.Reload = func(ctx context.Context, force bool) ([]string, error) { return p.reloadAll(ctx, others, force) }
	o.Candidate, o.RemovedShop = p.candidate, p.removedShop
	if p.bus.Embedded() {
		o.Wiper = p.wiper
	}
	if o.AdminToken == "" {
		if o.AdminToken, err = datadir.Token(server.DataDir, datadir.AdminToken); err != nil {
			return err
		}
	}
	if o.Stores, err = p.stores(ctx, log); err != nil {
		return err
	}
	if o.Caller, err = p.caller(ctx); err != nil {
		return err
	}
	if o.Listener, err = p.listen(server.Admin, "server.admin", "--admin", adminStandby); err != nil {
		return err
	}
	p.addresses.Admin = o.Listener.Addr().String()
	p.answerProbes("console", health.Serving(o.Listener, "/healthz"))
	p.start(func(ctx context.Context) error { return console.Run(ctx, o) })
	return nil
}

func (p *process) caller(ctx context.Context) (*destination.Client, error) {
	tokens, err := p.bus.Store(ctx, bus.Tokens)
	if err != nil {
		return nil, err
	}
	client := drivers.NewClient(tokens, p.bus.Now)
	p.closers = append(p.closers, func() error { client.Close(); return nil })
	return client, nil
}

// sharedLedger opens the ledger once, so that a writer need not read what a classifier has just stored.
func (p *process) sharedLedger(ctx context.Context) (_ *ledger.Ledger, err error) {
	if p.ledger != nil {
		return p.ledger, nil
	}
	if p.ledger, err = ledger.Open(ctx, p.bus, p.live); err != nil {
		return nil, err
	}
	p.ledger.OnEnd, p.ledger.Recall = p.meter.Ended, (&intake.Recaller{Config: p.live, Bus: p.bus}).Recall
	return p.ledger, nil
}

// stores opens the index once, for the console, the watchdog and the revival of jobs.
func (p *process) stores(ctx context.Context, log zerolog.Logger) (monitor.Stores, error) {
	runs, err := p.sharedLedger(ctx)
	if err != nil {
		return monitor.Stores{}, err
	}
	if p.index == nil {
		if p.index, err = index.Open(p.live.Get().Server.DataDir); err != nil {
			return monitor.Stores{}, err
		}
		p.closers = append(p.closers, p.index.Close)
		p.start(p.index.KeepChecking)
		p.start(func(ctx context.Context) error {
			return p.index.Follow(ctx, p.bus, p.Log.With().Str("service", "index").Logger())
		})
	}
	return monitor.Open(ctx, p.bus, runs, p.index, log)
}

// wireMetrics comes after the services. Without the console, only --admin opens the admin address,
// so that copies which share a config can share a host.
func (p *process) wireMetrics() error {
	if p.runs("console") || p.Admin == "" {
		return nil
	}
	listener, err := p.listen(p.Admin, "server.admin", "--admin", adminStandby)
	if err != nil {
		return err
	}
	p.addresses.Admin = listener.Addr().String()
	p.start(func(ctx context.Context) error { return p.meter.Serve(ctx, listener) })
	return nil
}
