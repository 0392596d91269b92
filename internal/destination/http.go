package destination

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

func httpStep(r *Request, step *config.Step) error {
	r.Method, r.reads = step.Method, step.Reads(r.To)
	if err := r.fill(step); err != nil {
		return err
	}
	// A read carries no key: the items of `each` would share it, and all be given the first one's reply.
	if r.keyed = r.To.Idempotency != nil && !r.reads; r.keyed {
		r.setHeader(r.To.Idempotency.Header, expr.Text(r.scope.StepKey))
	}
	return nil
}

// fillLookup renders a lookup's request. It stops at a value that is null or empty, since many systems take such
// a filter for none.
func (r *Request) fillLookup(lookup *config.Lookup, headers map[string]*expr.Template) error {
	for _, part := range lookup.DataParts {
		// A part that fails is left to fill, which reports it with its field.
		if values, _ := part.All(r.scope.Record, r.scope); slices.ContainsFunc(values, isBlank) {
			return phrase.New("request.empty_lookup_value", "Expression", part)
		}
	}
	return r.fill(&config.Step{Path: lookup.Path, Query: lookup.Query, Body: lookup.Body, Headers: headers})
}

func (r *Request) fill(step *config.Step) error {
	target, err := r.target(step.Path, step.Query)
	if err != nil {
		return err
	}
	if err := r.aim(r.To.URL, target); err != nil {
		return err
	}
	for name, value := range r.To.Headers {
		r.setHeader(name, oneLine(string(value)))
	}
	for _, name := range slices.Sorted(maps.Keys(step.Headers)) {
		value, err := r.render("headers."+name, step.Headers[name], asText)
		if err != nil {
			return err
		}
		r.setHeader(name, oneLine(value))
	}
	switch {
	case step.Body != nil:
		return inField("body", r.setBody(step.Body))
	case step.Form != nil:
		return inField("form", r.setForm(step.Form))
	case step.Raw != nil:
		return r.setRaw(step)
	}
	return nil
}

func (r *Request) setBody(body *expr.Body) error {
	value, err := body.Eval(r.scope.Record, r.scope)
	if err != nil {
		return err
	}
	contentType := r.contentType("application/json")
	if _, isText := value.(string); isText && config.MediaOf(contentType) != config.JSONMedia {
		return phrase.New("request.text_body")
	}
	r.Body = []byte(expr.Encode(value))
	return nil
}

func (r *Request) setForm(form *expr.Body) error {
	fields, err := r.fieldsOf(form)
	r.Body = []byte(encodeFields(fields, url.QueryEscape))
	r.contentType("application/x-www-form-urlencoded")
	return err
}

// contentType returns the Content-Type that the config has set, or else sets the usual one.
func (r *Request) contentType(usual string) string {
	if _, set := r.Header["Content-Type"]; !set {
		r.Header.Set("Content-Type", usual)
	}
	return r.Header.Get("Content-Type")
}

// oneLine turns line breaks and other control characters into spaces, so that text cannot end a header.
func oneLine(text string) string {
	breaks := func(c rune) bool { return unicode.In(c, unicode.Cc, unicode.Zl, unicode.Zp) }
	return strings.TrimSpace(strings.Join(strings.FieldsFunc(text, breaks), " "))
}
