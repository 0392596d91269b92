package token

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
	"go.uber.org/goleak"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/drivertest"
	"github.com/motlan/motlan/internal/destination/httpapi"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/bus/bustest"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func load(t testing.TB, to, step string) drivertest.Fixture {
	t.Helper()
	return drivertest.Load(t, to, step, httpapi.Driver)
}

// writers are Clients that share a real bucket, and a clock that a test can put forward.
type writers struct {
	t      *testing.T
	store  kv.Store
	ahead  atomic.Int64
	issued atomic.Int64
}

func newWriters(t *testing.T) *writers {
	store, err := bustest.Open(t, load(t, drivertest.Kho, "").Config).Store(t.Context(), bus.Tokens)
	require.NoError(t, err)
	return &writers{t: t, store: store}
}

func (w *writers) now() time.Time { return time.Now().Add(time.Duration(w.ahead.Load())) }

func (w *writers) start() *destination.Client {
	c := destination.NewClient(w.now)
	c.Tokens = NewSource(c, w.store)
	w.t.Cleanup(c.Close)
	return c
}

func (w *writers) issue(rw http.ResponseWriter, r *http.Request) {
	token := fmt.Sprintf(`{"access_token": "token/%d", "token_type": "bearer", "expires_in": 3600}`, w.issued.Add(1))
	drivertest.Answering(200, token, "Content-Type: application/json")(rw, r)
}

func (w *writers) token(c *destination.Client, to *config.Destination) destination.Credential {
	w.t.Helper()
	token, failed := c.Credential(drivertest.Within(w.t, drivertest.Patience), to)
	require.Nil(w.t, failed)
	return token
}

func oauth2At(issuer *drivertest.Server, secret string) string {
	return fmt.Sprintf(`timeout: 1m, oauth2: {token_url: %q, client_id: shop, client_secret: %s,
        params: {scopes: PublicApi.Access}}`, issuer.URL, secret)
}

func loginAt(issuer *drivertest.Server) string {
	return fmt.Sprintf(`timeout: 1m, login: {url: %q, body: {access_code: hush}, token: .Data | fromjson | .access_token,
        header: X-MISA-AccessToken, ttl: 12h}`, issuer.URL)
}

func TestWithoutTokens(t *testing.T) {
	to, c := load(t, drivertest.Kho, "").To, (&writers{t: t}).start()
	token, failed := c.Credential(t.Context(), to)
	require.Zero(t, token)
	require.Nil(t, failed)
	require.False(t, c.Expire(t.Context(), to, token))
}

func TestATokenIsSharedUntilItExpiresOrTheConfigChanges(t *testing.T) {
	w := newWriters(t)
	issuer := drivertest.Serve(t, w.issue)
	to, a, b := load(t, drivertest.Kho+", "+oauth2At(issuer, "hush"), "").To, w.start(), w.start()

	first := w.token(a, to)
	require.EqualValues(t, "Bearer token/1", first.Value)
	require.NotContains(t, fmt.Sprintf("%v %+v", first, first), "token/1")
	require.Equal(t, first, w.token(b, to))
	form, _ := url.ParseQuery(issuer.Only(t).Text)
	require.Equal(t, url.Values{
		"grant_type": {"client_credentials"}, "client_id": {"shop"}, "client_secret": {"hush"},
		"scopes": {"PublicApi.Access"},
	}, form)

	w.ahead.Store(int64(time.Hour - maxEarly))
	require.EqualValues(t, "Bearer token/2", w.token(b, to).Value)
	require.True(t, a.Expire(t.Context(), to, first))
	require.EqualValues(t, "Bearer token/2", w.token(a, to).Value, "a late refusal of the old token spares the new")

	require.EqualValues(t, "Bearer token/3", w.token(a, load(t, drivertest.Kho+", "+oauth2At(issuer, "changed"), "").To).Value)
}

func TestATokenExpiresUnderThirtyCallersAndTheRefreshFailsOnce(t *testing.T) {
	const callers = 30
	w := newWriters(t)
	var asking sync.WaitGroup // the failing refresh lasts until every caller waits for it
	var fetches atomic.Int64
	issuer := drivertest.Serve(t, func(rw http.ResponseWriter, r *http.Request) {
		if fetches.Add(1) == 2 {
			asking.Wait()
			rw.WriteHeader(http.StatusInternalServerError)
			return
		}
		w.issue(rw, r)
	})
	api := drivertest.Serve(t, func(rw http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer token/2" {
			rw.WriteHeader(http.StatusUnauthorized)
		}
	})
	f, clients := load(t, api.As("http", oauth2At(issuer, "hush")), ""), []*destination.Client{w.start(), w.start()}
	old, request, ctx := w.token(clients[0], f.To), f.Prepare(t, `{}`), drivertest.Within(t, drivertest.Patience)
	together := func(call func(*destination.Client) pb.Outcome) (outcomes [callers]pb.Outcome) {
		var calls sync.WaitGroup
		for i := range callers {
			calls.Go(func() { outcomes[i] = call(clients[i%2]) })
		}
		calls.Wait()
		return outcomes
	}
	all := func(outcome pb.Outcome) [callers]pb.Outcome {
		return together(func(*destination.Client) pb.Outcome { return outcome })
	}
	attempt := func(ctx context.Context, c *destination.Client) pb.Outcome {
		token, failed := c.Credential(ctx, f.To)
		if failed != nil {
			return failed.Outcome
		}
		return c.Send(ctx, request, token).Outcome
	}

	require.Equal(t, all(run.Auth), together(func(c *destination.Client) pb.Outcome { return attempt(ctx, c) }))
	asking.Add(callers)
	require.Equal(t, all(run.Retry), together(func(c *destination.Client) pb.Outcome {
		c.Expire(ctx, f.To, old)
		return attempt(awaited{ctx, sync.OnceFunc(asking.Done)}, c)
	}))
	require.EqualValues(t, 2, fetches.Load())
	require.Equal(t, all(run.OK), together(func(c *destination.Client) pb.Outcome { return attempt(ctx, c) }))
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
	good := load(t, drivertest.Kho+", "+oauth2At(drivertest.Serve(t, w.issue), "hush"), "").To
	token := w.token(w.start(), good)
	_, failed := w.start().Credential(t.Context(), load(t, drivertest.Kho+", "+oauth2At(drivertest.Serve(t, drivertest.Answering(400, "")), "typo"), "").To)
	require.Equal(t, run.Auth, failed.Outcome)
	require.Equal(t, token, w.token(w.start(), good))
}

