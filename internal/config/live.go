package config

import "sync/atomic"

// Live holds the current Config, which a reload replaces.
type Live struct{ current atomic.Pointer[version] }

type version struct {
	config   *Config
	replaced chan struct{}
}

// NewLive starts with c as the current Config.
func NewLive(c *Config) *Live {
	var l Live
	l.current.Store(&version{c, make(chan struct{})})
	return &l
}

// Get returns the current Config. Keep it for one piece of work, so that a reload cannot change it halfway.
func (l *Live) Get() *Config { return l.current.Load().config }

// Watch returns the current Config and a channel that closes when it is replaced.
func (l *Live) Watch() (*Config, <-chan struct{}) {
	r := l.current.Load()
	return r.config, r.replaced
}

// Set makes c the current Config.
func (l *Live) Set(c *Config) {
	close(l.current.Swap(&version{c, make(chan struct{})}).replaced)
}
