package destination

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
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
	recorded := &recorder{transport: c.transport}
	token, err := grant.Token(context.WithValue(ctx, oauth2.HTTPClient, &http.Client{
		Transport:     recorded,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}))
	if recorded.answer == nil {
		return "", 0, noToken(describe(err))
	}
	if failed := c.judgeTokenAnswer(to, recorded.answer); failed != nil {
		return "", 0, failed
	}
	if refusal, refused := errors.AsType[*oauth2.RetrieveError](err); refused && refusal.ErrorCode != "" {
		// An error inside a 200 that is a form, which only the library has read.
		a := &answer{status: refusal.Response.StatusCode, isJSON: true, body: map[string]any{"error": refusal.ErrorCode}}
		return "", 0, c.refusedToken(to, a, phrase.Phrase{})
	}
	if err != nil || isBlankToken(token.AccessToken, nil) {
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
	if failed := c.judgeTokenAnswer(to, a); failed != nil {
		return "", failed
	}
	value, _ := to.Login.Token.OneToSend(a.body, r.scope) // one that fails gives no token either
	token, _ := value.(string)
	if isBlankToken(token, to.Login.Token.Texts()) {
		return "", c.refusedToken(to, a, phrase.New("reply.token.not_given", "Token", to.Login.Token))
	}
	return oneLine(token), nil
}

// isBlankToken reports whether a token holds nothing but the config's own texts and a null.
// To jq, `"Bearer " + null` is no error.
func isBlankToken(token string, ownTexts []string) bool {
	for _, text := range append(ownTexts, "Bearer", "null") {
		token = strings.Replace(token, text, "", 1)
	}
	return oneLine(token) == ""
}

// A recorder keeps the answer to the library's request for a token, so that it is judged like any other.
type recorder struct {
	transport http.RoundTripper
	answer    *answer
}

func (r *recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := r.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	body := response.Body
	defer body.Close()
	var kept bytes.Buffer
	response.Body = io.NopCloser(io.TeeReader(body, &kept))
	r.answer = readAnswer(response, maxReply)
	response.Body = io.NopCloser(&kept)
	return response, nil
}

// judgeTokenAnswer says why an answer is a failure, whatever it holds that looks like a token. It is nil if it is not.
func (c *Client) judgeTokenAnswer(to *config.Destination, a *answer) *run.Reply {
	switch found := complaintIn(a, false); {
	case !a.successful():
		return c.refusedToken(to, a, phrase.Phrase{})
	case a.unread != nil:
		return c.refusedToken(to, a, but(a.unread))
	case found != complaint{}:
		return c.refusedToken(to, a, but(found.sign))
	}
	return nil
}

// refusedToken classifies an answer that brought no token. Asking writes nothing, so it is never unknown.
func (c *Client) refusedToken(to *config.Destination, a *answer, why phrase.Phrase) *run.Reply {
	reply := &run.Reply{Status: a.status, RetryAfter: min(RetryAfter(a.header, c.now()), to.MaxWait.Duration)}
	switch reply.Outcome = byStatus(a.status, reply.RetryAfter > 0, false); {
	case a.throttled():
		reply.Outcome = run.Wait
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
