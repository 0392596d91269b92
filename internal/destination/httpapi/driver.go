package httpapi

import (
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

const formType = "application/x-www-form-urlencoded"

// Driver is the type `http`.
var Driver = &destination.Driver{
	DriverSpec: config.DriverSpec{
		Type: "http", ServesLists: true, PlainURL: true,
		Keys: config.Keys{
			Required: []string{"url"},
			Optional: []string{"success", "replies", "headers", "idempotency", "oauth2", "login", "sign", "redirect", "rewrite", "probe", "username", "password"},
		},
		StepKeys: config.Keys{Optional: []string{
			"do", "with", "method", "path", "query", "headers", "body", "form", "raw", "before",
			"success", "replies", "result", "lookup", "resend",
		}},
		Content: []string{"body", "form", "query", "raw"},
		Unsent:  []string{"success", "replies", "result", "lookup", "resend"},
	},
	Prepare: prepare, PrepareLookup: prepareLookup, CheckLogin: probe,
}

func prepare(to *config.Destination, step *config.Step, scope expr.Scope) (_ destination.Call, err error) {
	if scope.Settings = to.Settings; step.Operation != nil {
		if scope.With, err = step.Operation.Bind(step.With, scope); err != nil {
			return nil, destination.InField("with", err)
		}
	}
	var before *preparedBefore
	if step.Before != nil {
		if before, err = prepareBefore(to, step, &scope); err != nil {
			return nil, destination.InField("before", err)
		}
	}
	if resend := step.Resend; resend != nil {
		if reference, err := resend.Reference.OneToSend(scope.Record, scope); err != nil {
			return nil, destination.InField("resend", err)
		} else if isBlank(reference) {
			return nil, phrase.New("connector.blank_reference", "Reference", resend.Reference)
		}
	}
	r, err := render(to, step, scope)
	if err != nil {
		return nil, err
	}
	r.before = before
	return r, nil
}

// render makes a step's own request, in a scope that is complete.
func render(to *config.Destination, step *config.Step, scope expr.Scope) (*Call, error) {
	r := NewCall(to, scope, step.Success)
	r.Method, r.Reads, r.replies, r.result = step.Method, step.Reads(to), step.Replies, step.Result
	r.removes = step.Undoes && step.Method == http.MethodDelete
	r.takesRepeat = step.Resend != nil && step.Lookup == nil
	if err := r.fill(step); err != nil {
		return nil, err
	}
	// A read carries no key: the items of `each` would share it, and all be given the first one's reply.
	if r.keyed = r.To.Idempotency != nil && !r.Reads; r.keyed {
		r.setHeader(r.To.Idempotency.Header, expr.Text(r.scope.StepKey))
	}
	return r, r.trySigning()
}

// fillLookup renders a lookup's request. It stops at a value that is null or empty, since many systems take such
// a filter for none.
func (r *Call) fillLookup(lookup *config.Lookup, headers map[string]*expr.Template) error {
	for _, part := range lookup.DataParts {
		// A part that fails is left to fill, which reports it with its field.
		if values, _ := part.All(r.scope.Record, r.scope); slices.ContainsFunc(values, isBlank) {
			return phrase.New("request.empty_lookup_value", "Expression", part)
		}
	}
	return r.fill(&config.Step{Path: lookup.Path, Query: lookup.Query, Body: lookup.Body, Headers: headers})
}

func (r *Call) fill(step *config.Step) error {
	target, err := r.target(step.Path, step.Query)
	if err != nil {
		return err
	}
	if err := r.SetURL(r.To.URL, target); err != nil {
		return err
	}
	r.setBasic()
	for name, value := range r.To.Headers {
		r.setHeader(name, destination.OneLine(string(value)))
	}
	for _, name := range slices.Sorted(maps.Keys(step.Headers)) {
		value, err := destination.Render("headers."+name, step.Headers[name], r.scope, destination.AsText)
		if err != nil {
			return err
		}
		r.setHeader(name, destination.OneLine(value))
	}
	switch {
	case step.Body != nil:
		return destination.InField("body", r.setBody(step.Body))
	case step.Form != nil:
		return destination.InField("form", r.setForm(step.Form))
	case step.Raw != nil:
		return r.setRaw(step)
	}
	return nil
}

// setBasic sends the destination's `username` and `password`, if it has them.
func (r *Call) setBasic() {
	if r.To.Username != "" {
		(&http.Request{Header: r.Header}).SetBasicAuth(r.To.Username, string(r.To.Password))
	}
}

func (r *Call) setBody(body *expr.Body) error {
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

func (r *Call) setForm(form *expr.Body) error {
	fields, err := r.fieldsOf(form)
	r.Body = []byte(encodeFields(fields, url.QueryEscape))
	r.contentType(formType)
	return err
}

// contentType returns the Content-Type that the config has set, or else sets the usual one.
func (r *Call) contentType(usual string) string {
	if _, set := r.Header["Content-Type"]; !set {
		r.Header.Set("Content-Type", usual)
	}
	return r.Header.Get("Content-Type")
}
