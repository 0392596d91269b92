package token

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/httpapi"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

// defaultLife is for an OAuth2 token that comes with no expires_in.
const defaultLife = time.Hour

// fetch asks for a new token, and returns what the header is to carry and for how long.
func (s *Source) fetch(ctx context.Context, to *config.Destination) (string, time.Duration, *run.Reply) {
	ctx, cancel := context.WithTimeout(ctx, to.Timeout.Duration)
	defer cancel()
	if to.OAuth2 != nil {
		return s.fetchOAuth2(ctx, to)
	}
	value, failed := s.fetchLogin(ctx, to)
	return value, to.Login.TTL.Duration, failed
}

func (s *Source) fetchOAuth2(ctx context.Context, to *config.Destination) (string, time.Duration, *run.Reply) {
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
	recorded := &recorder{transport: s.client.Transport}
	token, err := grant.Token(context.WithValue(ctx, oauth2.HTTPClient, &http.Client{
		Transport:     recorded,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}))
	if recorded.response == nil {
		return "", 0, noToken(destination.Describe(err))
	}
	if failed := recorded.response.TokenFailure(to, s.client.Now()); failed != nil {
		return "", 0, failed
	}
	if refusal, refused := errors.AsType[*oauth2.RetrieveError](err); refused && refusal.ErrorCode != "" {
		// An error inside a 200 that is a form, which only the library has read.
		res := &httpapi.Response{Status: refusal.Response.StatusCode, IsJSON: true, Body: map[string]any{"error": refusal.ErrorCode}}
		return "", 0, res.RefusedToken(to, s.client.Now(), phrase.Phrase{})
	}
	if err != nil || isBlankToken(token.AccessToken, nil) {
		return "", 0, noToken(phrase.New("reply.token.no_access_token"))
	}
	life := defaultLife
	if !token.Expiry.IsZero() {
		life = time.Until(token.Expiry)
	}
	return destination.OneLine(token.Type() + " " + token.AccessToken), life, nil
}

func (s *Source) fetchLogin(ctx context.Context, to *config.Destination) (string, *run.Reply) {
	scope := expr.Scope{Zone: to.Zone.Location}
	r := httpapi.NewCall(to, scope, nil)
	if to.Login.Body.Value != nil {
		r.SetJSON(to.Login.Body.Value)
	}
	if err := r.SetURL(to.Login.URL, ""); err != nil {
		return "", noToken(err)
	}
	res, lost := r.Exchange(ctx, s.client, destination.Credential{})
	if lost != nil {
		return "", noToken(destination.Describe(lost.Cause))
	}
	if failed := res.TokenFailure(to, s.client.Now()); failed != nil {
		return "", failed
	}
	value, _ := to.Login.Token.OneToSend(res.Body, scope) // one that fails gives no token either
	token, _ := value.(string)
	if isBlankToken(token, to.Login.Token.Texts()) {
		return "", res.RefusedToken(to, s.client.Now(), phrase.New("reply.token.not_given", "Token", to.Login.Token))
	}
	return destination.OneLine(token), nil
}

// isBlankToken reports whether a token holds nothing but the config's own texts and a null.
// To jq, `"Bearer " + null` is no error.
func isBlankToken(token string, ownTexts []string) bool {
	for _, text := range append(ownTexts, "Bearer", "null") {
		token = strings.Replace(token, text, "", 1)
	}
	return destination.OneLine(token) == ""
}

// A recorder keeps the response to the library's request for a token, so that it is judged like any other.
type recorder struct {
	transport http.RoundTripper
	response  *httpapi.Response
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
	r.response = httpapi.ReadResponse(response, destination.MaxReply)
	response.Body = io.NopCloser(&kept)
	return response, nil
}
