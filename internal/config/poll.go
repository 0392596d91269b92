package config

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config/decode"
)

// The platforms whose events Motlan makes itself.
const (
	Schedule = "schedule"
	Poll     = "poll"
	Notices  = "notices"
)

// ResolvedEvent is the event of a notice that has ended.
const ResolvedEvent = "resolved"

// UnreadableField is the field of a polled row that says which of its cells cannot be read, and why.
const UnreadableField = "_unreadable"

// A Column is one field of a file's records.
type Column struct {
	From string `yaml:"from" validate:"required" doc:"The column's heading."`
	Type string `yaml:"type" default:"text" validate:"oneof=text number date" doc:"What its cells hold."`
}

// Short implements decode.Shorthand: `sku: Mã hàng`.
func (c *Column) Short() any { return &c.From }

// An Instant is a time with its offset.
type Instant struct{ At time.Time }

// UnmarshalText reads RFC 3339.
func (i *Instant) UnmarshalText(text []byte) (err error) {
	if i.At, err = time.Parse(time.RFC3339, strings.TrimSpace(string(text))); err != nil {
		return decode.Invalid(decode.Say("poll.check.instant"), decode.Say("poll.check.instant_hint"))
	}
	return nil
}

// FormatOf returns "csv" or "xlsx" for a file's name, or "" for any other.
func FormatOf(name string) string {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".csv", ".tsv", ".txt":
		return "csv"
	case ".xlsx", ".xlsm":
		return "xlsx"
	}
	return ""
}

func (l *loader) checkWithoutWebhook(shop *Shop, s *Source) {
	for _, field := range []any{&s.Secrets, &s.Silence} {
		if l.Written(field) {
			l.Refuse(field, decode.Say("poll.check.no_webhook", "Platform", s.Platform, "Key", l.Places[field].Key), decode.Say("poll.check.remove"))
		}
	}
	if s.Descriptor.Keys.Has("every") {
		l.checkTimes(s)
	}
	if s.Descriptor.Polls {
		l.checkPoll(shop, s)
	}
}

func (l *loader) checkTimes(s *Source) {
	l.excludes(&s.At, &s.Every, decode.Say("poll.check.times_hint"))
	switch {
	case l.Absent(&s.At) && l.Absent(&s.Every):
		l.Refuse(&s.Every, decode.Say("poll.check.no_times", "Platform", s.Platform), decode.Say("poll.check.times_hint"))
	case l.Written(&s.Every) && s.Every.Duration%time.Second != 0:
		l.Refuse(&s.Every, decode.Say("poll.check.seconds"), "")
	case s.Every.Duration > oneDay && l.Written(&s.Days): // its ticks may never fall on one of them
		l.Refuse(&s.Days, decode.Say("poll.check.days"), decode.Say("poll.check.days_hint"))
	}
}

const oneDay = 24 * time.Hour

// checkTickKey refuses a key that two ticks would share, unless the later one is meant to amend what the first wrote.
func (l *loader) checkTickKey(s *Source, f *Flow) {
	daily := s.Every.Duration == 0 || s.Every.Duration >= oneDay
	amends := slices.ContainsFunc(f.Steps, func(step *Step) bool { return step.Amend != nil && step.Amend.Call != nil })
	if !amends && !f.KeyReads(".") && !f.KeyReads(".time") && (!daily || !f.KeyReads(".date")) {
		l.Refuse(&f.Key, decode.Say("poll.check.tick_key", "Source", s.Name), decode.Say("poll.check.tick_key_hint"))
	}
}

// checkPoll checks the keys of the one form that a poll has: a file, a query, a download or a list in JSON.
func (l *loader) checkPoll(shop *Shop, s *Source) {
	var (
		form           any
		needed, others []any
		window, sheet  = []any{&s.Since, &s.Overlap}, []any{&s.Format, &s.Dates, &s.Decimal}
	)
	switch {
	case !l.Absent(&s.File):
		form, needed, others = &s.File, []any{&s.Columns}, sheet
	case !l.Absent(&s.SQL):
		form, needed, others = &s.SQL, []any{&s.To}, window
	case !l.Absent(&s.Format):
		form, needed, others = &s.Format, []any{&s.To, &s.Columns}, slices.Concat(window, sheet, []any{&s.Path})
	case !l.Absent(&s.Items):
		form, needed, others = &s.Items, []any{&s.To}, slices.Concat(window, []any{&s.Path, &s.Next})
	default:
		l.Refuse(&s.Items, decode.Say("poll.check.no_form"), decode.Say("poll.check.form_hint"))
		return
	}
	for _, field := range slices.Concat(window, sheet, []any{&s.To, &s.Path, &s.Items, &s.Next, &s.SQL, &s.Columns}) {
		if slices.Contains(needed, field) {
			l.needs(form, field, decode.Say("poll.check.form_hint"))
		} else if field != form && !slices.Contains(others, field) {
			l.excludes(field, form, decode.Say("poll.check.form_hint"))
		}
	}
	l.checkPolledDestination(shop, s)
	l.checkSheet(s)
}

func (l *loader) checkPolledDestination(shop *Shop, s *Source) {
	switch {
	case !l.Written(&s.To):
	case l.Absent(&s.SQL):
		l.checkAble(shop, &s.To, func(d *DriverSpec) bool { return d.ServesLists })
	default:
		if to := l.checkAble(shop, &s.To, func(d *DriverSpec) bool { return d.CheckSQL != nil }); to != nil {
			l.checkSQL(&s.SQL, to, true)
		}
	}
	for _, read := range l.readsUnder(s) {
		if strings.HasPrefix(read.From, "$") && !slices.Contains([]string{"$from", "$to", "$shop", "$vars"}, read.From) {
			l.Problems.Add(l.Places[read.field].Position, decode.Say("poll.check.variable", "Name", read.From), decode.Say("poll.check.variable_hint"))
		}
	}
}

func (l *loader) checkSheet(s *Source) {
	if l.Written(&s.File) && l.Absent(&s.Format) {
		if s.Format = FormatOf(s.File); s.Format == "" {
			l.Refuse(&s.File, decode.Say("poll.check.format"), decode.Say("poll.check.format_hint"))
		}
	}
	if l.Written(&s.Columns) && (len(s.Columns) == 0 || s.Columns[UnreadableField] != nil) {
		l.Refuse(&s.Columns, decode.Say("poll.check.columns", "Name", UnreadableField), decode.Say("poll.check.columns_hint"))
	}
	if l.Written(&s.Decimal) && s.Decimal != "," && s.Decimal != "." {
		l.Refuse(&s.Decimal, decode.Say("poll.check.decimal"), decode.Say("poll.check.decimal_hint"))
	}
}

// checkOwnEvents refuses the names in a list that a source without a webhook does not give its events.
func (l *loader) checkOwnEvents(source *Source, list []string) {
	for i, name := range list {
		if name != everyEvent && !HasEvent(source.Descriptor.Events, name) {
			l.Refuse(&list[i], decode.Say("poll.check.event", "Platform", source.Platform, "Event", l.Quote(&list[i])),
				decode.Say("poll.check.event_hint", "Events", strings.Join(source.Descriptor.Events, ", ")))
		}
	}
}
