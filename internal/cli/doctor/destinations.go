package doctor

import (
	"context"
	"maps"
	"slices"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/phrase"
)

// destinations names those that are checked, and says of each `notify` channel whether it is sent the test alert.
func (s Scope) destinations(c *config.Config) (bySubject map[string]*config.Destination, getsAlerts map[*config.Destination]bool) {
	bySubject, getsAlerts = map[string]*config.Destination{}, map[*config.Destination]bool{}
	for _, shop := range s.shops(c) {
		used := c.DestinationsOf(shop)
		for _, name := range shop.Notify {
			used = append(used, c.Destination(shop, name))
			getsAlerts[c.Destination(shop, name)] = s.Chats || s.Shop != nil
		}
		if shop.Mail != "" {
			used = append(used, c.Destination(shop, shop.Mail))
		}
		for _, to := range used {
			if c.Channels[to.Name] == to {
				bySubject[to.Name] = to
			}
		}
		for name, to := range shop.Destinations {
			bySubject[shop.Slug+"/"+name] = to
		}
	}
	if s.Shop == nil {
		maps.Copy(bySubject, c.Channels)
		for _, name := range c.Watchdog.Notify {
			getsAlerts[c.Channels[name]] = true
		}
	}
	return bySubject, getsAlerts
}

func destinationChecks(c *config.Config, scope Scope, client *destination.Client) (checks []Check) {
	bySubject, getsAlerts := scope.destinations(c)
	for _, subject := range slices.Sorted(maps.Keys(bySubject)) {
		to := bySubject[subject]
		if to.Refreshes() {
			why := inLocale(phrase.New("grant.not_tried"))
			checks = append(checks, Check{Kind: "login", Subject: subject, Skipped: true, Reason: why})
		} else if destination.HasLogin(to) {
			checks = append(checks, Check{Kind: "login", Subject: subject, run: func(ctx context.Context) error {
				if failed := client.CheckLogin(ctx, to); failed != nil {
					return failed.Reason
				}
				return nil
			}})
		}
		sent, isChat := getsAlerts[to]
		if isChat && !sent {
			why := inLocale(phrase.New("doctor.chat_not_tried"))
			checks = append(checks, Check{Kind: "alert", Subject: subject, Skipped: true, Reason: why})
		}
		if sent {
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
