package notice

import (
	"net/url"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Alert puts a finding into words. It fires from now.
func (a Author) Alert(f alert.Finding, now time.Time) *pb.Alert {
	id := "alert." + string(f.Kind)
	if f.Variant != "" {
		id += "_" + f.Variant
	}
	w := words{
		About: f.About, Time: a.time(f.Since), Span: a.language.Span(f.Limit), Count: f.Count, Total: f.Total, Detail: f.Detail,
		Share: a.language.Percent(f.Share),
	}
	link := a.overviewLink()
	if f.Kind == alert.DeadLetters || f.Kind == alert.Oldest || f.Kind == alert.ErrorRate {
		link = a.deadLink(url.Values{})
	}
	return &pb.Alert{
		Kind: string(f.Kind), Shop: f.ShopID(), About: f.About, Since: timestamppb.New(now),
		Title: a.say(id+".title", w), Message: a.say(id+".text", w), Link: link,
	}
}

// Firing tells that an alert has begun.
func (a Author) Firing(firing *pb.Alert) *pb.Notice {
	kind := alert.Kind(firing.Kind)
	return a.notice(kind, kind.Audience(), firing.Link, firing.Title, firing.Message)
}

// Resolved tells that an alert is over.
func (a Author) Resolved(over *pb.Alert, now time.Time) *pb.Notice {
	kind, since := alert.Kind(over.Kind), over.Since.AsTime()
	w := words{Title: over.Title, Time: a.time(since), Span: a.language.Span(now.Sub(since))}
	n := a.notice(kind, kind.Audience(), over.Link, a.say("resolved.title", w), a.say("resolved.text", w))
	n.State = alert.Resolved
	return n
}

// UndeliveredSuffix ends the id of a notice that Undelivered wrote.
const UndeliveredSuffix = ".undelivered"

// Undelivered passes on a notice that one of its channels does not take.
func (a Author) Undelivered(stuck *pb.Notice, channel *config.Destination, reason string) *pb.Notice {
	n := proto.CloneOf(stuck)
	n.Id, n.Channels, n.CreatorOf = stuck.Id+UndeliveredSuffix, alert.StandIns(a.config, a.shop, channel.ID), nil
	n.Message = a.say("undelivered", words{About: channel.Name, Reason: reason}) + "\n\n" + stuck.Message
	return n
}
