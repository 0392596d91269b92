package notice

import (
	"fmt"
	"net/url"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Alert puts a finding into words. It fires from now.
func (a Author) Alert(f alert.Finding, now time.Time) *pb.Alert {
	id := "alert." + f.Kind.Name
	if f.Variant != "" {
		id += "_" + f.Variant
	}
	v := values{
		About: f.About, Time: a.time(f.Since), Span: a.language.Span(f.Limit), Count: f.Count, Total: f.Total, Detail: a.translate(f.Detail),
		Share: a.language.Percent(f.Share),
	}
	link := a.overviewLink()
	if f.Kind.LinksToInbox {
		link = a.deadLink(url.Values{})
	}
	return &pb.Alert{
		Kind: f.Kind.Name, Shop: f.ShopID(), About: f.About, Since: timestamppb.New(now),
		Title: a.text(id+".title", v), Message: a.text(id+".text", v), Link: link,
	}
}

// Firing tells that an alert has begun.
func (a Author) Firing(kind alert.Kind, firing *pb.Alert) *pb.Notice {
	return a.notice(kind.Name, kind.Audience, firing.Link, firing.Title, firing.Message)
}

// Resolved tells that an alert is over.
func (a Author) Resolved(kind alert.Kind, over *pb.Alert, now time.Time) *pb.Notice {
	since := over.Since.AsTime()
	v := values{Title: over.Title, Time: a.time(since), Span: a.language.Span(now.Sub(since))}
	n := a.notice(kind.Name, kind.Audience, over.Link, a.text("resolved.title", v), a.text("resolved.text", v))
	n.State = alert.Resolved
	return n
}

// UndeliveredSuffix ends the id of a notice that Undelivered wrote.
const UndeliveredSuffix = ".undelivered"

// Undelivered forwards a notice that one of its channels does not take.
func (a Author) Undelivered(stuck *pb.Notice, channel *config.Destination, reason phrase.Phrase) *pb.Notice {
	n := proto.CloneOf(stuck)
	n.Id, n.Channels, n.CreatorOf = stuck.Id+UndeliveredSuffix, alert.Fallbacks(a.config, a.shop, channel.ID), nil
	n.Audience = uint32(alert.Technical)
	n.Message = a.text("undelivered", values{About: channel.Name, Reason: a.translate(reason)}) + "\n\n" + stuck.Message
	return n
}

// NewLedger tells that the ledger was created empty at a time. Every watchdog gives the notice the same id.
func (a Author) NewLedger(at time.Time) *pb.Notice {
	v := values{Time: a.time(at)}
	n := a.notice(kindLedger, alert.Technical, a.overviewLink(), a.text("ledger.title", v), a.text("ledger.text", v))
	n.Id = fmt.Sprint("ledger.", at.UnixNano())
	return n
}

// Summary keeps of a notice what Resolved needs to tell of its end.
func (a Author) Summary(n *pb.Notice, since time.Time) *pb.Alert {
	title := strings.TrimPrefix(n.Subject, "["+a.shop.Name+"] ")
	return &pb.Alert{Kind: n.Kind, Title: title, Link: n.Link, Since: timestamppb.New(since)}
}
