package dryrun

import (
	"encoding/json"
	"strings"

	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/expr"
)

// A Request lacks only the token of an `oauth2` or a `login`, and what `sign` adds.
type Request struct {
	Method  string            `json:"method"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`
	// A body is JSON, or else Text.
	JSON json.RawMessage `json:"json,omitempty"`
	Text string          `json:"text,omitempty"`
	// Signs is the text that `sign` covers, at an example time.
	Signs string `json:"signs,omitempty"`
	// Before is the read that this request is made from. Here its example has been used.
	Before *Request `json:"before,omitempty"`
}

func show(f flow.Flow, request *destination.Request) Request {
	return showPreview(f, request.Preview())
}

func showPreview(f flow.Flow, r destination.Preview) Request {
	shown := Request{Method: r.Method, URL: hide(f, r.URL), Headers: map[string]string{}, Signs: hide(f, r.Signs)}
	for name, values := range r.Header {
		shown.Headers[name] = hide(f, strings.Join(values, ", "))
	}
	if body := hide(f, string(r.Body)); json.Valid([]byte(body)) {
		shown.JSON = json.RawMessage(body)
	} else {
		shown.Text = body
	}
	if r.Before != nil {
		shown.Before = new(showPreview(f, *r.Before))
	}
	return shown
}

// digest adds a request to the digest of those before it.
func digest(before string, request *destination.Request) string {
	to := request.To
	parts := []string{before, request.Hash(), string(to.URL), to.Username, string(to.Password), string(to.Token)}
	if o := to.OAuth2; o != nil {
		parts = append(parts, string(o.TokenURL), o.ClientID, string(o.RefreshToken))
		if o.Key != nil {
			parts = append(parts, string(o.Key.PEM))
		}
	}
	if to.Login != nil {
		parts = append(parts, string(to.Login.URL), expr.Encode(to.Login.Body.Value))
	}
	return run.Fingerprint(strings.Join(parts, "\x00"))
}

func hide(f flow.Flow, text string) string {
	return expr.Text(mask.WithoutSecrets(f.Config.Secrets, text))
}
