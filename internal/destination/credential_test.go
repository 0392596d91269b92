package destination

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/bus/bustest"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// writers are Clients that share a real bucket, and a clock that a test can put forward.
type writers struct {
	t      *testing.T
	store  kv.Store
	ahead  atomic.Int64
	issued atomic.Int64
}

func newWriters(t *testing.T) *writers {
	store, err := bustest.Open(t, load(t, kho, "").config).Store(t.Context(), bus.Tokens)
	require.NoError(t, err)
	return &writers{t: t, store: store}
}

func (w *writers) now() time.Time { return time.Now().Add(time.Duration(w.ahead.Load())) }

func (w *writers) start() *Client {
	c := NewClient(w.store, w.now)
	w.t.Cleanup(c.Close)
	return c
}

func (w *writers) issue(rw http.ResponseWriter, r *http.Request) {
	token := fmt.Sprintf(`{"access_token": "token/%d", "token_type": "bearer", "expires_in": 3600}`, w.issued.Add(1))
	answering(200, token, "Content-Type: application/json")(rw, r)
}

func (w *writers) token(c *Client, to *config.Destination) Credential {
	w.t.Helper()
	token, failed := c.Credential(within(w.t, patience), to)
	require.Nil(w.t, failed)
	return token
}

func oauth2At(issuer *server, secret string) string {
	return fmt.Sprintf(`timeout: 1m, oauth2: {token_url: %q, client_id: shop, client_secret: %s,
        params: {scopes: PublicApi.Access}}`, issuer.URL, secret)
}

func loginAt(issuer *server) string {
	return fmt.Sprintf(`timeout: 1m, login: {url: %q, body: {access_code: hush}, token: .Data | fromjson | .access_token,
        header: X-MISA-AccessToken, ttl: 12h}`, issuer.URL)
}

func TestWithoutTokens(t *testing.T) {
	to, c := load(t, kho, "").to, newClient(t)
	token, failed := c.Credential(t.Context(), to)
	require.Zero(t, token)
	require.Nil(t, failed)
	require.False(t, c.Expire(t.Context(), to, token))
}

func TestATokenIsSharedUntilItExpiresOrTheConfigChanges(t *testing.T) {
	w := newWriters(t)
	issuer := serve(t, w.issue)
	to, a, b := load(t, kho+", "+oauth2At(issuer, "hush"), "").to, w.start(), w.start()

	first := w.token(a, to)
	require.EqualValues(t, "Bearer token/1", first.value)
	require.NotContains(t, fmt.Sprintf("%v %+v", first, first), "token/1")
	require.Equal(t, first, w.token(b, to))
	form, _ := url.ParseQuery(issuer.only(t).body)
	require.Equal(t, url.Values{
		"grant_type": {"client_credentials"}, "client_id": {"shop"}, "client_secret": {"hush"},
		"scopes": {"PublicApi.Access"},
	}, form)

	w.ahead.Store(int64(time.Hour - maxEarly))
	require.EqualValues(t, "Bearer token/2", w.token(b, to).value)
	require.True(t, a.Expire(t.Context(), to, first))
	require.EqualValues(t, "Bearer token/2", w.token(a, to).value, "a late refusal of the old token spares the new")

	require.EqualValues(t, "Bearer token/3", w.token(a, load(t, kho+", "+oauth2At(issuer, "changed"), "").to).value)
}

func TestATokenExpiresUnderThirtyCallersAndTheRefreshFailsOnce(t *testing.T) {
	const callers = 30
	w := newWriters(t)
	var asking sync.WaitGroup // the failing refresh lasts until every caller waits for it
	var fetches atomic.Int64
	issuer := serve(t, func(rw http.ResponseWriter, r *http.Request) {
		if fetches.Add(1) == 2 {
			asking.Wait()
			rw.WriteHeader(http.StatusInternalServerError)
			return
		}
		w.issue(rw, r)
	})
	api := serve(t, func(rw http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer token/2" {
			rw.WriteHeader(http.StatusUnauthorized)
		}
	})
	f, clients := load(t, api.as("http", oauth2At(issuer, "hush")), ""), []*Client{w.start(), w.start()}
	old, request, ctx := w.token(clients[0], f.to), f.prepare(t, `{}`), within(t, patience)
	together := func(call func(*Client) pb.Outcome) (outcomes [callers]pb.Outcome) {
		var calls sync.WaitGroup
		for i := range callers {
			calls.Go(func() { outcomes[i] = call(clients[i%2]) })
		}
		calls.Wait()
		return outcomes
	}
	all := func(outcome pb.Outcome) [callers]pb.Outcome {
		return together(func(*Client) pb.Outcome { return outcome })
	}
	attempt := func(ctx context.Context, c *Client) pb.Outcome {
		token, failed := c.Credential(ctx, f.to)
		if failed != nil {
			return failed.Outcome
		}
		return c.Send(ctx, request, token).Outcome
	}

	require.Equal(t, all(run.Auth), together(func(c *Client) pb.Outcome { return attempt(ctx, c) }))
	asking.Add(callers)
	require.Equal(t, all(run.Retry), together(func(c *Client) pb.Outcome {
		c.Expire(ctx, f.to, old)
		return attempt(awaited{ctx, sync.OnceFunc(asking.Done)}, c)
	}))
	require.EqualValues(t, 2, fetches.Load())
	require.Equal(t, all(run.OK), together(func(c *Client) pb.Outcome { return attempt(ctx, c) }))
	require.EqualValues(t, 3, fetches.Load())
}

