package check

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/gate"
	"github.com/motlan/motlan/internal/monitor"
	"github.com/motlan/motlan/internal/monitor/alertstore"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/index"
)

// A Pass is one look at the installation. Its memos are read before any fact is, so a watchdog
// whose facts are older than another's decision cannot undo that decision.
type Pass struct {
	monitor.Stores
	Config *config.Config
	Now    time.Time
	Memos  alertstore.Entries
	outage time.Time

	// Each of these reads once in a pass. A check calls catchUp before it asks the index.
	catchUp        func() error
	AllGates       func() (monitor.GateSet, error)
	SignedRefusals func() ([]bus.SignedRefusal, error)
	// DeadLetters gives each shop's, in the order they died.
	DeadLetters func() (map[*config.Shop][]index.Death, error)
}

// Begin starts a pass. outage is when NATS was last unreachable under a `bus` alert.
func Begin(ctx context.Context, s monitor.Stores, c *config.Config, outage time.Time) (*Pass, error) {
	memos, err := s.Alerts.Load(ctx)
	if err != nil {
		return nil, err
	}
	p := &Pass{Stores: s, Config: c, Now: s.Bus.Now(), Memos: memos, outage: outage}
	p.catchUp = sync.OnceValue(func() error {
		_, err := s.Index.CatchUpInTurn(ctx) // a flooding shop's own alerts may come late
		return err
	})
	p.AllGates = sync.OnceValues(func() (monitor.GateSet, error) { return s.ReadGates(ctx) })
	p.SignedRefusals = sync.OnceValues(func() ([]bus.SignedRefusal, error) { return s.Bus.SignedRefusals(ctx) })
	p.DeadLetters = sync.OnceValues(func() (map[*config.Shop][]index.Death, error) { return p.readDeadLetters(ctx) })
	return p, nil
}

// Run makes the alerts of a check's kind match what it finds. If the facts cannot be read, they stay as they are.
func (p *Pass) Run(ctx context.Context, c Check) error {
	if c.find == nil {
		return nil
	}
	e := &evaluation{
		kind: c.Kind, now: p.Now, outage: p.outage,
		firing: func(t alert.Topic) bool { return p.Memos.Get(t.Key()).Alert != nil },
	}
	err := c.find(ctx, p, e)
	if err != nil {
		return err
	}
	stillFiring := e.unchanged
	for _, f := range e.findings {
		stillFiring = append(stillFiring, f.Key())
		if m := p.Memos.Get(f.Key()); alertstore.Fire(p.Config, m.Memo, f, p.Now) {
			err = errors.Join(err, p.Alerts.Save(ctx, m))
		}
	}
	for key, m := range p.Memos {
		if m.Alert.GetKind() == c.Name && !slices.Contains(stillFiring, key) {
			alertstore.Resolve(p.Config, m.Memo, c.Kind, p.Now)
			err = errors.Join(err, p.Alerts.Save(ctx, m))
		}
	}
	return err
}

func (p *Pass) readDeadLetters(ctx context.Context) (map[*config.Shop][]index.Death, error) {
	if err := p.catchUp(); err != nil {
		return nil, err
	}
	deaths, err := p.Index.Deaths(ctx)
	dead := map[*config.Shop][]index.Death{}
	for _, death := range deaths {
		if shop := p.Config.ShopByID(death.Shop); shop != nil {
			dead[shop] = append(dead[shop], death)
		}
	}
	return dead, err
}

// overDeadLetters makes a check of a rule over each shop's count of dead letters, and the time of its oldest.
func overDeadLetters(kind alert.Kind, rule func(*evaluation, *config.Shop, int, time.Time)) Check {
	return Check{kind, func(_ context.Context, p *Pass, e *evaluation) error {
		dead, err := p.DeadLetters()
		for shop, deaths := range dead {
			rule(e, shop, len(deaths), deaths[0].DiedAt.Time)
		}
		return err
	}}
}

// overGates makes a check of a rule over each destination's gate. A channel, which all shops share, has no shop.
func overGates(kind alert.Kind, rule func(*evaluation, *config.Shop, gate.Gate)) Check {
	return Check{kind, func(_ context.Context, p *Pass, e *evaluation) error {
		gates, err := p.AllGates()
		if err != nil {
			return err
		}
		owners := map[*config.Destination]*config.Shop{}
		for _, shop := range p.Config.Shops {
			for _, to := range p.Config.DestinationsOf(shop) {
				if owners[to] = shop; shop.Destinations[to.Name] != to {
					owners[to] = nil
				}
			}
		}
		for to, shop := range owners {
			g, err := gates.Of(to)
			if err != nil {
				return err
			}
			rule(e, shop, g)
		}
		return nil
	}}
}
