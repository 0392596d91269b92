package token

import (
	"cmp"
	"context"
	"encoding/base64"
	"net/url"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/httpapi"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

// maxLife keeps a time that was mistaken for `expires_in` within what can be stored.
const maxLife = 365 * 24 * time.Hour

// fetchByRefreshToken sends a refresh token once. The oauth2 library would drop the new one from a reply that it
// finds fault with, and knows only the standard request.
func (s *Source) fetchByRefreshToken(ctx context.Context, to *config.Destination, refreshToken string) fetched {
	call, err := refreshCall(to, refreshToken)
	if err != nil { // it may quote a part of a secret, which no masking would recognise
		return fetched{failed: noToken(phrase.New("grant.bad_request"))}
	}
	call, unsent := call.Authorize(destination.Credential{}, s.client.Now())
	if unsent != nil {
		return fetched{failed: unsent}
	}
	res, lost := call.Exchange(ctx, s.client, destination.Credential{})
	if lost != nil {
		return fetched{failed: noToken(destination.Describe(lost.Cause)), unanswered: lost.Sent}
	}
	defer res.Release()
	return readRefresh(to, res, refreshToken, s.client.Now())
}

func refreshCall(to *config.Destination, refreshToken string) (*httpapi.Call, error) {
	o := to.OAuth2
	issuer := &config.Destination{URL: o.TokenURL, Zone: to.Zone}
	if o.Request == nil {
		return standardRefresh(issuer, o, refreshToken)
	}
	if o.Request.Signed {
		issuer.Sign = to.Sign
	}
	step := &config.Step{Method: o.Request.Method, Query: o.Request.Query, Headers: o.Request.Headers, Body: o.Request.Body, Form: o.Request.Form}
	issuer.Driver = httpapi.Driver
	call, err := httpapi.Driver.Prepare(issuer, step, expr.Scope{Record: o.RefreshFields(refreshToken), Zone: to.Zone.Location})
	if err != nil {
		return nil, err
	}
	return call.(*httpapi.Call), nil
}

// standardRefresh is the request of RFC 6749, section 6.
func standardRefresh(issuer *config.Destination, o *config.OAuth2, refreshToken string) (*httpapi.Call, error) {
	call, form := httpapi.NewCall(issuer, expr.Scope{}, nil), url.Values{"grant_type": {"refresh_token"}}
	for name, value := range o.Params {
		form.Set(name, value)
	}
	form.Set("refresh_token", refreshToken)
	if o.Auth == "basic" {
		login := url.QueryEscape(o.ClientID) + ":" + url.QueryEscape(string(o.ClientSecret))
		call.Header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(login)))
	} else if form.Set("client_id", o.ClientID); o.ClientSecret != "" {
		form.Set("client_secret", string(o.ClientSecret))
	}
	call.SetForm(form)
	call.Header.Set("Accept", "application/json")
	return call, call.SetURL(issuer.URL, "")
}

// readRefresh takes the tokens out of the reply to a refresh.
func readRefresh(to *config.Destination, res *httpapi.Response, sent string, now time.Time) (got fetched) {
	o, reply := to.OAuth2, res.Body
	if o.Reply != nil {
		reply, _ = o.Reply.One(res.Body, expr.Scope{Zone: to.Zone.Location}) // one that fails gives no token either
	}
	text := func(name string) string { return destination.OneLine(expr.Text(expr.At(reply, name))) }
	access := text("access_token")
	// The service has used up the old one whatever is wrong with `reply`, so the new one is looked for beyond that too.
	if next := cmp.Or(text("refresh_token"), refreshTokenIn(res.Body)); res.Successful() && next != sent {
		got.refreshToken = next
	}

	res.Body = mask.WithoutSecrets([]string{sent, got.refreshToken, access, string(o.ClientSecret)}, res.Body)
	if got.failed = res.TokenFailure(to, now); got.failed == nil && isBlankToken(access, nil) {
		got.failed = res.RefusedToken(to, now, phrase.New("grant.no_access_token"))
	}
	if got.failed != nil {
		got.unanswered = got.failed.Outcome == run.Retry // as after a proxy's 504, or a reply that was cut short
		return got
	}
	got.value, got.life = "Bearer "+access, httpapi.Delay(text("expires_in"), time.Second)
	if at := httpapi.Delay(text("expires_at"), time.Second); at > 0 {
		got.life = time.Unix(0, 0).Add(at).Sub(now)
	}
	if got.life <= 0 {
		got.life = defaultLife
	}
	got.life = min(got.life, maxLife)
	return got
}

// refreshTokenIn finds the field refresh_token in an object, or else in one of the objects inside it.
func refreshTokenIn(body any) string {
	fields, _ := body.(map[string]any)
	found, _ := fields["refresh_token"].(string)
	for _, inner := range config.InOrder(fields) {
		found = cmp.Or(found, refreshTokenIn(inner))
	}
	return found
}
