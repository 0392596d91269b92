package watchdog

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/monitor/health"
)

const heartbeatTimeout = 10 * time.Second

// heartbeat tells an outside monitor that every service is making progress. The monitor alerts when it stops.
func (w *watchdog) heartbeat(ctx context.Context, c *config.Config) error {
	if c.Watchdog.Heartbeat == "" {
		return nil
	}
	if !w.health.Healthy(ctx) {
		return errors.New("the watchdog is making no progress")
	}
	var asks errgroup.Group
	for _, service := range w.Services {
		asks.Go(func() error {
			if !health.Probe(ctx, w.Bus.Conn, service) {
				return fmt.Errorf("no %s is making progress", service)
			}
			return nil
		})
	}
	if err := asks.Wait(); err != nil {
		return err
	}
	err := ping(ctx, string(c.Watchdog.Heartbeat))
	if quoting, ok := errors.AsType[*url.Error](err); ok {
		return quoting.Err // the URL is a secret
	}
	return err
}

func ping(ctx context.Context, monitor string) error {
	ctx, cancel := context.WithTimeout(ctx, heartbeatTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, monitor, nil)
	if err != nil {
		return err
	}
	request.Close = true
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("the monitor answered %d", reply.StatusCode)
	}
	return nil
}
