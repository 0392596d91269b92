// Package config reads motlan.yaml into a checked, compiled and immutable Config.
//
// The struct tags are the grammar of the file. Package decode reads `yaml`, `default` and `validate`, and
// package schema shows `doc` to editors.
package config

import (
	"net"
	"strings"

	"github.com/motlan/motlan/internal/config/decode"
)

type (
	// Secret is text that is never printed.
	Secret = decode.Secret
	// JSON is a user's literal value.
	JSON = decode.JSON
	// Problem is one thing to correct in a config file.
	Problem = decode.Problem
	// Problems is the error that Load returns.
	Problems = decode.Problems
)

// Config is the content of motlan.yaml and the files it includes, with every default filled in.
type Config struct {
	Version    int                     `yaml:"version" validate:"required,eq=1" doc:"The format of this file: 1."`
	Include    []string                `yaml:"include" doc:"Files or patterns with more shops, flows, templates and connectors."`
	Server     Server                  `yaml:"server" doc:"Where Motlan listens and keeps its files."`
	NATS       NATS                    `yaml:"nats" doc:"The built-in NATS server, or an outside one."`
	Retention  Retention               `yaml:"retention" doc:"How long finished work is kept."`
	Backup     Backup                  `yaml:"backup" doc:"The backups that Motlan makes by itself."`
	Channels   map[string]*Destination `yaml:"channels" doc:"Destinations that every shop may use, by name."`
	Watchdog   Watchdog                `yaml:"watchdog" doc:"Alerts about the whole installation."`
	Shops      map[string]*Shop        `yaml:"shops" doc:"The shops, by name."`
	Flows      map[string]*Flow        `yaml:"flows" doc:"What to do with records, by name. A shop lists those it uses."`
	Connectors map[string]*Connector   `yaml:"connectors" doc:"Your own types of destination, by name."`
	// Templates is nil once loaded: each has been merged into the shops that extend it.
	Templates map[string]*Shop `yaml:"templates" doc:"Parts of shops, which a shop names in extends."`

	// Secrets holds every credential in the file, so that text can be cleared of them.
	Secrets []string `yaml:"-"`
	// Warnings lists what is allowed but probably not meant.
	Warnings Problems `yaml:"-"`

	places   decode.Places // where each field was written
	catalog  Catalog
	document decode.Document
	id       string
}

// Server says where a process listens and keeps its files.
type Server struct {
	Listen       string `yaml:"listen" default:":8080" validate:"address" doc:"The address for webhooks."`
	Admin        string `yaml:"admin" default:"127.0.0.1:8081" validate:"address" doc:"The address for the console and the API."`
	AdminToken   Secret `yaml:"admin_token" doc:"The API's token. By default one is generated into data_dir."`
	MetricsToken Secret `yaml:"metrics_token" doc:"The token for /metrics, which otherwise takes an admin's."`
	PublicURL    string `yaml:"public_url" validate:"http_url" doc:"Where platforms reach the listen address."`
	ConsoleURL   string `yaml:"console_url" validate:"http_url" doc:"Where people reach the admin address, for links in alerts."`
	DataDir      string `yaml:"data_dir" default:"./data" validate:"min=1" doc:"The folder for data, relative to this file."` // absolute once loaded
	MaxBody      Size   `yaml:"max_body" default:"2MiB" doc:"The largest webhook, up to 5MiB."`
}

// ConsoleOrigin begins every link to the console: console_url, or else the address that it listens on.
func (s Server) ConsoleOrigin(listening string) string {
	if s.ConsoleURL != "" {
		return strings.TrimSuffix(s.ConsoleURL, "/")
	}
	host, port, _ := net.SplitHostPort(listening)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	return "http://" + net.JoinHostPort(host, port)
}

// NATS describes the embedded server or, with URL, an outside one.
type NATS struct {
	Listen      string   `yaml:"listen" default:"127.0.0.1:4222" validate:"address" doc:"The built-in server's address, on loopback."`
	URL         Secret   `yaml:"url" doc:"An outside server or cluster, in place of the built-in one."`
	Credentials string   `yaml:"credentials" doc:"A .creds file for the outside server."` // a .creds file; absolute once loaded
	TLS         *TLS     `yaml:"tls" doc:"Certificates for the outside server."`
	Monitoring  []string `yaml:"monitoring" doc:"The outside servers' monitoring URLs, where a start checks that each syncs every write."` // the servers' monitoring URLs
	Replicas    int      `yaml:"replicas" default:"1" validate:"min=1,max=5" doc:"How many copies the cluster keeps."`
	MaxStorage  Size     `yaml:"max_storage" doc:"The most disk space to use, such as 20GiB."` // 0: no limit
	AckWait     Duration `yaml:"ack_wait" default:"10s" doc:"How soon the job of a writer that died goes to another."`
	DedupWindow Duration `yaml:"dedup_window" default:"48h" doc:"How long an exact copy of an event is dropped on arrival."`

	// Role names the services that this process runs; empty for all of them, and for a command.
	Role string `yaml:"-"`
}

// TLS names PEM files; the paths are absolute once loaded.
type TLS struct {
	CA   string `yaml:"ca" doc:"The authority's PEM file."`
	Cert string `yaml:"cert" doc:"The client certificate's PEM file."`
	Key  string `yaml:"key" doc:"The client key's PEM file."`
}

// Retention says how long finished work is kept.
type Retention struct {
	Events Duration `yaml:"events" default:"30d" doc:"How long events are kept."`
	Runs   Duration `yaml:"runs" default:"400d" doc:"How long finished runs are kept. Open and dead ones always stay."`
}

// Watchdog holds the settings that concern the whole installation.
type Watchdog struct {
	Every     Duration `yaml:"every" default:"1m" doc:"The time between two checks."`
	Notify    []string `yaml:"notify" doc:"The channels for technical alerts. [log] tells nobody."`
	Heartbeat Secret   `yaml:"heartbeat" validate:"http_url" doc:"An outside monitor's URL, called while all is running."`
}
