package config

import (
	"fmt"
	"net/textproto"
	"strings"

	"github.com/motlan/motlan/internal/config/decode"
)

func (l *loader) checkDestination(d *Destination) {
	l.checkName(slugs, d, d.Name)
	if l.checkChoice(&d.Type, l.types()) && d.Driver != nil {
		l.checkKeys(d, d.Driver.Spec().Type, "a destination of type "+d.Type)
	}
	l.checkURL(d)
	if strings.Contains(string(d.URL), `\(`) {
		l.Refuse(&d.URL, "`url` cannot have holes", "put the part that varies in the step's `path`")
	}
	l.checkHeaderNames(&d.Headers)
	l.checkLogin(d)
	if d.Sign != nil && l.Valid(&d.Sign) {
		l.checkSign(d.Sign)
	}
	if d.Budget.Money > 0 {
		l.needs(&d.Budget.Money, &d.Cost, "say what one call costs, such as `cost: 200`")
	}
	l.checkLimit(&d.Retry.First, &d.Retry.Max)
	l.checkLimit(&d.Breaker.Cooldown, &d.Breaker.MaxCooldown)
	l.checkReplies(d.Replies)
	if d.Probe != nil && l.Valid(&d.Probe) {
		l.checkRead(d.Probe)
	}
	for i, recipient := range d.Recipients {
		if m := decode.CheckFormat("mailbox", recipient); m != nil {
			l.Refuse(&d.Recipients[i], "this item of `recipients` "+m.Cause, m.Hint)
		}
	}
}

func (l *loader) checkReplies(replies []Reply) {
	for i := range replies {
		if reply := &replies[i]; l.Absent(&reply.Status) && l.Absent(&reply.When) {
			l.Refuse(reply, "this item of `replies` needs `status` or `when`", "write {status: 500, outcome: retry}")
		}
	}
}

func (l *loader) checkLimit(start, limit *Duration) {
	if l.Written(start) && l.Valid(limit) && start.Duration > limit.Duration {
		l.Refuse(start, fmt.Sprintf("`%s` is longer than `%s`, which is %s", l.Places[start].Key, l.Places[limit].Key, limit),
			"shorten the one or lengthen the other")
	}
}

func (l *loader) checkHeaderNames(headers any) {
	if !l.Written(headers) || !l.Valid(headers) {
		return
	}
	lines := map[string]int{}
	for _, header := range l.Places[headers].Value.Entries {
		name := textproto.CanonicalMIMEHeaderKey(header.Key)
		invalid := decode.CheckFormat("header", name)
		switch first, repeated := lines[name]; {
		case header.Value.Shape == decode.Blank: // reported as having no value
		case invalid != nil:
			l.Problems.Add(header.Position, decode.Quote(header.Key)+" "+invalid.Cause, invalid.Hint)
		case name == "Host" || name == "Content-Length" || name == "Transfer-Encoding":
			l.Problems.Add(header.Position, "the header "+name+" is set by Motlan", "remove it")
		case repeated:
			l.Problems.Add(header.Position, fmt.Sprintf("the header %s is already set on line %d", name, first),
				"letter case does not tell headers apart; keep one of the two")
		}
		lines[name] = header.Line
	}
}

// checkLogin checks how a destination proves who is calling.
func (l *loader) checkLogin(d *Destination) {
	l.excludes(&d.Login, &d.OAuth2, "keep the one that this system uses")
	if d.Driver != nil && d.Driver.Spec().Keys.Has("password") && l.Written(&d.OAuth2) {
		l.excludes(&d.Password, &d.OAuth2, decode.Say("login.password_or_oauth2"))
	} else if l.Valid(&d.Username, &d.Password, &d.OAuth2) {
		l.together(&d.Username, &d.Password)
	}
	if d.OAuth2 != nil && l.Valid(&d.OAuth2) {
		l.checkOAuth2(d)
	}
}
