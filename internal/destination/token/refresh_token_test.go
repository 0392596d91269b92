package token

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/drivertest"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A chain is a service's tokens for one consent. Only the newest pair is good, and a refresh token works once.
type chain struct {
	mu        sync.Mutex
	refreshes int
}

func (c *chain) redeem(refreshToken string) (access, next string, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if refreshToken != fmt.Sprint("hush-refresh-", c.refreshes) {
		return "", "", false
	}
	c.refreshes++
	return fmt.Sprint("hush-access-", c.refreshes), fmt.Sprint("hush-refresh-", c.refreshes), true
}

func (c *chain) admits(access string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return access == fmt.Sprint("hush-access-", c.refreshes)
}

// A standardIssuer follows RFC 6749. before, if set, runs once the token is used up, and may answer in its place.
type standardIssuer struct {
	*drivertest.Server
	chain
	before atomic.Pointer[func(http.ResponseWriter, *http.Request) (answered bool)]
}

func newIssuer(t *testing.T) *standardIssuer {
	i := &standardIssuer{}
	i.Server = serveWithBody(t, func(w http.ResponseWriter, r *http.Request, body string) {
		form, _ := url.ParseQuery(body)
		access, next, ok := i.redeem(form.Get("refresh_token"))
		if !ok {
			drivertest.Answering(400, `{"error": "invalid_grant", "error_description": "`+form.Get("refresh_token")+` is spent"}`)(w, r)
		} else if before := i.before.Swap(nil); before == nil || !(*before)(w, r) {
			fmt.Fprintf(w, `{"access_token": %q, "refresh_token": %q, "expires_in": 3600}`, access, next)
		}
	})
	return i
}

func (i *standardIssuer) once(before func(http.ResponseWriter, *http.Request) bool) {
	i.before.Store(&before)
}

func (i *standardIssuer) destination(t *testing.T, refreshes int, more string) *config.Destination {
	return load(t, fmt.Sprintf(`%s, timeout: 1m, oauth2: {token_url: %q, client_id: shop, refresh_token: hush-refresh-%d, %s}`,
		drivertest.Kho, i.URL, refreshes, more), "").To
}

func (w *writers) later(d time.Duration) { w.ahead.Add(int64(d)) }

func (w *writers) refusal(c *destination.Client, to *config.Destination, outcome any, why string) {
	w.t.Helper()
	_, failed := c.Credential(drivertest.Within(w.t, drivertest.Patience), to)
	require.NotNil(w.t, failed)
	require.Equal(w.t, outcome, failed.Outcome, failed.Reason.String())
	require.Contains(w.t, failed.Reason.String(), why)
	require.NotContains(w.t, failed.Reason.String(), "hush")
}

func TestARefreshTokensReplacementOutlastsTheProcessAndTheConfig(t *testing.T) {
	w, issuer := newWriters(t), newIssuer(t)
	to := issuer.destination(t, 0, "client_secret: hush, params: {scope: orders}")
	require.EqualValues(t, "Bearer hush-access-1", w.token(w.start(), to).Value)
	require.Equal(t, "client_id=shop&client_secret=hush&grant_type=refresh_token&refresh_token=hush-refresh-0&scope=orders", issuer.Only(t).Text)

	renamed := issuer.destination(t, 0, "client_secret: hush, params: {scope: orders}, header: access_token")
	renamed.ID = "shop.renamed"
	token := w.token(w.start(), renamed)
	require.Equal(t, [2]string{"access_token", "hush-access-1"}, [2]string{token.Header, string(token.Value)})

	w.later(time.Hour)
	require.EqualValues(t, "Bearer hush-access-2", w.token(w.start(), to).Value)
	require.EqualValues(t, "Bearer hush-access-3", w.token(w.start(), issuer.destination(t, 0, "client_secret: rotated, auth: basic")).Value)
	user, password, _ := issuer.Requests()[2].BasicAuth()
	require.Equal(t, "shop rotated grant_type=refresh_token&refresh_token=hush-refresh-2", user+" "+password+" "+issuer.Requests()[2].Text)
}

func TestARefreshTokenNamesEachShopThatUsesIt(t *testing.T) {
	w, issuer := newWriters(t), newIssuer(t)
	client, to := w.start(), issuer.destination(t, 0, "")
	for _, id := range []string{"lan.kho", "mai.kho", "lan.books"} {
		own := *to
		own.ID = id
		require.EqualValues(t, "Bearer hush-access-1", w.token(client, &own).Value)
	}
	stored, _, err := kv.Table[*pb.Token]{Store: w.store}.Get(t.Context(), KeyOf(to))
	require.NoError(t, err)
	require.Equal(t, []string{"lan", "mai"}, stored.Owners)
}

func TestARefreshTokenThatIsNotReplacedIsSentAgain(t *testing.T) {
	w := newWriters(t)
	issuer := &standardIssuer{Server: drivertest.Serve(t, w.issue)}
	for i := range 2 {
		require.EqualValues(t, fmt.Sprint("Bearer token/", i+1), w.token(w.start(), issuer.destination(t, 0, "")).Value)
		require.Contains(t, issuer.Requests()[i].Text, "refresh_token=hush-refresh-0")
		w.later(time.Hour)
	}
}

