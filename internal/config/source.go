package config

import "github.com/motlan/motlan/internal/expr"

// Source is where a shop's records come from: a platform's webhooks, a schedule, a poll or the shop's notices.
type Source struct {
	Name       string      `yaml:"-"`
	Zone       Zone        `yaml:"-"` // the shop's
	Descriptor *Platform   `yaml:"-"` // the one that Platform names
	Platform   string      `yaml:"platform" validate:"required" doc:"Who sends the webhooks; or schedule, poll or notices."`
	Secrets    []Secret    `yaml:"secrets" validate:"min=1" doc:"For a webhook. Any one may match, so that a secret can be rotated."`
	Silence    DurationOff `yaml:"silence" default:"3h" doc:"Business hours with no event before an alert, or off."`
	API        *SourceAPI  `yaml:"api" doc:"Lets reconciliation list the platform's orders."`
	// Store is the store whose webhooks this source takes, by the name that the platform gives it.
	Store string `yaml:"store" doc:"The store's id or domain, as the platform sends it. Another store's webhooks are refused."`
	// VerifyToken is what a handshake must present, where the platform has one.
	VerifyToken Secret `yaml:"verify_token" doc:"What a handshake must present."`

	Reveal bool `yaml:"reveal" doc:"The results that ?wait gives keep their personal data."`

	// For the platforms that sign more than the request.
	AccessKey Secret `yaml:"access_key" doc:"The access key, which the signature covers."`
	AppKey    string `yaml:"app_key" doc:"The app's key, which the signature covers."`
	// URLs are those at which the platform may reach this source, the usual one first. They need server.public_url.
	URLs []string `yaml:"-"`

	// For the platforms whose signature and events the user describes.
	Header    string     `yaml:"header" validate:"header" doc:"The header with the signature or token."`
	Query     string     `yaml:"query" validate:"min=1" doc:"The query parameter with the token, in place of a header."`
	Prefix    *string    `yaml:"prefix" doc:"What comes before the signature or token."` // nil: the platform's default
	Algorithm string     `yaml:"algorithm" validate:"oneof=sha1 sha256 sha512" doc:"The HMAC's hash; sha256 by default."`
	Encoding  string     `yaml:"encoding" validate:"oneof=hex base64" doc:"How the signature is written; hex by default."`
	Event     *expr.Expr `yaml:"event" doc:"jq that names the event."`
	Records   *expr.Expr `yaml:"records" doc:"jq that splits a batch."`

	// For a schedule and a poll.
	Every Duration  `yaml:"every" doc:"The time between two ticks: 1s or more."`
	At    TimeOfDay `yaml:"at" doc:"The time of day, in the shop's zone, in place of every."`
	Days  Weekdays  `yaml:"days" default:"mon-sun" doc:"The days on which it fires, such as mon-sat."`

	// For a poll.
	To      string             `yaml:"to" doc:"The http or sql destination that it reads."`
	Path    *expr.Template     `yaml:"path" doc:"Text with \\(jq) holes, which may read $from and $to."`
	Items   *expr.Expr         `yaml:"items" doc:"jq that gives the list."`
	Next    *expr.Expr         `yaml:"next" doc:"jq that gives the next page's path, or null."`
	SQL     *expr.Template     `yaml:"sql" doc:"A query, whose \\(jq) holes may read $from and $to."`
	Since   Instant            `yaml:"since" doc:"The first $from, such as 2027-02-05T00:00:00+07:00. By default, when the source is first seen."`
	Overlap Duration           `yaml:"overlap" default:"5m" doc:"How far $from reaches back before the last complete poll."`
	File    string             `yaml:"file" doc:"A .csv or .xlsx file, relative to this one."` // absolute once loaded
	Format  string             `yaml:"format" validate:"oneof=csv xlsx" doc:"The path gives a file, and not JSON. For file, by default as its name ends."`
	Columns map[string]*Column `yaml:"columns" doc:"A file's columns, by the name of the record's field."`
	Dates   string             `yaml:"dates" validate:"oneof=dmy mdy" doc:"Whether a file's 05/02/2027 has the day or the month first."`
	Decimal string             `yaml:"decimal" doc:"The mark before a fraction in a file: a comma or a point. It decides what 1.250 is."`
}

// SourceAPI gives reconciliation access to the platform's list of orders.
type SourceAPI struct {
	URL          string `yaml:"url" validate:"http_url" doc:"The API's origin."`
	Token        Secret `yaml:"token" doc:"An access token."`
	Key          Secret `yaml:"key" doc:"An API key."`
	Secret       Secret `yaml:"secret" doc:"The key's secret."`
	Retailer     string `yaml:"retailer" doc:"The shop's name at the platform."`
	ClientID     string `yaml:"client_id" doc:"The client's id."`
	ClientSecret Secret `yaml:"client_secret" doc:"The client's secret."`
	TokenURL     string `yaml:"token_url" validate:"http_url" doc:"Where tokens come from, in place of the usual address."`
}
