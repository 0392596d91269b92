package metrics

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/gate"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/monitor"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// readTime ends a reading well within Prometheus's default scrape timeout.
const readTime = 5 * time.Second

// Show adds the gauges about the whole installation, which are read from s at each scrape.
func (m *Meter) Show(s monitor.Stores) { m.registry.MustRegister(stateCollector{s, m.config}) }

func gauge(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, labels, nil)
}

var (
	readable    = gauge("motlan_state_readable", "1 if the gauges about the installation are complete and fresh.")
	runs        = gauge("motlan_runs", "Runs in the ledger.", "shop", "state")
	deadLetters = gauge("motlan_dead_letters", "Dead letters now.", "shop", "class")
	awaiting    = gauge("motlan_awaiting_person", "Runs that wait for a person.", "shop")
	needing     = gauge("motlan_runs_needing", "Runs that need an approval, or have changed, and are not dead.", "shop", "needs")
	sleeping    = gauge("motlan_runs_sleeping", "Runs that wait with no job.", "shop", "waits_for")
	oldest      = gauge("motlan_oldest_dead_letter_seconds", "Age of the oldest dead letter.", "shop")
	manualRate  = gauge("motlan_manual_rate", "Share of the last 24 hours' runs that needed a person.", "shop")
	longestWait = gauge("motlan_longest_wait_seconds", "How long the most delayed step has been next.", "shop")
	backlog     = gauge("motlan_backlog", "Runs whose next step calls a destination.", "shop", "destination")
	gateOpen    = gauge("motlan_gate_open", "1 while calls to a destination flow freely.", "shop", "destination")
	gateShut    = gauge("motlan_gate_shut", "1 for each reason that a gate is shut.", "shop", "destination", "reason")
	firing      = gauge("motlan_alerts_firing", "Motlan's own alerts in force.", "shop", "kind")
)

type stateCollector struct {
	monitor.Stores
	config *config.Live
}

// Describe sends nothing, which leaves the registry to check what is collected.
func (stateCollector) Describe(chan<- *prometheus.Desc) {}

func (s stateCollector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), readTime)
	defer cancel()
	r := reading{s.Stores, s.config.Get(), s.Bus.Now(), map[series]float64{}}
	err := errors.Join(r.gates(ctx), r.alerts(ctx))
	if err == nil {
		err = r.Index.CatchUp(ctx)
	}
	if err == nil {
		err = errors.Join(r.totals(ctx), r.deaths(ctx), r.causes(ctx), r.waits(ctx), r.volumes(ctx), r.backlogs(ctx))
	}
	out <- prometheus.MustNewConstMetric(readable, prometheus.GaugeValue, oneIf(err == nil))
	if err != nil {
		return // leave the gauges out, since zeros would say that all is well
	}
	for s, value := range r.values {
		out <- prometheus.MustNewConstMetric(s.gauge, prometheus.GaugeValue, value, s.labels[:s.count]...)
	}
}

type series struct {
	gauge  *prometheus.Desc
	labels [3]string
	count  int
}

func of(gauge *prometheus.Desc, labels ...string) series {
	s := series{gauge: gauge}
	s.count = copy(s.labels[:], labels)
	return s
}

// A reading gathers one scrape's values.
type reading struct {
	monitor.Stores
	config *config.Config
	now    time.Time
	values map[series]float64
}

func (r reading) keepMax(s series, value float64) { r.values[s] = max(r.values[s], value) }

func (r reading) totals(ctx context.Context) error {
	for _, shop := range r.config.Shops {
		for _, always := range []*prometheus.Desc{awaiting, oldest, manualRate, longestWait} {
			r.keepMax(of(always, shop.Slug), 0)
		}
		for _, state := range []pb.State{run.New, run.Running, run.Waiting, run.Done, run.Dead, run.Closed} {
			r.keepMax(of(runs, shop.Slug, state.Name()), 0)
		}
	}
	totals, err := r.Index.Totals(ctx)
	for _, total := range totals {
		r.values[of(runs, flow.ShopName(r.config, total.Shop), total.State.Name())] += float64(total.Runs)
	}
	return err
}

