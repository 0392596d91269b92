package e2e

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

// An issuer hands out tokens, of which only the newest is good.
type issuer struct {
	mu       sync.Mutex
	issued   int
	expired  bool
	failNext bool
}

func (i *issuer) issue(x *standin.Exchange) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.failNext {
		i.failNext = false
		standin.Status(http.StatusServiceUnavailable)(x)
		return
	}
	i.issued, i.expired = i.issued+1, false
	x.Reply.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(x.Reply, `{"access_token": "token-%d", "token_type": "Bearer", "expires_in": 3600}`, i.issued)
}

func (i *issuer) check(r standin.Request) standin.Fault {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.expired || r.Header.Get("Authorization") != fmt.Sprintf("Bearer token-%d", i.issued) {
		return standin.Status(http.StatusUnauthorized)
	}
	return nil
}

// expire ends the token early, and makes the next refresh fail.
func (i *issuer) expire() (issued int) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.expired, i.failNext = true, true
	return i.issued
}

func TestTokenExpiresUnderThirtyRunsOnTwoWriters(t *testing.T) {
	t.Parallel()
	site := rig.NewSplit(t, rig.Shop, quick,
		rig.Kho(`oauth2: {token_url: "${LOGIN}/token", client_id: motlan, client_secret: client-secret-91d2}`))
	login, tokens := site.AddWarehouse("LOGIN"), &issuer{}
	login.Follow(standin.Always(tokens.issue))
	site.Warehouse.Follow(tokens.check)
	site.Serve()
	site.Serve("writer")
	site.SendOrders("hoa-my", 1, 10)
	site.RequireOnce(1, 10)

	site.Post(kho+"/pause", note)
	site.SendOrders("hoa-my", 11, 40)
	require.Equal(t, 1, tokens.expire(), "both writers used one token")
	site.Post(kho+"/resume", note)
	site.RequireOnce(1, 40)

	require.Equal(t, 2, tokens.expire(), "and shared one refresh")
	for _, request := range login.Requests() {
		require.Equal(t, 1, request.InFlight)
	}
}
