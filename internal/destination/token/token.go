// Package token fetches the tokens of `oauth2` and `login`, and shares each among all writers.
package token

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A Source is the destination.Tokens of one process.
type Source struct {
	client *destination.Client
	tokens kv.Table[*pb.Token]

	mu     sync.Mutex
	caches map[cacheKey]*cache
}

// NewSource returns a Source that fetches tokens with client, and shares them through the TOKENS bucket.
func NewSource(client *destination.Client, bucket kv.Store) *Source {
	return &Source{client: client, tokens: kv.Table[*pb.Token]{Store: bucket}, caches: map[cacheKey]*cache{}}
}

func credentialOf(to *config.Destination, token *pb.Token) destination.Credential {
	c := destination.Credential{Value: config.Secret(token.Value), Account: token.Account, Expires: token.Expires.AsTime().UnixNano()}
	c.Header, c.Query = placeOf(to)
	if to.OAuth2 != nil && !strings.EqualFold(c.Header, authorization) {
		c.Value = config.Secret(c.Token())
	}
	return c
}

const authorization = "Authorization"

// placeOf names the header, or else the query parameter, that carries a destination's token.
func placeOf(to *config.Destination) (header, query string) {
	switch {
	case to.OAuth2 == nil:
		return to.Login.Header, ""
	case to.OAuth2.Query != "":
		return "", to.OAuth2.Query
	}
	return cmp.Or(to.OAuth2.Header, authorization), ""
}

// RefreshPrefix begins the keys of the tokens that come from a refresh token.
const RefreshPrefix = "_refresh."

// KeyOf is where a destination's token is stored. Under a refresh token, that is a hash of the one in the config:
// its replacements then outlast a rename, destinations that share it take turns, and a new one starts afresh.
func KeyOf(to *config.Destination) string {
	if !to.Refreshes() {
		return to.ID
	}
	return RefreshPrefix + hashOf(fmt.Sprintf("%q %q", to.OAuth2.ClientID, string(to.OAuth2.RefreshToken)))
}

func usable(c destination.Credential, account string, now time.Time) bool {
	return c.Value != "" && c.Account == account && now.UnixNano() < c.Expires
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
		if o.Key != nil {
			settings += string(o.Key.PEM)
		}
		settings += string(o.RefreshToken)
	case l != nil:
		settings = fmt.Sprintf("login %q %q %q", string(l.URL), expr.Encode(l.Body.Value), l.Token)
	default:
		return ""
	}
	return hashOf(settings)
}

func hashOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// A cache is what one process keeps of one destination's token.
type cache struct {
	turn chan struct{} // held by the one caller that is asking the bucket
	// unsaved has a new refresh token that the bucket has not taken yet. The holder of turn may use it.
	unsaved *renewal

	mu      sync.Mutex
	held    destination.Credential
	refused destination.Credential // remembered here too, in case the bucket could not be told
}

// A cacheKey has the owner, so that each shop which shares a token reads its record and is noted there.
type cacheKey struct{ record, owner, header, query string }

func (s *Source) cache(to *config.Destination) *cache {
	key := cacheKey{record: KeyOf(to), owner: config.OwnerOf(to.ID)}
	key.header, key.query = placeOf(to)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.caches[key] == nil {
		s.caches[key] = &cache{turn: make(chan struct{}, 1)}
	}
	return s.caches[key]
}

func (c *cache) get(account string, now time.Time) (destination.Credential, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.held, usable(c.held, account, now)
}

// put keeps a token, unless it has been refused. It reports whether it did.
func (c *cache) put(token destination.Credential) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if token == c.refused {
		return false
	}
	c.held = token
	return true
}

func (c *cache) drop(refused destination.Credential) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.held == refused {
		c.held, c.refused = destination.Credential{}, refused
	}
}

// Credential implements destination.Tokens.
func (s *Source) Credential(ctx context.Context, to *config.Destination) (destination.Credential, *run.Reply) {
	account := accountOf(to)
	if account == "" {
		return destination.Credential{}, nil
	}
	c, asked := s.cache(to), s.client.Now()
	if held, ok := c.get(account, asked); ok {
		return held, nil
	}
	if ctx.Err() != nil {
		return destination.Credential{}, noToken(destination.Describe(ctx.Err()))
	}
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return destination.Credential{}, noToken(destination.Describe(ctx.Err()))
	}
	if held, ok := c.get(account, s.client.Now()); ok {
		return held, nil
	}
	return s.obtain(ctx, to, c, asked)
}

// Expire implements destination.Tokens.
func (s *Source) Expire(ctx context.Context, to *config.Destination, refused destination.Credential) (renewable bool) {
	if accountOf(to) == "" || refused.Value == "" {
		return false
	}
	s.cache(to).drop(refused)
	// If the bucket cannot be reached, the other writers drop the token when it is refused to them.
	_, _, _ = s.tokens.Change(ctx, KeyOf(to), func(stored *pb.Token) bool {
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

// WithLocalToken implements destination.Tokens.
func (s *Source) WithLocalToken(ctx context.Context, to *config.Destination, send func(destination.Credential) run.Reply) run.Reply {
	account := accountOf(to)
	switch {
	case account == "":
		return send(destination.Credential{})
	case to.Refreshes():
		return run.Reply{Outcome: run.Auth, Reason: phrase.New("grant.not_tried")}
	}
	c := s.cache(to)
	token, ok := c.get(account, s.client.Now())
	if !ok {
		got := s.fetch(ctx, to, "")
		if got.failed != nil {
			return *got.failed
		}
		token = credentialOf(to, freshToken(account, got, s.client.Now()))
		c.put(token)
	}
	reply := send(token)
	if reply.Outcome == run.Auth {
		c.drop(token)
	}
	return reply
}