// awaited tells when its caller begins to wait.
type awaited struct {
	context.Context
	waiting func()
}

func (c awaited) Done() <-chan struct{} { c.waiting(); return c.Context.Done() }

func TestAFailedRefreshOverwritesNothing(t *testing.T) {
	w := newWriters(t)
	good := load(t, kho+", "+oauth2At(serve(t, w.issue), "hush"), "").to
	token := w.token(w.start(), good)
	_, failed := w.start().Credential(t.Context(), load(t, kho+", "+oauth2At(serve(t, answering(400, "")), "typo"), "").to)
	require.Equal(t, run.Auth, failed.Outcome)
	require.Equal(t, token, w.token(w.start(), good))
}

func TestTheLeaseOfADeadWriterRunsOut(t *testing.T) {
	w := newWriters(t)
	issuer := serve(t, w.issue)
	to, c := load(t, kho+", "+oauth2At(issuer, "hush"), "").to, w.start()
	_, err := c.tokens.Swap(t.Context(), to.ID, &pb.Token{LeasedUntil: timestamppb.New(w.now().Add(time.Hour))}, 0)
	require.NoError(t, err)

	_, failed := c.Credential(within(t, 3*leasePoll), to)
	require.Equal(t, run.Retry, failed.Outcome)
	require.Empty(t, issuer.requests())
	w.ahead.Store(int64(time.Hour))
	w.token(c, to)
}

func TestLoginAndATokenThatIsEchoed(t *testing.T) {
	w := newWriters(t)
	issuer := serve(t, answering(200, `{"Success": true, "Data": "{\"access_token\": \"abc/def\"}"}`))
	for _, status := range []int{200, 400} {
		api := serve(t, answering(status, `{"abc/def": ["got \u0061bc\/def", "abc%2Fdef"]}`))
		f, c := load(t, api.as("http", loginAt(issuer)), ""), w.start()
		reply := c.Send(within(t, patience), f.prepare(t, `{}`), w.token(c, f.to))
		require.Equal(t, "abc/def", api.only(t).Header.Get("X-MISA-AccessToken"))
		require.Contains(t, reply.Result+reply.Reason.String(), `{"[secret]":["got [secret]","[secret]"]}`)
	}
	require.JSONEq(t, `{"access_code": "hush"}`, issuer.only(t).body)
}

func TestWhyThereIsNoToken(t *testing.T) {
	const json = "Content-Type: application/json"
	w, elsewhere := newWriters(t), serve(t, answering(200, ""))
	for _, c := range []struct {
		handle http.HandlerFunc
		want   pb.Outcome
		reason string
	}{
		{answering(400, `{"error": "invalid_client"}`, json), run.Auth, "invalid_client"},
		{answering(200, `{"error": "invalid_code", "jwt": "hush"}`, json), run.Auth, "invalid_code"},
		{answering(200, `{"Success": false, "access_token": "hush", "Data": "{\"access_token\": \"hush\"}"}`, json), run.Auth, "`Success` is false"},
		{answering(200, `{"errors": ["locked"], "access_token": "hush"}`, json), run.Auth, "locked"},
		{answering(401, ""), run.Auth, "401"},
		{answering(403, "", "Retry-After: 3"), run.Wait, "403"},
		{answering(429, "", "Retry-After: 3"), run.Wait, "429"},
		{answering(500, "hush"), run.Retry, "500"},
		{answering(200, page), run.Retry, "token"},
		{answering(307, "", "Location: "+elsewhere.URL), run.Retry, "307"},
		{closing, run.Retry, "closed"},
	} {
		issuer := serve(t, c.handle)
		for _, settings := range []string{oauth2At(issuer, "hush"), loginAt(issuer)} {
			_, failed := w.start().Credential(within(t, patience), load(t, kho+", "+settings, "").to)
			require.Equal(t, c.want, failed.Outcome, failed.Reason.String())
			require.Equal(t, c.want == run.Wait, failed.RetryAfter == 3*time.Second)
			require.Contains(t, failed.Reason.String(), c.reason)
			require.NotContains(t, failed.Reason.String(), "hush")
			require.NotContains(t, failed.Reason.String(), issuer.URL)
		}
		require.Len(t, issuer.requests(), 2)
	}
	require.Empty(t, elsewhere.requests())
}

func TestATokenMustComeFromTheReply(t *testing.T) {
	w := newWriters(t)
	for _, token := range []string{`.token`, `"Bearer " + .token`, `"Token \(.token)"`, `"sid=" + .token`, `.type + " " + .token`} {
		for value, sound := range map[string]bool{`"token": "t"`: true, `"token": null`: false, `"token": ""`: false, `"jwt": "t"`: false} {
			issuer := serve(t, answering(200, `{"type": "Bearer", `+value+`}`))
			to := load(t, fmt.Sprintf("%s, login: {url: %q, token: '%s'}", kho, issuer.URL, token), "").to
			require.Equal(t, sound, w.start().TryLogin(within(t, patience), to) == nil, "%s over %s", token, value)
		}
	}
}
