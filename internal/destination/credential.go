package destination

import (
	"context"
	"strings"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
)

// A Credential is a token from `oauth2` or `login`. The zero value is for a destination with neither.
type Credential struct {
	// Value goes in the Header or else in the Query parameter of this name.
	Header, Query string
	Value         config.Secret
	// Account is a hash of the settings that the token was fetched with.
	Account string
	// Expires is in Unix nanoseconds. It also tells apart two tokens with the same text.
	Expires int64
}

// Token is Value without "Bearer".
func (c Credential) Token() string {
	return string(c.Value[strings.IndexByte(string(c.Value), ' ')+1:])
}

// Secrets lists the forms in which a reply might echo the token, for mask.WithoutSecrets.
func (c Credential) Secrets() []string {
	if c.Value == "" {
		return nil
	}
	token := c.Token()
	if _, value, named := strings.Cut(token, "="); named && value != "" && strings.EqualFold(c.Header, "Cookie") {
		token = value
	}
	return []string{token, strings.ReplaceAll(token, "/", `\/`)}
}

// Tokens gives out Credentials; see package token. A Reply says why there is none: its outcome is auth, retry or wait.
type Tokens interface {
	// Credential returns the token that all writers share, and fetches one if none of them has.
	// Once the context has ended, it returns only a token that this process holds.
	Credential(context.Context, *config.Destination) (Credential, *run.Reply)
	// Expire forgets a token that the destination refused, and leaves alone one that has replaced it since.
	// It reports whether another can be asked for.
	Expire(ctx context.Context, to *config.Destination, refused Credential) (renewable bool)
	// WithLocalToken calls send with a token that only this process keeps, so it works while NATS is down.
	// It refuses a destination with a refresh token, whose replacement it could not store.
	WithLocalToken(ctx context.Context, to *config.Destination, send func(Credential) run.Reply) run.Reply
}
