package destination

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	netmail "net/mail"
	"strconv"
	"strings"
	"time"

	"github.com/wneessen/go-mail"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/expr"
)

const (
	maxRecipients = 50
	maxAddress    = 254
	maxSubject    = 250
)

// A letter is an email that lacks only its date.
type letter struct {
	from                *netmail.Address
	to                  []*netmail.Address
	subject, text, html string
	id                  string // empty: a random one
}

func emailStep(r *Request, step *config.Step) error {
	subject, subjectErr := r.render("subject", step.Subject, asText)
	text, textErr := r.render("text", step.Text, asText)
	html, htmlErr := r.render("html", step.HTML, htmlHole)
	recipients, recipientsErr := r.recipients(step.Recipients)
	if err := cmp.Or(subjectErr, textErr, htmlErr, inField("recipients", recipientsErr)); err != nil {
		return err
	}
	return r.setLetter(&letter{subject: subject, text: text, html: html}, recipients)
}

func emailNotice(r *Request, n Notice) error {
	recipients := n.Recipients
	if len(recipients) == 0 {
		recipients = r.To.Recipients
	}
	return r.setLetter(&letter{subject: cmp.Or(n.Subject, n.Message), text: n.Message + n.linkLine()}, recipients)
}

// recipients does not fall back on the destination's own where a step's give none: the letter was not for them.
func (r *Request) recipients(chosen *expr.Expr) (texts []string, _ error) {
	if chosen == nil {
		return r.To.Recipients, nil
	}
	values, err := chosen.AllToSend(r.scope.Record, r.scope)
	for _, value := range values {
		for _, item := range asList(value) {
			texts = append(texts, expr.Text(item))
		}
	}
	return texts, err
}

// setLetter also shows the letter in the request's public fields, for Hash and for `motlan try`.
func (r *Request) setLetter(l *letter, recipients []string) (err error) {
	if l.from, err = netmail.ParseAddress(r.To.From); err != nil {
		return errors.New("`from` is not an email address")
	}
	if l.to, err = parseRecipients(recipients); err != nil {
		return inField("recipients", err)
	}
	// A reader would decode =?...?= as an encoded word.
	l.subject = strings.ReplaceAll(strings.Join(strings.Fields(oneLine(l.subject)), " "), "=?", "= ?")
	l.subject = mask.Clip(l.subject, maxSubject)
	if key := expr.Text(r.scope.StepKey); key != "" {
		l.id = key + "@" + l.domain()
		r.Header.Set("Message-Id", "<"+l.id+">")
	}
	r.letter, r.Method, r.URL = l, "SMTP", "smtp://"+smtpAddress(r.To)
	r.Header.Set("From", r.To.From)
	r.Header.Set("Subject", l.subject)
	for _, to := range l.to {
		r.Header.Add("To", to.Address)
	}
	r.Body = []byte(strings.TrimSpace(l.text + "\n\n" + l.html))
	return nil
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
			return nil, errors.New("one of them is not an email address") // err would quote it
		}
		for _, parsed := range list {
			if len(parsed.Address) > maxAddress {
				return nil, fmt.Errorf("an address is longer than %d bytes", maxAddress)
			}
			if folded := strings.ToLower(parsed.Address); !seen[folded] {
				seen[folded], addresses = true, append(addresses, &netmail.Address{Address: parsed.Address})
			}
		}
		if len(addresses) > maxRecipients {
			return nil, fmt.Errorf("there are more than %d; write to a mailing list", maxRecipients)
		}
	}
	if len(addresses) == 0 {
		return nil, errors.New("there is none")
	}
	return addresses, nil
}

func (l *letter) domain() string {
	return l.from.Address[strings.LastIndexByte(l.from.Address, '@')+1:]
}

func (l *letter) message(now time.Time) *mail.Msg {
	m := mail.NewMsg(mail.WithNoDefaultUserAgent())
	m.SetAddrHeaderFromMailAddress(mail.HeaderFrom, l.from)
	m.SetAddrHeaderFromMailAddress(mail.HeaderTo, l.to...)
	m.Subject(l.subject)
	m.SetDateWithValue(now)
	if l.id != "" {
		m.SetMessageIDWithValue(l.id)
	}
	switch {
	case l.html == "":
		m.SetBodyString(mail.TypeTextPlain, l.text)
	case l.text == "":
		m.SetBodyString(mail.TypeTextHTML, l.html)
	default:
		m.SetBodyString(mail.TypeTextPlain, l.text)
		m.AddAlternativeString(mail.TypeTextHTML, l.html)
	}
	return m
}

func smtpAddress(to *config.Destination) string {
	return net.JoinHostPort(to.Host, strconv.Itoa(to.Port))
}
