// Package doctor checks that the services are up, that each destination can be reached, and that the config's
// logins and alert channels work.
// It runs no step. The only message that it sends is one test alert to each `notify` channel.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/cli/sample"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/drivers"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/platform"
)

const (
	maxParallel    = 8
	serviceTimeout = 10 * time.Second
	serviceKind    = "service"
	testMessage    = "Motlan: đây là cảnh báo thử, không cần làm gì. This is a test alert; nothing needs doing."
)

// Run runs every check. pingConsole makes one request to the running console, and returns its error.
func Run(ctx context.Context, c *config.Config, pingConsole func(context.Context) error) Result {
	client := drivers.NewClient(nil, time.Now) // a test login stores no token
	defer client.Close()
	result := Result{Webhooks: webhooks(c), Checks: slices.Concat(serviceChecks(c, pingConsole), destinationChecks(c, client), pollChecks(c, client))}
	result.hasPublicURL = c.Server.PublicURL != ""
	var group errgroup.Group
	group.SetLimit(maxParallel)
	for i := range result.Checks {
		group.Go(func() error {
			check := &result.Checks[i]
			if check.Skipped {
				return nil
			}
			err := check.run(ctx)
			if check.OK = err == nil; err != nil {
				check.Reason = mask.New(c.Secrets, nil, nil).Reason(err.Error())
			}
			return nil
		})
	}
	_ = group.Wait() // always nil: a failure is stored in its Check
	return result
}

func webhooks(c *config.Config) []Webhook {
	hooks := []Webhook{}
	for _, shop := range config.InOrder(c.Shops) {
		for _, source := range config.InOrder(shop.Sources) {
			if source.Descriptor.NoWebhook {
				continue
			}
			url := sample.URL(cmp.Or(c.Server.PublicURL, c.Server.Listen), shop.Slug, source.Name)
			if source.Query != "" {
				url += "?" + source.Query + "=SECRET"
			}
			hooks = append(hooks, Webhook{shop.Slug, source.Name, source.Platform, url, advice(source)})
		}
	}
	return hooks
}

// advice lists the settings at a platform that Motlan depends on and cannot see.
func advice(source *config.Source) (notes []string) {
	for _, note := range platform.Of(source).DoctorNotes {
		notes = append(notes, note.In(phrase.Locale(os.Getenv)))
	}
	return notes
}

func serviceChecks(c *config.Config, pingConsole func(context.Context) error) []Check {
	checks := []Check{
		{Kind: serviceKind, Subject: "receiver", run: readinessCheck(c.Server.Listen, "start it with `motlan serve`")},
		{Kind: serviceKind, Subject: "console", run: func(ctx context.Context) error {
			ctx, cancel := context.WithTimeout(ctx, serviceTimeout)
			defer cancel()
			return pingConsole(ctx)
		}},
	}
	if c.Server.PublicURL != "" {
		check := readinessCheck(c.Server.PublicURL, "check its DNS name, and the proxy in front of server.listen")
		checks = append(checks, Check{Kind: serviceKind, Subject: "public_url", run: check})
	}
	return checks
}

func readinessCheck(address, hint string) func(context.Context) error {
	return func(ctx context.Context) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, api.Origin(address)+"/readyz", nil)
		if err != nil {
			return err
		}
		response, err := (&http.Client{Timeout: serviceTimeout}).Do(request)
		if err != nil {
			return fmt.Errorf("%w; %s", errors.Unwrap(err), hint)
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("%s answered %s", request.URL.Redacted(), response.Status)
		}
		return nil
	}
}

func destinationChecks(c *config.Config, client *destination.Client) (checks []Check) {
	getsAlerts := map[*config.Destination]bool{}
	for _, name := range c.Watchdog.Notify {
		getsAlerts[c.Channels[name]] = true
	}
	bySubject := maps.Collect(maps.All(c.Channels))
	for _, shop := range c.Shops {
		for _, name := range shop.Notify {
			getsAlerts[c.Destination(shop, name)] = true
		}
		for name, to := range shop.Destinations {
			bySubject[shop.Slug+"/"+name] = to
		}
	}
	for _, subject := range slices.Sorted(maps.Keys(bySubject)) {
		to := bySubject[subject]
		if to.Refreshes() {
			why := phrase.New("grant.not_tried").In(phrase.Locale(os.Getenv))
			checks = append(checks, Check{Kind: "login", Subject: subject, Skipped: true, Reason: why})
		} else if destination.HasLogin(to) {
			checks = append(checks, Check{Kind: "login", Subject: subject, run: func(ctx context.Context) error {
				if failed := client.CheckLogin(ctx, to); failed != nil {
					return failed.Reason
				}
				return nil
			}})
		}
		if getsAlerts[to] {
			checks = append(checks, Check{Kind: "alert", Subject: subject, run: alertCheck(client, to)})
		} else if to.Refreshes() || !destination.LoginConnects(to) {
			checks = append(checks, Check{Kind: "connect", Subject: subject, run: connectCheck(client, to)})
		}
	}
	return checks
}

func alertCheck(client *destination.Client, to *config.Destination) func(context.Context) error {
	return func(ctx context.Context) error {
		request, err := destination.PrepareNotice(to, destination.Notice{Kind: "test", Message: testMessage})
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(ctx, to.Timeout.Duration)
		defer cancel()
		if reply := client.Send(ctx, request, destination.Credential{}); reply.Outcome != run.OK {
			return reply.Reason
		}
		return nil
	}
}
