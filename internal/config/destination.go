package config

import "github.com/motlan/motlan/internal/expr"

// DestinationTypes lists what a destination's `type` may be.
var DestinationTypes = []string{"http", "email", "slack", "teams", "lark", "webhook", "telegram", "zalo", "ai"}

// Destination is a system that Motlan calls: one of a shop's own, or a channel that all shops share.
type Destination struct {
	Name string `yaml:"-"`
	// ID is unique in the installation: "{shop id}.{name}", or "_channels.{name}".
	// The gate and the token are stored under it.
	ID string `yaml:"-"`
	// Zone is where the budget's day begins: the shop's, or Asia/Ho_Chi_Minh for a channel.
	Zone Zone `yaml:"-"`

	Type        string     `yaml:"type" validate:"required"`
	URL         Secret     `yaml:"url" kinds:"!email" needed:"http slack teams lark webhook ai" validate:"http_url"`
	Timeout     Duration   `yaml:"timeout" default:"10s"`
	Settle      Duration   `yaml:"settle" default:"30s"`
	Retry       Retry      `yaml:"retry"`
	MaxWait     Duration   `yaml:"max_wait" default:"24h"`
	Concurrency int        `yaml:"concurrency" default:"8" validate:"min=1,max=1000"`
	Breaker     Breaker    `yaml:"breaker"`
	Rate        Rate       `yaml:"rate"` // zero: no limit
	Cost        Cost       `yaml:"cost"`
	Budget      Budget     `yaml:"budget"`
	Success     *expr.Expr `yaml:"success" kinds:"!email"`
	Replies     []Reply    `yaml:"replies" kinds:"!email"`

	// For http.
	Headers     map[string]Secret `yaml:"headers" kinds:"http"`
	Idempotency *Idempotency      `yaml:"idempotency" kinds:"http"`
	OAuth2      *OAuth2           `yaml:"oauth2" kinds:"http email"`
	Login       *Login            `yaml:"login" kinds:"http"`
	Redirect    string            `yaml:"redirect" kinds:"http" validate:"oneof=get"`

	// For email.
	Host       string   `yaml:"host" kinds:"email" needed:"email" validate:"hostname_rfc1123|ip"`
	Port       int      `yaml:"port" kinds:"email" validate:"min=1,max=65535"`
	TLS        string   `yaml:"tls" kinds:"email" validate:"oneof=starttls implicit none"`
	Username   string   `yaml:"username" kinds:"email"`
	Password   Secret   `yaml:"password" kinds:"email"`
	From       string   `yaml:"from" kinds:"email" needed:"email" validate:"mailbox"`
	Recipients []string `yaml:"recipients" kinds:"email"`

	// For the chat kinds and ai.
	Secret Secret `yaml:"secret" kinds:"lark"`
	Token  Secret `yaml:"token" kinds:"telegram zalo ai" needed:"telegram zalo"`
	Chat   string `yaml:"chat" kinds:"telegram zalo" needed:"telegram zalo"`
	Model  string `yaml:"model" kinds:"ai" needed:"ai"`
}

// Retry is an exponential backoff. The defaults outlast a two-hour outage.
type Retry struct {
	Attempts int      `yaml:"attempts" default:"7" validate:"min=1,max=100"`
	First    Duration `yaml:"first" default:"10s"`
	Factor   float64  `yaml:"factor" default:"6" validate:"min=1,max=1000"`
	Max      Duration `yaml:"max" default:"1h"`
}

// Breaker is written as a mapping, or as `off`.
type Breaker struct {
	Off         bool     `yaml:"-"`
	Cooldown    Duration `yaml:"cooldown"     default:"30s"`
	MaxCooldown Duration `yaml:"max_cooldown" default:"10m"`
}

// Cost is the price of one call: a number, or an expression over the reply.
type Cost struct {
	Fixed     float64
	FromReply *expr.Expr
}

// UnmarshalText reads a number, or else an expression.
func (c *Cost) UnmarshalText(text []byte) (err error) {
	if !numberLike.Match(text) {
		c.FromReply, err = expr.Compile(string(text))
	} else if c.Fixed, err = parseAmount(string(text)); c.Fixed < 0 {
		err = mistake{"is below zero", ""}
	}
	return err
}

// Budget limits one local day; zero means no limit.
type Budget struct {
	Calls int     `yaml:"calls" validate:"min=0"`
	Money float64 `yaml:"money" validate:"min=0"`
}

// Reply overrides the outcome of the replies that match both Status and When, where given.
type Reply struct {
	Status  int        `yaml:"status" validate:"min=100,max=599"`
	When    *expr.Expr `yaml:"when"`
	Outcome string     `yaml:"outcome" validate:"required,oneof=done failed retry wait auth unknown"`
}

// Idempotency declares that a destination honours the step key.
type Idempotency struct {
	Header string   `yaml:"header" default:"Idempotency-Key" validate:"header"`
	Window Duration `yaml:"window" default:"24h"`
}

// OAuth2 is the client credentials grant.
type OAuth2 struct {
	TokenURL     Secret            `yaml:"token_url" validate:"required,http_url"`
	ClientID     string            `yaml:"client_id" validate:"required"`
	ClientSecret Secret            `yaml:"client_secret" validate:"required"`
	Params       map[string]string `yaml:"params"`
	// Auth is where the id and the secret go: in the form, or in a Basic Authorization header.
	Auth string `yaml:"auth" default:"body" validate:"oneof=body basic"`
}

// Login posts Body as JSON, reads Token from the reply, and sends it in Header for TTL.
type Login struct {
	URL    Secret     `yaml:"url" validate:"required,http_url"`
	Body   JSON       `yaml:"body"`
	Token  *expr.Expr `yaml:"token" validate:"required"`
	Header string     `yaml:"header" default:"Authorization" validate:"header"`
	TTL    Duration   `yaml:"ttl" default:"1h"`
}
