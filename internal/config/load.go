package config

import "github.com/motlan/motlan/internal/config/decode"

// loader holds one reading while it is under way.
type loader struct {
	*decode.Decoder
	config   *Config
	catalog  Catalog
	dangling map[decode.Entry]*dangling
}

// Load reads the config at path, with the files it includes and the .env beside it.
// Its error is Problems, which lists everything that is wrong.
func Load(path string, catalog Catalog) (*Config, error) {
	c := new(Config)
	d, filled := decode.File(path, c)
	c.places, c.catalog = d.Places, catalog
	l := &loader{Decoder: d, config: c, catalog: catalog, dangling: map[decode.Entry]*dangling{}}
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
	c.Secrets, c.Warnings = l.secrets(), l.Warnings.Sorted()
	return c, nil
}

func (l *loader) sound(fields ...any) bool                { return l.Valid(fields...) }
func (l *loader) written(field any) bool                  { return l.Written(field) }
func (l *loader) absent(field any) bool                   { return l.Absent(field) }
func (l *loader) quote(field any) string                  { return l.Quote(field) }
func (l *loader) quotePart(field any, part string) string { return l.QuotePart(field, part) }
func (l *loader) refuse(field any, message, hint string)  { l.Refuse(field, message, hint) }
func (l *loader) warn(field any, message, hint string)    { l.Warn(field, message, hint) }
func (l *loader) walk(root any, visit func(field any))    { l.Walk(root, visit) }
func (l *loader) say(id string, pairs ...any) string      { return say(id, pairs...) }

var quote, say, nearest, suggest = decode.Quote, decode.Say, decode.Nearest, decode.Suggest
