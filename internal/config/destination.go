package config

import (
	"github.com/motlan/motlan/internal/config/decode"
	"github.com/motlan/motlan/internal/expr"
)

// Destination is a system that Motlan calls: one of a shop's own, or a channel that all shops share.
type Destination struct {
	Name string `yaml:"-"`
	// ID is unique in the installation: "{shop id}.{name}", or "_channels.{name}".
	// The gate and the token are stored under it.
	ID string `yaml:"-"`
	// Zone is where the budget's day begins: the shop's, or Asia/Ho_Chi_Minh for a channel.
	Zone Zone `yaml:"-"`
	// Driver is the one that Type names.
	Driver Driver `yaml:"-"`
	// Options holds the keys that the driver declares itself; see DriverSpec.NewOptions.
	Options any `yaml:"-"`
	// Connector is the one that Type names, or nil. Settings has those of its settings that are no secrets, as $settings.
	Connector *Connector     `yaml:"-"`
	Settings  map[string]any `yaml:"-"`

	DisplayName string     `yaml:"name" doc:"What people call it on pages and in notices."`
	Type        string     `yaml:"type" validate:"required" doc:"What kind of system it is."`
	URL         Secret     `yaml:"url" doc:"Its address. A step's path is added to it. For sql, postgres:// or mysql://user:password@host/database."`
	Timeout     Duration   `yaml:"timeout" default:"10s" doc:"The time limit of one call. For ai the default is 2m."`
	Settle      Duration   `yaml:"settle" default:"30s" doc:"How long after the timeout a write may still land."`
	Retry       Retry      `yaml:"retry" doc:"How failed calls are tried again."`
	MaxWait     Duration   `yaml:"max_wait" default:"24h" doc:"A run that has waited this long becomes a dead letter."`
	Concurrency int        `yaml:"concurrency" default:"8" validate:"min=1,max=1000" doc:"The most calls at once."`
	Breaker     Breaker    `yaml:"breaker" doc:"The pause after repeated failures, or off."`
	Rate        Rate       `yaml:"rate" doc:"The most calls, such as 2/s or 100/m. A chat has its service's by default."` // zero: no limit
	Cost        Cost       `yaml:"cost" doc:"The price of a call: a number, or jq over the reply."`
	Budget      Budget     `yaml:"budget" doc:"Limits for one local day."`
	Success     *expr.Expr `yaml:"success" doc:"jq that must hold for a 2xx reply; true takes any. By default, one that reads as an error is no success."`
	Replies     []Reply    `yaml:"replies" doc:"What certain replies mean. The first match wins."`

	// For http.
	Headers     map[string]Secret `yaml:"headers" doc:"Sent with each call."`
	Idempotency *Idempotency      `yaml:"idempotency" doc:"Only if the system truly honours idempotency keys."`
	OAuth2      *OAuth2           `yaml:"oauth2" doc:"Fetches a token with client credentials, a refresh token or a service account."`
	Login       *Login            `yaml:"login" doc:"Fetches a token by posting JSON."`
	Sign        *Sign             `yaml:"sign" doc:"Adds an HMAC to each request, at the moment it is sent."`
	Redirect    string            `yaml:"redirect" validate:"oneof=get" doc:"Reads the reply behind a 302 or 303, as Apps Script needs."`
	Rewrite     *expr.Expr        `yaml:"rewrite" doc:"jq that puts each JSON reply into one form, before anything else reads it."`
	Probe       *Read             `yaml:"probe" doc:"A read by which motlan doctor tests the credentials."`

	// For email.
	Host       string   `yaml:"host" validate:"hostname_rfc1123|ip" doc:"The mail server."`
	Port       int      `yaml:"port" validate:"min=1,max=65535" doc:"By default 587, 465 or 25, according to tls."`
	TLS        string   `yaml:"tls" validate:"oneof=starttls implicit none" doc:"How the connection is secured; starttls by default."`
	Username   string   `yaml:"username" doc:"The login's name. For http it is sent as Basic authentication."`
	Password   Secret   `yaml:"password" doc:"The login's password."`
	From       string   `yaml:"from" validate:"mailbox" doc:"The sender's address."`
	Recipients []string `yaml:"recipients" doc:"Who is written to, unless a step says."`

	// For the bots and ai.
	Token Secret `yaml:"token" doc:"The bot's or the API's token."`
	Chat  string `yaml:"chat" doc:"The chat's id."`
}

// Retry is an exponential backoff. The defaults outlast a two-hour outage.
type Retry struct {
	Attempts int      `yaml:"attempts" default:"7" validate:"min=1,max=100" doc:"The most attempts."`
	First    Duration `yaml:"first" default:"10s" doc:"The first delay."`
	Factor   float64  `yaml:"factor" default:"6" validate:"min=1,max=1000" doc:"How much each delay grows."`
	Max      Duration `yaml:"max" default:"1h" doc:"The longest delay."`
}

// Breaker is written as a mapping, or as `off`.
type Breaker struct {
	Off         bool     `yaml:"-"`
	Cooldown    Duration `yaml:"cooldown" default:"30s" doc:"The first pause."`
	MaxCooldown Duration `yaml:"max_cooldown" default:"10m" doc:"The longest pause."`
}

// Disable implements decode.Disabler.
func (b *Breaker) Disable() { b.Off = true }

// Cost is the price of one call: a number, or an expression over the reply.
type Cost struct {
	Fixed     float64
	FromReply *expr.Expr
}

// UnmarshalText reads a number, or else an expression.
func (c *Cost) UnmarshalText(text []byte) (err error) {
	if !numberLike.Match(text) {
		c.FromReply, err = expr.Compile(string(text))
	} else if c.Fixed, err = decode.ParseNumber(string(text)); c.Fixed < 0 {
		err = decode.Invalid("is below zero", "")
	}
	return err
}

// SyntaxHint goes with the problem of a cost that cannot be read.
func (*Cost) SyntaxHint() string {
	return "write a number, or jq over the reply, such as .usage.total_tokens * 0.05"
}

// Budget limits one local day; zero means no limit.
type Budget struct {
	Calls int     `yaml:"calls" validate:"min=0" doc:"The most calls."`
	Money float64 `yaml:"money" validate:"min=0" doc:"The most money; it needs the destination's cost."`
}

// Reply overrides the outcome of the replies that match both Status and When, where given.
type Reply struct {
	Status  int        `yaml:"status" validate:"min=100,max=599" doc:"The HTTP status to match."`
	When    *expr.Expr `yaml:"when" doc:"jq over the reply, to match."`
	Outcome string     `yaml:"outcome" validate:"required,oneof=done failed retry wait auth unknown maybe_auth exists" doc:"What such a reply means."`
}

// Idempotency declares that a destination honours the step key.
type Idempotency struct {
	Header string   `yaml:"header" default:"Idempotency-Key" validate:"header" doc:"The header that carries the step's key."`
	Window Duration `yaml:"window" default:"24h" doc:"How long the system remembers a key."`
}

// Login posts Body as JSON, reads Token from the reply, and sends it in Header for TTL.
type Login struct {
	URL    Secret     `yaml:"url" validate:"required,http_url" doc:"Where to post."`
	Body   JSON       `yaml:"body" doc:"The JSON to post."`
	Token  *expr.Expr `yaml:"token" validate:"required" doc:"jq that picks the token out of the reply."`
	Header string     `yaml:"header" default:"Authorization" validate:"header" doc:"The header that carries the token."`
	TTL    Duration   `yaml:"ttl" default:"1h" doc:"How long a token is kept."`
}
