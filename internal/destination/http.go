package destination

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
)

func httpStep(r *Request, step *config.Step) error {
	r.Method, r.reads = step.Method, step.ReadOnly || step.Method == http.MethodGet
	if err := r.fill(step.Path, step.Body, step.Form, step.Headers); err != nil {
		return err
	}
	// A read carries no key: the items of `each` would share it, and all be given the first one's reply.
	if r.keyed = r.To.Idempotency != nil && !r.reads; r.keyed {
		r.Header.Set(r.To.Idempotency.Header, expr.Text(r.scope.StepKey))
	}
	return nil
}

func (r *Request) fill(path *expr.Template, body, form *expr.Body, headers map[string]*expr.Template) error {
	target, err := r.render("path", path, urlHole)
	if err != nil {
		return err
	}
	if err := r.aim(r.To.URL, target); err != nil {
		return err
	}
	if err := r.setBody(body, form); err != nil {
		return err
	}
	for name, value := range r.To.Headers {
		r.Header.Set(name, oneLine(string(value)))
	}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		value, err := r.render("headers."+name, headers[name], asText)
		if err != nil {
			return err
		}
		r.Header.Set(name, oneLine(value))
	}
	return nil
}

func (r *Request) setBody(body, form *expr.Body) error {
	switch {
	case body != nil:
		value, err := body.Eval(r.scope.Record, r.scope)
		r.setJSON(value)
		return inField("body", err)
	case form != nil:
		value, err := form.Eval(r.scope.Record, r.scope)
		if err == nil {
			err = r.setForm(value)
		}
		return inField("form", err)
	}
	return nil
}

// setForm repeats a field's name for each item of a list.
func (r *Request) setForm(value any) error {
	fields, ok := value.(map[string]any)
	if !ok {
		return errors.New("it must give an object, such as {order: .id}")
	}
	form := url.Values{}
	for name, field := range fields {
		for _, item := range asList(field) {
			form.Add(name, expr.Text(item))
		}
	}
	r.Body = []byte(form.Encode())
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return nil
}

func asList(value any) []any {
	if items, isList := value.([]any); isList {
		return items
	}
	return []any{value}
}

// oneLine turns line breaks and other control characters into spaces, so that text cannot end a header.
func oneLine(text string) string {
	breaks := func(c rune) bool { return unicode.In(c, unicode.Cc, unicode.Zl, unicode.Zp) }
	return strings.TrimSpace(strings.Join(strings.FieldsFunc(text, breaks), " "))
}
