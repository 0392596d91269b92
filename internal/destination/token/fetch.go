package token

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
	"golang.org/x/oauth2/jwt"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/httpapi"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

// defaultLife is for an OAuth2 token that comes with no expires_in.
const defaultLife = time.Hour

// fetched is what came of asking for a token.
type fetched struct {
	// value is what an Authorization header would carry, or what a `login` gave.
	value  string
	life   time.Duration
	failed *run.Reply
	// refreshToken replaces the one that was sent. Even a reply that failed may bring one.
	refreshToken string
	// unanswered means that the service may have replaced the refresh token in a reply that was lost.
	unanswered bool
}

// fetch asks for a new token. refreshToken is the stored one, if there is one.
func (s *Source) fetch(ctx context.Context, to *config.Destination, refreshToken string) (got fetched) {
	if to.Refreshes() { // a shutdown must wait for the reply, which may hold the only good refresh token
		ctx = context.WithoutCancel(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, to.Timeout.Duration)
	defer cancel()
	switch o := to.OAuth2; {
	case o == nil:
		got.value, got.failed = s.fetchLogin(ctx, to)
		got.life = to.Login.TTL.Duration
	case to.Refreshes():
		got = s.fetchByRefreshToken(ctx, to, cmp.Or(refreshToken, string(o.RefreshToken)))
	case o.Key != nil:
		got.value, got.life, got.failed = s.fetchOAuth2(ctx, to, serviceAccount(o))
	default:
		got.value, got.life, got.failed = s.fetchOAuth2(ctx, to, clientCredentials(o))
	}
	return got
}

// A libraryGrant asks for a token through the oauth2 library, with the HTTP client that the context holds.
type libraryGrant func(context.Context) (*oauth2.Token, error)

func serviceAccount(o *config.OAuth2) libraryGrant {
	grant := jwt.Config{
		Email: o.Key.Email, PrivateKey: []byte(o.Key.PEM), PrivateKeyID: o.Key.ID,
		Scopes: strings.Fields(o.Params["scope"]), TokenURL: string(o.TokenURL),
	}
	return func(ctx context.Context) (*oauth2.Token, error) { return grant.TokenSource(ctx).Token() }
}

func clientCredentials(o *config.OAuth2) libraryGrant {
	grant := clientcredentials.Config{
		TokenURL: string(o.TokenURL), ClientID: o.ClientID, ClientSecret: string(o.ClientSecret),
		EndpointParams: url.Values{},
		AuthStyle:      oauth2.AuthStyleInParams, // left to detect it, the library repeats every request that fails
	}
	if o.Auth == "basic" {
		grant.AuthStyle = oauth2.AuthStyleInHeader
	}
	for name, value := range o.Params {
		grant.EndpointParams.Set(name, value)
	}
	return grant.Token
}

func (s *Source) fetchOAuth2(ctx context.Context, to *config.Destination, grant libraryGrant) (string, time.Duration, *run.Reply) {
	recorded := &recorder{ctx: ctx, transport: s.client.Transport}
	token, err := grant(context.WithValue(ctx, oauth2.HTTPClient, &http.Client{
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
	defer res.Release()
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
	ctx       context.Context // the library sends a service account's request with none
	transport http.RoundTripper
	response  *httpapi.Response
}

func (r *recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := r.transport.RoundTrip(request.WithContext(r.ctx))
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
