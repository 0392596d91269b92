package app

import (
	"context"

	"github.com/motlan/motlan/internal/monitor/alertstore"
	"github.com/motlan/motlan/internal/monitor/metrics"
	"github.com/motlan/motlan/internal/store/mirror"
)

// wireMetrics comes after the services. Without the console, only --admin opens the admin address,
// so that copies which share a config can share a host.
func (p *process) wireMetrics(ctx context.Context) (err error) {
	if p.index != nil {
		state := metrics.State{Index: p.index, Gates: mirror.OfGates(p.bus), Now: p.bus.Now}
		if state.Alerts, err = alertstore.Open(ctx, p.bus, p.Log); err != nil {
			return err
		}
		p.meter.Show(state)
	}
	if p.runs("console") || p.Admin == "" {
		return nil
	}
	listener, err := p.listen(p.Admin, "server.admin", "--admin")
	if err != nil {
		return err
	}
	p.addresses.Admin = listener.Addr().String()
	p.start(func(ctx context.Context) error { return p.meter.Serve(ctx, listener) })
	return nil
}