func TestALostReplyIsNamedAndANewRefreshTokenMendsIt(t *testing.T) {
	for _, lose := range []http.HandlerFunc{drivertest.Closing, drivertest.Answering(504, "")} {
		w, issuer := newWriters(t), newIssuer(t)
		c, to := w.start(), issuer.destination(t, 0, "")
		w.token(c, to)
		w.later(time.Hour)
		issuer.once(func(rw http.ResponseWriter, r *http.Request) bool { lose(rw, r); return true })
		w.refusal(c, to, run.Retry, "token")
		w.refusal(w.start(), to, run.Auth, "the reply to an earlier refresh was lost")
		w.refusal(c, to, run.Auth, "the reply to an earlier refresh was lost")

		pasted := issuer.destination(t, 2, "")
		require.EqualValues(t, "Bearer hush-access-3", w.token(c, pasted).Value)
		w.refusal(w.start(), to, run.Auth, "invalid_grant") // a process that has not reloaded yet
		w.later(time.Hour)
		require.EqualValues(t, "Bearer hush-access-4", w.token(w.start(), pasted).Value)
	}
}

func TestARefreshTokenThatAnotherProgramHasUsed(t *testing.T) {
	w, issuer := newWriters(t), newIssuer(t)
	issuer.redeem("hush-refresh-0")
	for range 2 {
		w.refusal(w.start(), issuer.destination(t, 0, ""), run.Auth, "has expired or was used")
	}
}

func TestAWrongReplyExpressionLosesNoRefreshToken(t *testing.T) {
	w, issuer := newWriters(t), newIssuer(t)
	w.refusal(w.start(), issuer.destination(t, 0, "reply: .data"), run.Auth, "set `oauth2.reply`")
	require.EqualValues(t, "Bearer hush-access-2", w.token(w.start(), issuer.destination(t, 0, "")).Value)
}

func TestAShutdownWaitsForTheReplyToARefresh(t *testing.T) {
	w, issuer := newWriters(t), newIssuer(t)
	to := issuer.destination(t, 0, "")
	ctx, stop := context.WithCancel(t.Context())
	issuer.once(func(http.ResponseWriter, *http.Request) bool { stop(); return false })
	w.start().Credential(ctx, to)
	w.later(time.Hour)
	require.EqualValues(t, "Bearer hush-access-2", w.token(w.start(), to).Value)
}

// A failingStore takes no write while it is down.
type failingStore struct {
	kv.Store
	down    atomic.Bool
	refused func()
}

func (s *failingStore) Swap(ctx context.Context, key string, value []byte, revision uint64) (uint64, error) {
	if s.down.Load() {
		s.refused()
		return 0, errors.New("no responders")
	}
	return s.Store.Swap(ctx, key, value, revision)
}

func TestATokenIsNotUsedBeforeItsRefreshTokenIsStored(t *testing.T) {
	w, issuer := newWriters(t), newIssuer(t)
	ctx, giveUp := context.WithCancel(t.Context())
	store := &failingStore{Store: w.store, refused: giveUp}
	w.store = store
	c, to := w.start(), issuer.destination(t, 0, "")
	issuer.once(func(http.ResponseWriter, *http.Request) bool { store.down.Store(true); return false })
	token, failed := c.Credential(ctx, to)
	require.Zero(t, token)
	require.Equal(t, run.Retry, failed.Outcome)

	store.down.Store(false)
	w.later(10 * time.Minute) // past the lease
	require.EqualValues(t, "Bearer hush-access-1", w.token(c, to).Value)
	w.later(time.Hour)
	require.EqualValues(t, "Bearer hush-access-2", w.token(w.start(), to).Value)
}

func TestARefreshThatOutlastsItsLeaseIsStillStored(t *testing.T) {
	w, issuer := newWriters(t), newIssuer(t)
	slow, other, to := w.start(), w.start(), issuer.destination(t, 0, "")
	issuer.once(func(_ http.ResponseWriter, r *http.Request) bool {
		w.later(10 * time.Minute)
		other.Credential(r.Context(), to) // it sends the token that has just been used up
		return false
	})
	require.EqualValues(t, "Bearer hush-access-1", w.token(slow, to).Value)
	require.Len(t, issuer.Requests(), 2)
	require.EqualValues(t, "Bearer hush-access-1", w.token(other, to).Value)
	w.later(time.Hour)
	require.EqualValues(t, "Bearer hush-access-2", w.token(other, to).Value)
}

func TestALoginCheckSendsNoRefreshToken(t *testing.T) {
	issuer := newIssuer(t)
	require.NotNil(t, (&writers{t: t}).start().CheckLogin(t.Context(), issuer.destination(t, 0, "")))
	require.Empty(t, issuer.Requests())
}
