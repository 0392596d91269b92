package config

import (
	"slices"

	"github.com/motlan/motlan/internal/config/decode"
)

// logOnly, under `notify`, says that nobody is to be told. A channel of that name is an ordinary one.
const logOnly = "log"

// checkNotifyList checks a shop's `notify` or, with no shop, the watchdog's.
func (l *loader) checkNotifyList(s *Shop, names []string) {
	for i, name := range names {
		if !l.meansLog(s, name) {
			l.checkNotify(s, &names[i])
		}
	}
}

func (l *loader) checkNotify(s *Shop, name *string) {
	to := l.checkAble(s, name, func(d *DriverSpec) bool { return d.TakesNotices })
	if to != nil && to.Driver.Spec().AddressesPeople && len(to.Recipients) == 0 {
		l.Refuse(&to.Recipients, decode.Quote(to.Name)+" is under `notify`, so it needs `recipients`",
			"write recipients: [it@example.vn]")
	}
}

func (l *loader) meansLog(s *Shop, name string) bool {
	return name == logOnly && l.config.Channels[name] == nil && (s == nil || s.Destinations[name] == nil)
}

// checkSomeoneIsTold refuses an installation that takes real webhooks while a shop's trouble would reach nobody.
func (l *loader) checkSomeoneIsTold() {
	c := l.config
	if c.Server.PublicURL == "" || len(c.Watchdog.Notify) > 0 {
		return
	}
	for _, shop := range InOrder(c.Shops) {
		if len(shop.Flows) > 0 && len(shop.Notify) == 0 {
			l.Refuse(&c.Server.PublicURL, decode.Say("notify.nobody", "Shop", decode.Quote(shop.Slug)), decode.Say("notify.nobody_hint"))
			return
		}
	}
}

// dropLogOnly leaves only channels under `notify`. With none, notices go to the log.
func (l *loader) dropLogOnly() {
	c := l.config
	c.Watchdog.Notify = slices.DeleteFunc(c.Watchdog.Notify, func(name string) bool { return l.meansLog(nil, name) })
	for _, shop := range c.Shops {
		shop.Notify = slices.DeleteFunc(shop.Notify, func(name string) bool { return l.meansLog(shop, name) })
	}
}