func (r reading) deaths(ctx context.Context) error {
	deaths, err := r.Index.Deaths(ctx)
	for _, death := range deaths {
		shop := flow.ShopName(r.config, death.Shop)
		r.values[of(deadLetters, shop, death.Class.Name())]++
		r.keepMax(of(oldest, shop), r.now.Sub(death.DiedAt.Time).Seconds())
	}
	return err
}

func (r reading) causes(ctx context.Context) error {
	for _, shop := range r.config.Shops {
		r.keepMax(of(needing, shop.Slug, run.NeedsApproval), 0)
		r.keepMax(of(needing, shop.Slug, run.NeedsChanged), 0)
	}
	causes, err := r.Index.Causes(ctx)
	for _, cause := range causes {
		shop := flow.ShopName(r.config, cause.Shop)
		if r.values[of(awaiting, shop)] += float64(cause.Runs); cause.Needs != "" {
			r.values[of(needing, shop, cause.Needs)] += float64(cause.Runs)
		}
	}
	return err
}

func (r reading) waits(ctx context.Context) error {
	for _, shop := range r.config.Shops {
		for _, waitsFor := range []pb.WaitsFor{run.ForCall, run.ForTime, run.ForEvent, run.ForPerson} {
			r.keepMax(of(sleeping, shop.Slug, waitsFor.Name()), 0)
		}
	}
	waits, err := r.Index.Waits(ctx)
	for _, wait := range waits {
		r.values[of(sleeping, flow.ShopName(r.config, wait.Shop), wait.WaitsFor.Name())] += float64(wait.Runs)
	}
	return err
}

func (r reading) volumes(ctx context.Context) error {
	volumes, err := r.Index.Volumes(ctx, r.now.Add(-24*time.Hour))
	for _, volume := range volumes {
		r.keepMax(of(manualRate, flow.ShopName(r.config, volume.Shop)), float64(volume.Manual)/float64(max(volume.Runs, 1)))
	}
	return err
}

func (r reading) backlogs(ctx context.Context) error {
	backlogs, err := r.Index.Backlogs(ctx)
	for _, b := range backlogs {
		shop := flow.ShopName(r.config, b.Shop)
		r.values[of(backlog, shop, b.Destination)] += float64(b.Runs)
		r.keepMax(of(longestWait, shop), r.now.Sub(b.Since.Time).Seconds())
	}
	return err
}

// gates gives a channel's gate an empty shop, since all shops share it. Only its breakers are each shop's.
func (r reading) gates(ctx context.Context) error {
	gates, err := r.ReadGates(ctx)
	if err != nil {
		return err
	}
	owners := map[*config.Destination]string{}
	for _, to := range r.config.Channels {
		owners[to] = ""
	}
	for _, shop := range r.config.Shops {
		for _, to := range shop.Destinations {
			owners[to] = shop.Slug
		}
	}
	for to, shop := range owners {
		g, err := gates.Of(to)
		if err != nil {
			return err
		}
		reasons := g.Shut(r.now)
		r.keepMax(of(backlog, shop, to.Name), 0)
		r.keepMax(of(gateOpen, shop, to.Name), oneIf(len(reasons) == 0))
		for _, reason := range reasons {
			r.keepMax(of(gateShut, shop, to.Name, reason.Kind), 1)
		}
		for id := range g.Breakers {
			if g.IsChannel() && g.For(id).BreakerIsOpen() && r.config.ShopByID(id) != nil {
				r.keepMax(of(gateShut, flow.ShopName(r.config, id), to.Name, gate.BreakerOpen), 1)
			}
		}
	}
	return nil
}

func (r reading) alerts(ctx context.Context) error {
	alerts, err := r.Alerts.Firing(ctx)
	for _, alert := range alerts {
		r.values[of(firing, flow.ShopName(r.config, alert.Shop), alert.Kind)]++
	}
	return err
}
