package destination

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// minToken is the shortest token that is sought in replies. A shorter one would match ordinary data.
const minToken = 4

// A Credential is a token from `oauth2` or `login`. The zero value is for a destination with neither.
type Credential struct {
	header  string
	value   config.Secret
	account string
	expires int64 // in Unix nanoseconds; it also tells apart two issues of the same text
}

// String keeps the token out of logs.
func (Credential) String() string { return hidden }

func credentialOf(to *config.Destination, token *pb.Token) Credential {
	header := "Authorization"
	if to.Login != nil {
		header = to.Login.Header
	}
	return Credential{header, config.Secret(token.Value), token.Account, token.Expires.AsTime().UnixNano()}
}

func (c Credential) usable(account string, now time.Time) bool {
	return c.value != "" && c.account == account && now.UnixNano() < c.expires
}

// token is the value without "Bearer".
func (c Credential) token() string {
	return string(c.value[strings.IndexByte(string(c.value), ' ')+1:])
}

// secrets lists the forms in which a reply might echo the token.
func (c Credential) secrets() []string {
	token := c.token()
	if len(token) < minToken {
		return nil
	}
	return []string{token, url.QueryEscape(token), strings.ReplaceAll(token, "/", `\/`)}
}

// accountOf hashes the settings that a token is obtained with. It is empty if there are none.
func accountOf(to *config.Destination) string {
	var settings string
	switch o, l := to.OAuth2, to.Login; {
	case o != nil:
		settings = fmt.Sprintf("oauth2 %q %q %q %q", string(o.TokenURL), o.ClientID, string(o.ClientSecret), o.Params)
		if o.Auth == "basic" {
			settings += " basic"
		}
	case l != nil:
		settings = fmt.Sprintf("login %q %q %q", string(l.URL), expr.Encode(l.Body.Value), l.Token)
	default:
		return ""
	}
	sum := sha256.Sum256([]byte(settings))
	return hex.EncodeToString(sum[:16])
}

// A wallet is one process's memory of one destination's token.
type wallet struct {
	turn chan struct{} // held by the one caller that is asking the bucket

	mu      sync.Mutex
	held    Credential
	refused Credential // remembered here too, in case the bucket could not be told
}

func (c *Client) wallet(to *config.Destination) *wallet {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.wallets[to.ID] == nil {
		c.wallets[to.ID] = &wallet{turn: make(chan struct{}, 1)}
	}
	return c.wallets[to.ID]
}

func (w *wallet) get(account string, now time.Time) (Credential, bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.held, w.held.usable(account, now)
}

// keep reports whether the token is one that has not been refused.
func (w *wallet) keep(token Credential) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if token == w.refused {
		return false
	}
	w.held = token
	return true
}

func (w *wallet) drop(refused Credential) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.held == refused {
		w.held, w.refused = Credential{}, refused
	}
}

// Credential returns the token to call with, and fetches one if no writer has. A Reply says why there is none:
// its outcome is auth, retry or wait.
func (c *Client) Credential(ctx context.Context, to *config.Destination) (Credential, *run.Reply) {
	account := accountOf(to)
	if account == "" {
		return Credential{}, nil
	}
	w, asked := c.wallet(to), c.now()
	if held, ok := w.get(account, asked); ok {
		return held, nil
	}
	select {
	case w.turn <- struct{}{}:
		defer func() { <-w.turn }()
	case <-ctx.Done():
		return Credential{}, noToken(describe(ctx.Err()))
	}
	if held, ok := w.get(account, c.now()); ok {
		return held, nil
	}
	return c.obtain(ctx, to, w, asked)
}

// Expire forgets a token that the destination refused, and leaves alone one that has replaced it since.
// It reports whether another can be asked for.
func (c *Client) Expire(ctx context.Context, to *config.Destination, refused Credential) (renewable bool) {
	if accountOf(to) == "" || refused.value == "" {
		return false
	}
	c.wallet(to).drop(refused)
	// If the bucket is away, each other writer learns it from a refusal of its own.
	_, _, _ = c.tokens.Change(ctx, to.ID, func(stored *pb.Token) bool {
		if credentialOf(to, stored) != refused {
			return false
		}
		stored.Value = ""
		return true
	})
	return true
}

func noToken(why error) *run.Reply {
	return &run.Reply{Outcome: run.Retry, Reason: phrase.New("reply.token.none").Because(why)}
}
