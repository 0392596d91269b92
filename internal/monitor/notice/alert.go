package notice

import (
	"cmp"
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

// Alert puts a finding into words, in every language. It fires from now.
func (a Author) Alert(f alert.Finding, now time.Time) *pb.Alert {
	firing := &pb.Alert{
		Kind: f.Kind.Name, Shop: f.ShopID(), About: f.About, Since: timestamppb.New(now), Link: a.overviewLink(),
		Wordings: map[string]*pb.Wording{},
	}
	if f.Kind.LinksToInbox {
		firing.Link = a.deadLink(url.Values{})
	}
	for _, language := range []phrase.Language{phrase.English, phrase.Vietnamese} {
		wording, technical := Author{a.config, a.shop, language, a.zone}.word(f)
		if firing.Wordings[string(language)] = wording; language == a.language {
			firing.Title, firing.Message = wording.Title, technical
		}
	}
	return firing
}

// word also returns the text for technical channels. An alert that no button helps with has only that one.
func (a Author) word(f alert.Finding) (_ *pb.Wording, technical string) {
	id := "alert." + f.Kind.Name
	if f.Variant != "" {
		id += "_" + f.Variant
	}
	v := values{
		About: f.About, Flow: a.config.FlowTitle(f.About), To: a.destination(f.About),
		Time: a.time(f.Since), Span: a.language.Span(f.Limit), Count: f.Count, Total: f.Total, Detail: a.translate(f.Detail),
		Share: a.language.Percent(f.Share),
	}
	if f.Reconciliation != nil {
		v.Detail = a.discrepancies(*f.Reconciliation)
	}
	facts, fix := a.text(id+".text", v), a.text(id+".fix", v)
	wording := &pb.Wording{Title: a.text(id+".title", v), Text: facts + "\n" + fix}
	technical = wording.Text
	if advice := a.optional("plain."+id, v); advice != "" {
		wording.Text, wording.Commands = facts+"\n"+advice, fix
	}
	return wording, technical
}

// Read returns an alert in a language, which may be given as in Accept-Language. With none it is in the author's.
func (a Author) Read(firing *pb.Alert, language string) *pb.Wording {
	language = cmp.Or(language, string(a.language))
	tag := phrase.English
	if strings.HasPrefix(language, phrase.Vietnamese) {
		tag = phrase.Vietnamese
	}
	return cmp.Or(firing.Wordings[tag], &pb.Wording{Title: firing.Title, Text: firing.Message})
}

// Firing tells that an alert has begun. One about the whole installation is for whoever runs it, on any channel.
func (a Author) Firing(kind alert.Kind, firing *pb.Alert) *pb.Notice {
	n := a.notice(kind.Name, kind.Audience, firing.Link, firing.Title, firing.Message)
	if a.shop == nil {
		return n
	}
	return plainly(n, a.Read(firing, "").Text)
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
	preface := func(why string) string {
		return a.text("undelivered", values{About: channel.Title(), Reason: why}) + "\n\n"
	}
	n.Message, n.Technical = preface(ownWords(reason))+stuck.Message, preface(a.translate(reason))+cmp.Or(stuck.Technical, stuck.Message)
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
