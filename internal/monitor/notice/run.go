package notice

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	maxOrder    = 60
	maxQuestion = 1000
)

// Mention takes from a dead run what a notice may say.
func Mention(c *config.Config, r *pb.Run) *pb.Mention {
	m := &pb.Mention{
		Run: r.Id, Death: r.Deaths, Shop: r.Shop, Flow: r.Flow, Step: r.Death.Step, Class: r.Death.Class,
		Order: order(r), Reason: r.Death.Reason, Phrase: r.Death.Phrase, Owner: flow.Owner(c, r.Shop, r.Assignee),
		Tries: run.Find(r, run.UnitAt(r.Death)).GetMade(), At: r.Death.At,
	}
	if f, known := flow.Of(c, r); known {
		if call := f.CallOf(r, run.UnitAt(r.Death)); call != nil {
			m.Destination = call.To
		}
	}
	return m
}

// order is what staff call the run.
func order(r *pb.Run) string {
	return mask.Clip(strings.Join(strings.Fields(cmp.Or(r.Label, run.ShownKey(r))), " "), maxOrder)
}

// DeadLetters tells of one dead letter, or of several with one cause.
func (a Author) DeadLetters(group alert.Group) *pb.Notice {
	first, v := group.First[0], a.groupValues(group)
	title, link, advice := a.text("dead.title", v), a.link("/runs/"+first.Run), a.text("advice."+v.Class, v)
	if group.Count > 1 {
		title, link = a.text("dead.title_group", v), a.deadLink(url.Values{"flow": {v.FlowKey}, "class": {v.Class}})
		advice += "\n" + a.text("advice.group", v)
	}
	if !first.ForCreator {
		n := a.notice(kindDeadLetter, alert.AudienceOf(first.Class), link, title, a.text("dead.facts", v), advice)
		return plainly(n, a.plainFacts(group, v), a.text("plain.advice."+v.Class, v))
	}
	n := a.notice(kindDeadLetter, alert.Business, "", title, a.plainFacts(group, v), a.text("advice.creator", v))
	n.Channels = nil
	if a.shop != nil && a.shop.Mail != "" {
		n.Channels = []string{a.config.Destination(a.shop, a.shop.Mail).ID}
	}
	for _, death := range group.First {
		n.CreatorOf = append(n.CreatorOf, death.Run)
	}
	return n
}

// plainFacts keeps of a reason what a shop can use: the destination's own words, or a rule's.
func (a Author) plainFacts(group alert.Group, v values) string {
	first := group.First[0]
	reason := phrase.From(first)
	switch v.Reason = ownWords(reason); {
	case v.Reason != "":
		v.Reason = a.text("plain.said", v)
	case first.Class != run.ClassBusiness: // the title says it
	case reason.Value(replyBody) != "":
		v.Reason = a.text("plain.silent", v)
	default:
		v.Reason = a.translate(reason)
	}
	if group.Mixed && group.Count > 1 && v.Reason != "" {
		v.Reason = a.text("dead.mixed", v)
	}
	return a.text("plain.dead", v)
}

// replyBody names the value in which a reason quotes a reply.
const replyBody = "Body"

// ownWords is what a destination said for people to read: its message, or a reply that is plain text.
func ownWords(reason phrase.Phrase) string {
	said := cmp.Or(reason.Value(run.Said), reason.Value(replyBody))
	if said == mask.Hidden || strings.IndexAny(said, "{[<") == 0 && said != reason.Value(run.Said) {
		return ""
	}
	return said
}

// Escalation tells the technical audience of dead letters that nobody in the shop has taken.
func (a Author) Escalation(group alert.Group) *pb.Notice {
	v := a.groupValues(group)
	v.Span = a.language.Span(a.shop.Alerts.Escalate.Duration)
	n := a.notice(kindDeadLetter, alert.Technical, a.deadLink(url.Values{}),
		a.text("escalation.title", v), a.text("dead.facts", v), a.text("escalation.text", v))
	n.Channels = alert.Uninformed(a.config, a.shop)
	return n
}

func (a Author) groupValues(group alert.Group) values {
	first := group.First[0]
	var orders []string
	for _, death := range group.First {
		orders = append(orders, death.Order)
	}
	v := values{
		Shop: first.Shop, FlowKey: flow.Name(a.config, first.Shop, first.Flow), To: a.destination(first.Destination), Class: first.Class.Name(),
		Step: flow.StepName(a.config, first.Shop, first.Flow, first.Step), Run: first.Run,
		Order: strings.Join(orders, ", "), Reason: a.translate(phrase.From(first)),
		Owner: first.Owner, Time: a.time(first.At.AsTime()),
		Count: group.Count, More: group.Count - len(orders), Total: int(first.Tries),
	}
	v.Flow, v.Title = a.config.FlowTitle(v.FlowKey), a.text("class."+v.Class, v)
	if group.Mixed && group.Count > 1 {
		v.Reason = a.text("dead.mixed", v)
	}
	return v
}

func (a Author) deadLink(query url.Values) string {
	if a.shop != nil {
		query.Set("shop", a.shop.Slug)
	}
	return a.link("/inbox?" + query.Encode())
}

// Changed tells that an order was changed or cancelled after something was written for it.
func (a Author) Changed(r *pb.Run) *pb.Notice {
	v := values{Flow: a.config.FlowTitle(flow.Name(a.config, r.Shop, r.Flow)), Run: r.Id, Order: order(r), Time: a.time(r.Change.At.AsTime())}
	v.Detail, v.Revision = strings.Join(a.differences(r), "\n"), int(r.Revision)
	id := "changed"
	if r.Change.Cancelled {
		id = "cancelled"
	}
	n := a.notice(kindChanged, alert.Business, a.link("/runs/"+r.Id), a.text(id+".title", v), a.text(id+".text", v))
	return plainly(n, a.text("plain."+id, v))
}

// Approval asks the shop the question of a run's open approval.
func (a Author) Approval(r *pb.Run, asked *pb.Step) *pb.Notice {
	masker := flow.ResultMasker(a.config, r, flow.Stored(r.Input.GetRecord()))
	v := values{
		Flow: a.config.FlowTitle(flow.Name(a.config, r.Shop, r.Flow)), Step: flow.StepName(a.config, r.Shop, r.Flow, asked.Name), Run: r.Id,
		Order: order(r), Detail: mask.Clip(expr.Text(masker.Sent(asked.Question.Text)), maxQuestion), Revision: int(r.Revision),
	}
	if f, ok := flow.Of(a.config, r); ok {
		if step := f.StepByID(asked.Name); step != nil && step.Approve != nil {
			v.Owner, v.Time = strings.Join(step.Approve.By, ", "), a.time(asked.Since.AsTime().Add(step.Approve.Within.Duration))
		}
	}
	n := a.notice(kindApproval, alert.Business, a.link("/runs/"+r.Id), a.text("approval.title", v), a.text("approval.text", v))
	return plainly(n, a.text("plain.approval", v))
}