func TestTheLeaseOfADeadWriterRunsOut(t *testing.T) {
	w := newWriters(t)
	issuer := drivertest.Serve(t, w.issue)
	to, c := load(t, drivertest.Kho+", "+oauth2At(issuer, "hush"), "").To, w.start()
	_, err := c.Tokens.(*Source).tokens.Swap(t.Context(), to.ID, &pb.Token{LeasedUntil: timestamppb.New(w.now().Add(time.Hour))}, 0)
	require.NoError(t, err)

	_, failed := c.Credential(drivertest.Within(t, 3*leasePoll), to)
	require.Equal(t, run.Retry, failed.Outcome)
	require.Empty(t, issuer.Requests())
	w.ahead.Store(int64(time.Hour))
	w.token(c, to)
}

func TestLoginAndATokenThatIsEchoed(t *testing.T) {
	w := newWriters(t)
	issuer := drivertest.Serve(t, drivertest.Answering(200, `{"Success": true, "Data": "{\"access_token\": \"abc/def\"}"}`))
	for status, echo := range map[int]string{200: "got [secret]", 400: "***"} { // a reason is masked too
		api := drivertest.Serve(t, drivertest.Answering(status, `{"abc/def": ["got \u0061bc\/def", "abc%2Fdef"]}`))
		f, c := load(t, api.As("http", loginAt(issuer)), ""), w.start()
		reply := c.Send(drivertest.Within(t, drivertest.Patience), f.Prepare(t, `{}`), w.token(c, f.To))
		require.Equal(t, "abc/def", api.Only(t).Header.Get("X-MISA-AccessToken"))
		require.Contains(t, reply.Result+reply.Reason.String(), `{"[secret]":["`+echo+`","[secret]"]}`)
	}
	require.JSONEq(t, `{"access_code": "hush"}`, issuer.Only(t).Text)
}

func TestWhyThereIsNoToken(t *testing.T) {
	const json = "Content-Type: application/json"
	w, elsewhere := newWriters(t), drivertest.Serve(t, drivertest.Answering(200, ""))
	for _, c := range []struct {
		handle http.HandlerFunc
		want   pb.Outcome
		reason string
	}{
		{drivertest.Answering(400, `{"error": "invalid_client"}`, json), run.Auth, "invalid_client"},
		{drivertest.Answering(200, `{"error": "invalid_code", "jwt": "hush"}`, json), run.Auth, "invalid_code"},
		{drivertest.Answering(200, `{"Success": false, "access_token": "hush", "Data": "{\"access_token\": \"hush\"}"}`, json), run.Auth, "`Success` is false"},
		{drivertest.Answering(200, `{"errors": ["locked"], "access_token": "hush"}`, json), run.Auth, "locked"},
		{drivertest.Answering(401, ""), run.Auth, "401"},
		{drivertest.Answering(403, "", "Retry-After: 3"), run.Wait, "403"},
		{drivertest.Answering(429, "", "Retry-After: 3"), run.Wait, "429"},
		{drivertest.Answering(500, "hush"), run.Retry, "500"},
		{drivertest.Answering(200, drivertest.Page), run.Retry, "token"},
		{drivertest.Answering(307, "", "Location: "+elsewhere.URL), run.Retry, "307"},
		{drivertest.Closing, run.Retry, "closed"},
	} {
		issuer := drivertest.Serve(t, c.handle)
		for _, settings := range []string{oauth2At(issuer, "hush"), loginAt(issuer)} {
			_, failed := w.start().Credential(drivertest.Within(t, drivertest.Patience), load(t, drivertest.Kho+", "+settings, "").To)
			require.Equal(t, c.want, failed.Outcome, failed.Reason.String())
			require.Equal(t, c.want == run.Wait, failed.RetryAfter == 3*time.Second)
			require.Contains(t, failed.Reason.String(), c.reason)
			require.NotContains(t, failed.Reason.String(), "hush")
			require.NotContains(t, failed.Reason.String(), issuer.URL)
		}
		require.Len(t, issuer.Requests(), 2)
	}
	require.Empty(t, elsewhere.Requests())
}

func TestATokenMustComeFromTheReply(t *testing.T) {
	w := newWriters(t)
	for _, token := range []string{`.token`, `"Bearer " + .token`, `"Token \(.token)"`, `"sid=" + .token`, `.type + " " + .token`} {
		for value, sound := range map[string]bool{`"token": "t"`: true, `"token": null`: false, `"token": ""`: false, `"jwt": "t"`: false} {
			issuer := drivertest.Serve(t, drivertest.Answering(200, `{"type": "Bearer", `+value+`}`))
			to := load(t, fmt.Sprintf("%s, login: {url: %q, token: '%s'}", drivertest.Kho, issuer.URL, token), "").To
			require.Equal(t, sound, w.start().CheckLogin(drivertest.Within(t, drivertest.Patience), to) == nil, "%s over %s", token, value)
		}
	}
}
