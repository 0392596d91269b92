package destination

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/run"
)

// defaultLife is for an OAuth2 token that comes with no expires_in.
const defaultLife = time.Hour

var errorField = regexp.MustCompile(`(?i)error|message|status`)

// fetch asks for a new token, and returns what the header is to carry and for how long.
func (c *Client) fetch(ctx context.Context, to *config.Destination) (string, time.Duration, *run.Reply) {
	ctx, cancel := context.WithTimeout(ctx, to.Timeout.Duration)
	defer cancel()
	if to.OAuth2 != nil {
		return c.fetchOAuth2(ctx, to)
	}
	value, failed := c.fetchLogin(ctx, to)
	return value, to.Login.TTL.Duration, failed
}

func (c *Client) fetchOAuth2(ctx context.Context, to *config.Destination) (string, time.Duration, *run.Reply) {
	grant := clientcredentials.Config{
		TokenURL: string(to.OAuth2.TokenURL), ClientID: to.OAuth2.ClientID, ClientSecret: string(to.OAuth2.ClientSecret),
		EndpointParams: url.Values{},
		AuthStyle:      oauth2.AuthStyleInParams, // left to detect it, the library repeats every request that fails
	}
	if to.OAuth2.Auth == "basic" {
		grant.AuthStyle = oauth2.AuthStyleInHeader
	}
	for name, value := range to.OAuth2.Params {
		grant.EndpointParams.Set(name, value)
	}
	token, err := grant.Token(context.WithValue(ctx, oauth2.HTTPClient, &http.Client{
		Transport:     c.transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}))
	var refusal *oauth2.RetrieveError
	var network *url.Error
	switch {
	case errors.As(err, &refusal):
		a := &answer{status: refusal.Response.StatusCode, header: refusal.Response.Header}
		a.body, a.isJSON = decodeBody(refusal.Body)
		return "", 0, c.refusedToken(to, a, phrase.Phrase{})
	case errors.As(err, &network):
		return "", 0, noToken(describe(err))
	case err != nil:
		return "", 0, noToken(phrase.New("reply.token.no_access_token"))
	}
	life := defaultLife
	if !token.Expiry.IsZero() {
		life = time.Until(token.Expiry)
	}
	return oneLine(token.Type() + " " + token.AccessToken), life, nil
}

func (c *Client) fetchLogin(ctx context.Context, to *config.Destination) (string, *run.Reply) {
	r := newRequest(to, expr.Scope{Zone: to.Zone.Location}, nil)
	if to.Login.Body.Value != nil {
		r.setJSON(to.Login.Body.Value)
	}
	if err := r.aim(to.Login.URL, ""); err != nil {
		return "", noToken(err)
	}
	a, lost := c.exchange(ctx, r, Credential{})
	if lost != nil {
		return "", noToken(describe(lost.cause))
	}
	if !a.successful() {
		return "", c.refusedToken(to, a, phrase.Phrase{})
	}
	value, _ := to.Login.Token.One(a.body, r.scope) // one that fails gives no token either
	token, _ := value.(string)
	if token = oneLine(token); token == "" || token == "Bearer" { // "Bearer " + null is no error to jq
		return "", c.refusedToken(to, a, phrase.New("reply.token.not_given", "Token", to.Login.Token))
	}
	return token, nil
}

// refusedToken classifies an answer that brought no token. Asking writes nothing, so it is never unknown.
func (c *Client) refusedToken(to *config.Destination, a *answer, why phrase.Phrase) *run.Reply {
	reply := &run.Reply{Status: a.status, RetryAfter: min(RetryAfter(a.header, c.now()), to.MaxWait.Duration)}
	switch reply.Outcome = byStatus(a.status, reply.RetryAfter > 0, false); {
	case reply.Outcome == run.Failed, reply.Outcome == run.OK && a.isJSON:
		reply.Outcome = run.Auth
	case reply.Outcome == run.Unknown, reply.Outcome == run.OK:
		reply.Outcome = run.Retry
	}
	// Only what reads as an error is quoted: the rest may hold a token that the config failed to pick out.
	fields, _ := a.body.(map[string]any)
	maps.DeleteFunc(fields, func(name string, _ any) bool { return !errorField.MatchString(name) })
	var quoted any
	if len(fields) > 0 {
		quoted = fields
	}
	reply.Reason = phrase.New("reply.token.request").Because(a.reason(why, quoted, nil))
	return reply
}
