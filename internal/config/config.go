// Package config reads motlan.yaml into a checked, compiled and immutable Config.
//
// The struct tags are the grammar of the file:
//
//	yaml      the key
//	default   the value of a key that is left out, as a user would write it
//	validate  validator's constraints on a value that is written
//	kinds     the destination types or platforms that take the key; "!email" is all but email
//	needed    those that cannot do without it
package config

import (
	"net"
	"strings"
)

// Config is one reading of motlan.yaml and the files it includes, with every default filled in.
type Config struct {
	Version   int                     `yaml:"version" validate:"required,eq=1"`
	Include   []string                `yaml:"include"`
	Server    Server                  `yaml:"server"`
	NATS      NATS                    `yaml:"nats"`
	Retention Retention               `yaml:"retention"`
	Channels  map[string]*Destination `yaml:"channels"`
	Watchdog  Watchdog                `yaml:"watchdog"`
	Shops     map[string]*Shop        `yaml:"shops"`
	Flows     map[string]*Flow        `yaml:"flows"`
	// Templates is nil once loaded: each has been merged into the shops that extend it.
	Templates map[string]*Shop `yaml:"templates"`

	// Secrets holds every credential in the file, so that text can be cleared of them.
	Secrets []string `yaml:"-"`
	// Warnings lists what is allowed but probably not meant.
	Warnings Problems `yaml:"-"`

	places places // where each field was written
}

// Server says where a process listens and keeps its files.
type Server struct {
	Listen     string `yaml:"listen" default:":8080" validate:"address"`
	Admin      string `yaml:"admin" default:"127.0.0.1:8081" validate:"address"`
	AdminToken Secret `yaml:"admin_token"`
	PublicURL  string `yaml:"public_url" validate:"http_url"`
	ConsoleURL string `yaml:"console_url" validate:"http_url"`
	DataDir    string `yaml:"data_dir" default:"./data" validate:"min=1"` // absolute once loaded
	MaxBody    Size   `yaml:"max_body" default:"2MiB"`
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
	Listen      string   `yaml:"listen" default:"127.0.0.1:4222" validate:"address"`
	URL         Secret   `yaml:"url"`
	Credentials string   `yaml:"credentials"` // a .creds file; absolute once loaded
	TLS         *TLS     `yaml:"tls"`
	Monitoring  []string `yaml:"monitoring"` // the servers' monitoring URLs
	Replicas    int      `yaml:"replicas" default:"1" validate:"min=1,max=5"`
	MaxStorage  Size     `yaml:"max_storage"` // 0: no limit
	AckWait     Duration `yaml:"ack_wait" default:"10s"`
	DedupWindow Duration `yaml:"dedup_window" default:"48h"`

	// Role names the services that this process runs; empty for all of them, and for a command.
	Role string `yaml:"-"`
}

// TLS names PEM files; the paths are absolute once loaded.
type TLS struct {
	CA   string `yaml:"ca"`
	Cert string `yaml:"cert"`
	Key  string `yaml:"key"`
}

// Retention says how long finished work is kept.
type Retention struct {
	Events Duration `yaml:"events" default:"30d"`
	Runs   Duration `yaml:"runs"   default:"400d"`
}

// Watchdog holds the settings that concern the whole installation.
type Watchdog struct {
	Every     Duration `yaml:"every" default:"1m"`
	Notify    []string `yaml:"notify"`
	Heartbeat Secret   `yaml:"heartbeat" validate:"http_url"`
}
