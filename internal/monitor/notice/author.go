// Package notice words what the watchdog tells people, in their language. It does no I/O.
package notice

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// The kinds of notice that tell of something that happened. Unlike alerts, they never resolve.
const (
	kindDeadLetter = "dead_letter"
	kindChanged    = "changed"
	kindApproval   = "approval"
	kindDigest     = "digest"
	kindLedger     = "ledger"
)

// An Author writes notices about one shop, or about the whole installation.
type Author struct {
	config   *config.Config
	shop     *config.Shop
	language phrase.Language
	zone     *time.Location
}

// For returns the author for a shop. With none, it has the language and the time zone of c's main shop.
func For(c *config.Config, shop *config.Shop) Author {
	model := shop
	if model == nil {
		model = alert.MainShop(c)
	}
	if model == nil {
		return Author{c, nil, phrase.Vietnamese, time.UTC}
	}
	return Author{c, shop, phrase.Language(model.Language), model.Timezone.Location}
}

// values fill the holes of a text.
type values struct {
	// Shop and ShopName are filled in by text.
	Shop, ShopName string
	// Flow and To are what people call a flow and a destination. Commands take FlowKey and About.
	Flow, To, FlowKey                string
	Step, Class, Run, Order          string
	About, Reason, Owner, Title      string
	Time, Span, Share, Detail, Money string
	Count, Total, More               int
	// Revision goes in a command, so that an old message cannot decide on what came after it.
	Revision int
}

func (a Author) text(id string, v values) string {
	return cmp.Or(a.optional(id, v), id) // a class that a newer Motlan wrote has no text
}

// optional is empty if there is no such text.
func (a Author) optional(id string, v values) string {
	if a.shop != nil {
		v.Shop, v.ShopName = a.shop.Slug, a.shop.Name
	}
	return a.language.Fill("notice."+id, v, v.Count)
}

func (a Author) destination(key string) string {
	return a.config.DestinationTitle(cmp.Or(a.shop, &config.Shop{}).Slug, key)
}

func (a Author) time(at time.Time) string { return a.language.Time(at.In(a.zone), phrase.InSentence) }

func (a Author) day(at time.Time) string { return a.language.Time(at.In(a.zone), phrase.Date) }

func (a Author) translate(p phrase.Phrase) string { return p.In(string(a.language)) }

// notice puts the title first in the message too, since most channels have no subject.
func (a Author) notice(kind string, to alert.Audience, link, title string, lines ...string) *pb.Notice {
	n := &pb.Notice{
		Kind: kind, State: alert.Firing, Channels: to.Channels(a.config, a.shop), Link: link, Subject: title,
		Audience: uint32(to),
	}
	if a.shop != nil {
		n.Shop, n.Subject = a.shop.Slug, "["+a.shop.Name+"] "+title
	}
	n.Message = strings.Join(append([]string{n.Subject}, lines...), "\n")
	return n
}

// plainly makes n's message the one for technical channels, and gives all others these lines under its subject.
func plainly(n *pb.Notice, lines ...string) *pb.Notice {
	n.Technical, n.Message = n.Message, strings.Join(append([]string{n.Subject}, lines...), "\n")
	return n
}

// MessageFor is what a channel is sent of a notice. Only those under watchdog.notify get commands.
func MessageFor(c *config.Config, to *config.Destination, n *pb.Notice) string {
	if slices.ContainsFunc(c.Watchdog.Notify, func(name string) bool { return c.Channels[name].ID == to.ID }) {
		return cmp.Or(n.Technical, n.Message)
	}
	return n.Message
}

func (a Author) link(path string) string {
	return a.config.Server.ConsoleOrigin(a.config.Server.Admin) + path
}

func (a Author) overviewLink() string {
	if a.shop == nil {
		return a.link("/")
	}
	return a.link("/?shop=" + a.shop.Slug)
}
