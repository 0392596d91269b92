package config

import (
	"regexp"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/config/decode"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

var xmlEncoding = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']*)`)

// checkRequest checks a step's `query`, `form` and `raw`, and fills in the fields that are derived from them.
func (l *loader) checkRequest(s *Step) {
	l.excludes(&s.Raw, &s.Body, decode.Say("request.one_body"))
	l.excludes(&s.Raw, &s.Form, decode.Say("request.one_body"))
	if s.Raw != nil && l.Valid(&s.Raw) {
		s.RawFormats = s.Raw.HoleFormats()
		if s.Method == "GET" && l.Valid(&s.Method) { //nolint:usestdlibvars // config imports no net/http
			l.Refuse(&s.Raw, decode.Say("request.raw_get"), decode.Say("request.raw_get_hint"))
		}
		if declared := xmlEncoding.FindStringSubmatch(s.Raw.String()); declared != nil && !isUTF8(declared[1]) {
			l.Refuse(&s.Raw, decode.Say("request.raw_charset"), "")
		}
	}
	l.checkQuery(&s.Query)
	l.checkFields(&s.Form)
	if s.Before != nil && l.Valid(&s.Before) {
		l.checkRead(s.Before)
		l.needs(&s.Before.Path, &s.Before.Example, decode.Say("connector.before_example_hint"))
	}
	for i := range s.Replies {
		if s.Replies[i].Outcome == "exists" && l.Absent(&s.Lookup) && l.Absent(&s.Resend) {
			l.Refuse(&s.Replies[i], decode.Say("connector.exists_alone"), decode.Say("connector.exists_alone_hint"))
		}
	}
	lookup := s.Lookup
	if lookup == nil || !l.Valid(&s.Lookup) {
		return
	}
	if l.Absent(&lookup.Path) && l.Absent(&lookup.Query) {
		l.Refuse(&lookup.Path, decode.Say("request.lookup_target"), decode.Say("request.lookup_target_hint"))
	}
	if l.checkQuery(&lookup.Query); l.Valid(&lookup.Query, &lookup.Body) {
		lookup.DataParts = append(lookup.Query.DataParts(), lookup.Body.DataParts()...)
	}
}

func (l *loader) checkRead(r *Read) {
	l.checkPath(&r.Path)
	l.checkQuery(&r.Query)
	l.checkNoBody(&r.Method, &r.Body)
	l.checkReplies(r.Replies)
}

// checkFields checks a `query` or a `form`. Its values are percent-encoded when sent, so a final `| @uri` is dropped.
func (l *loader) checkFields(fields **expr.Body) {
	if *fields == nil || !l.Valid(fields) {
		return
	}
	if key := l.Places[fields].Key; (*fields).Items != nil {
		l.Refuse(fields, decode.Say("request.fields_list", "Key", key), decode.Say("request.fields_list_hint", "Key", key))
	}
	for _, leaf := range (*fields).LeafExprs() {
		if shorter := leaf.WithoutURI(); shorter != leaf {
			*leaf = *shorter
		}
	}
}

// checkQuery applies the rule of a `path` to a `query`: each value is percent-encoded once.
func (l *loader) checkQuery(query **expr.Body) {
	if l.checkFields(query); *query != nil && l.Valid(query) && slices.ContainsFunc((*query).LeafExprs(), (*expr.Expr).UsesURI) {
		l.Refuse(query, decode.Say("request.uri_in_query"), "")
	}
}

// checkHoles checks that each hole of a path gives one value, which is percent-encoded once.
func (l *loader) checkHoles(path **expr.Template) {
	if !l.Valid(path) {
		return
	}
	if shorter := (*path).WithoutURI(); shorter != *path {
		**path = *shorter
	}
	if hole := (*path).FirstHole((*expr.Expr).UsesURI); hole != nil {
		l.Refuse(path, decode.Say("request.uri", "Hole", l.QuotePart(path, hole.String())), decode.Say("request.uri_hint"))
	}
	if hole := (*path).FirstHole((*expr.Expr).GivesList); hole != nil {
		l.Refuse(path, decode.Say("request.list_in_path", "Hole", l.QuotePart(path, hole.String())), decode.Say("request.list_hint"))
	}
}

// checkContentType checks a step's body against the Content-Type that it is sent under.
func (l *loader) checkContentType(s *Step, to *Destination) {
	if !to.Driver.Spec().StepKeys.Has("body") || !l.Valid(&s.Headers, &s.Body, &s.Raw, &to.Headers) {
		return
	}
	contentType := ""
	for name, value := range to.Headers {
		if strings.EqualFold(name, "Content-Type") {
			contentType = string(value)
		}
	}
	for name, value := range s.Headers {
		if strings.EqualFold(name, "Content-Type") {
			contentType = value.String()
		}
	}
	switch media := MediaOf(contentType); {
	case strings.Contains(contentType, `\(`): // known only when the step runs
	case s.Raw != nil && contentType == "":
		if strings.IndexAny(strings.TrimSpace(s.Raw.String()), "<{") == 0 {
			l.Refuse(&s.Raw, decode.Say("request.raw_untyped"), decode.Say("request.raw_untyped_hint"))
		}
	case s.Raw != nil:
		if err := s.RawFault(contentType); err != nil {
			l.Refuse(&s.Raw, decode.Say(phrase.Of(err).ID()), "")
		}
	case s.Body == nil || contentType == "" || media == JSONMedia:
	case media == XMLMedia || s.Body.Leaf != nil && s.Body.Leaf.GivesText():
		l.Refuse(&s.Body, decode.Say("request.text_body"), "")
	}
}
