// Package email is the `email` driver, which sends by SMTP.
package email

import (
	"cmp"
	"net"
	netmail "net/mail"
	"net/textproto"
	"strconv"
	"strings"
	"time"

	"github.com/wneessen/go-mail"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

const (
	maxRecipients = 50
	maxAddress    = 254
	maxSubject    = 250
)

// Driver is the type `email`.
var Driver = &destination.Driver{
	DriverSpec: config.DriverSpec{
		Type: "email", TakesNotices: true, AddressesPeople: true,
		Keys: config.Keys{
			Required: []string{"host", "from"},
			Optional: []string{"oauth2", "port", "tls", "username", "password", "recipients"},
		},
		StepKeys: config.Keys{Required: []string{"subject"}, Optional: []string{"recipients", "text", "html"}},
		Content:  []string{"text", "html"},
		Complete: func(to *config.Destination) {
			to.TLS = cmp.Or(to.TLS, "starttls")
			to.Port = cmp.Or(to.Port, usualPorts[to.TLS])
		},
	},
	Prepare: prepare, PrepareNotice: prepareNotice, CheckLogin: checkLogin,
	StandIn: destination.StandIn{Serve: serveStandIn},
}

var usualPorts = map[string]int{"starttls": 587, "implicit": 465, "none": 25}

// An email is a destination.Call. It gets its date when it is sent.
type email struct {
	to                  *config.Destination
	from                *netmail.Address
	recipients          []*netmail.Address
	subject, text, html string
	id                  string // empty: a random one
}

func prepare(to *config.Destination, step *config.Step, scope expr.Scope) (destination.Call, error) {
	subject, subjectErr := destination.Render("subject", step.Subject, scope, destination.AsText)
	text, textErr := destination.Render("text", step.Text, scope, destination.AsText)
	html, htmlErr := destination.Render("html", step.HTML, scope, htmlHole)
	recipients, recipientsErr := recipientsOf(to, step.Recipients, scope)
	if err := cmp.Or(subjectErr, textErr, htmlErr, destination.InField("recipients", recipientsErr)); err != nil {
		return nil, err
	}
	e := &email{to: to, subject: subject, text: text, html: html}
	return e, e.setHeaders(recipients, expr.Text(scope.StepKey))
}

func prepareNotice(to *config.Destination, n destination.Notice) (destination.Call, error) {
	recipients := n.Recipients
	if len(recipients) == 0 {
		recipients = to.Recipients
	}
	e := &email{to: to, subject: cmp.Or(n.Subject, n.Message), text: n.Message + n.LinkLine()}
	return e, e.setHeaders(recipients, "")
}

// recipientsOf does not fall back on the destination's own where a step's give none: the email was not for them.
func recipientsOf(to *config.Destination, chosen *expr.Expr, scope expr.Scope) (texts []string, _ error) {
	if chosen == nil {
		return to.Recipients, nil
	}
	values, err := chosen.AllToSend(scope.Record, scope)
	for _, value := range values {
		for _, item := range destination.AsList(value) {
			texts = append(texts, expr.Text(item))
		}
	}
	return texts, err
}

func (e *email) setHeaders(recipients []string, stepKey string) (err error) {
	if e.from, err = netmail.ParseAddress(e.to.From); err != nil {
		return phrase.New("call.bad_from")
	}
	if e.recipients, err = parseRecipients(recipients); err != nil {
		return destination.InField("recipients", err)
	}
	// A reader would decode =?...?= as an encoded word.
	e.subject = strings.ReplaceAll(strings.Join(strings.Fields(destination.OneLine(e.subject)), " "), "=?", "= ?")
	e.subject = mask.Clip(e.subject, maxSubject)
	if stepKey != "" {
		e.id = stepKey + "@" + domain(e.from)
	}
	return nil
}

// Preview implements destination.Call.
func (e *email) Preview() destination.Preview {
	header := textproto.MIMEHeader{"From": {e.to.From}, "Subject": {e.subject}}
	if e.id != "" {
		header.Set("Message-Id", "<"+e.id+">")
	}
	for _, recipient := range e.recipients {
		header.Add("To", recipient.Address)
	}
	body := strings.TrimSpace(e.text + "\n\n" + e.html)
	return destination.Preview{Method: "SMTP", URL: "smtp://" + smtpAddress(e.to), Header: header, Body: []byte(body)}
}

// parseRecipients takes addresses as people type them: with names, and several to a cell.
func parseRecipients(texts []string) (addresses []*netmail.Address, _ error) {
	seen := map[string]bool{}
	for _, text := range texts {
		if text = strings.Trim(strings.NewReplacer(";", ",", "\n", ",", "\r", ",").Replace(text), ", \t"); text == "" {
			continue
		}
		list, err := netmail.ParseAddressList(text)
		if err != nil {
			return nil, phrase.New("call.bad_recipient") // err would quote it
		}
		for _, parsed := range list {
			if len(parsed.Address) > maxAddress {
				return nil, phrase.New("call.long_address", "Limit", maxAddress)
			}
			if folded := strings.ToLower(parsed.Address); !seen[folded] {
				seen[folded], addresses = true, append(addresses, &netmail.Address{Address: parsed.Address})
			}
		}
		if len(addresses) > maxRecipients {
			return nil, phrase.New("call.many_recipients", "Limit", maxRecipients)
		}
	}
	if len(addresses) == 0 {
		return nil, phrase.New("call.no_recipient")
	}
	return addresses, nil
}

func domain(from *netmail.Address) string {
	return from.Address[strings.LastIndexByte(from.Address, '@')+1:]
}

func (e *email) message(now time.Time) *mail.Msg {
	m := mail.NewMsg(mail.WithNoDefaultUserAgent())
	m.SetAddrHeaderFromMailAddress(mail.HeaderFrom, e.from)
	m.SetAddrHeaderFromMailAddress(mail.HeaderTo, e.recipients...)
	m.Subject(e.subject)
	m.SetDateWithValue(now)
	if e.id != "" {
		m.SetMessageIDWithValue(e.id)
	}
	switch {
	case e.html == "":
		m.SetBodyString(mail.TypeTextPlain, e.text)
	case e.text == "":
		m.SetBodyString(mail.TypeTextHTML, e.html)
	default:
		m.SetBodyString(mail.TypeTextPlain, e.text)
		m.AddAlternativeString(mail.TypeTextHTML, e.html)
	}
	return m
}

func smtpAddress(to *config.Destination) string {
	return net.JoinHostPort(to.Host, strconv.Itoa(to.Port))
}
