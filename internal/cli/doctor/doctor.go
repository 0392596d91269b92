// Package doctor checks that the services are up, that each destination can be reached, and that the config's
// logins and alert channels work.
// It runs no step. The only message that it sends is one test alert to each `notify` channel in its Scope.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/mask"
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

// A Scope says how much is checked.
type Scope struct {
	// Shop, if set, is the only one whose sources, destinations and channels are checked.
	Shop *config.Shop
	// Chats also sends the test alert to where shops are told. Those are clients' chats, so it must be asked for.
	Chats bool
}

func (s Scope) shops(c *config.Config) []*config.Shop {
	if s.Shop != nil {
		return []*config.Shop{s.Shop}
	}
	return config.InOrder(c.Shops)
}

// Run runs every check. pingConsole makes one request to the running console, and returns its error.
func Run(ctx context.Context, c *config.Config, scope Scope, pingConsole func(context.Context) error) Result {
	client := drivers.NewClient(nil, time.Now) // a test login stores no token
	defer client.Close()
	result := Result{Webhooks: webhooks(c, scope)}
	result.Checks = slices.Concat(serviceChecks(c, pingConsole), destinationChecks(c, scope, client), pollChecks(c, scope, client))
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

func webhooks(c *config.Config, scope Scope) []Webhook {
	hooks := []Webhook{}
	for _, shop := range scope.shops(c) {
		for _, source := range config.InOrder(shop.Sources) {
			if source.Descriptor.NoWebhook {
				continue
			}
			url := api.WebhookURL(c.Server, shop, source)
			hooks = append(hooks, Webhook{shop.Slug, source.Name, source.Platform, url, advice(source)})
		}
	}
	return hooks
}

// advice lists the settings at a platform that Motlan depends on and cannot see.
func advice(source *config.Source) (notes []string) {
	for _, note := range platform.Of(source).DoctorNotes {
		notes = append(notes, inLocale(note))
	}
	return notes
}

// inLocale words a phrase in the terminal's language.
func inLocale(p phrase.Phrase) string { return p.In(phrase.Locale(os.Getenv)) }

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
