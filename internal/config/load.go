package config

import "github.com/motlan/motlan/internal/config/decode"

// loader holds one reading while it is under way.
type loader struct {
	*decode.Decoder
	config   *Config
	dangling map[decode.Entry]*dangling
}

// Load reads the config at path, with the files it includes and the .env beside it.
// Its error is Problems, which lists everything that is wrong.
func Load(path string, catalog Catalog) (*Config, error) {
	c := new(Config)
	d, filled := decode.File(path, c)
	c.places, c.catalog = d.Places, catalog
	l := &loader{Decoder: d, config: c, dangling: map[decode.Entry]*dangling{}}
	if filled {
		l.complete()
		l.check()
	}
	if len(l.Problems) > 0 {
		return nil, l.Problems.Sorted()
	}
	for _, flow := range c.Flows {
		flow.On.expandEveryEvent()
	}
	l.traceSteps()
	l.advise()
	c.Secrets, c.Warnings = l.listSecrets(), l.Warnings.Sorted()
	return c, nil
}
