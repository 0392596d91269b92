package config

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/config/decode"
)

// loader holds the state of one call of Load.
type loader struct {
	*decode.Decoder
	config  *Config
	unknown map[decode.Entry]*unknownName

	// connectors has the user's own, and the built-in ones that have been read so far.
	connectors map[string]*Connector
	// instances and operations say what each expanded destination and step came from.
	instances  map[*decode.Node]*instance
	operations map[*decode.Node]*Operation
}

func newLoader(catalog Catalog, dir string) *loader {
	d := decode.New(dir, catalog.keysOf)
	return &loader{
		Decoder: d, config: &Config{places: d.Places, catalog: catalog}, unknown: map[decode.Entry]*unknownName{},
		connectors: map[string]*Connector{}, instances: map[*decode.Node]*instance{}, operations: map[*decode.Node]*Operation{},
	}
}

// Load reads the config at path, with the files it includes and the .env beside it.
// Its error is Problems, which lists everything that is wrong.
func Load(path string, catalog Catalog) (*Config, error) {
	l := newLoader(catalog, filepath.Dir(path))
	c := l.config
	if l.File(path, c, l.expandConnectors) {
		c.document, c.id = l.Document, idOf(l.Document)
		l.complete()
		l.check()
	}
	if len(l.Problems) > 0 {
		return nil, l.Problems.Sorted()
	}
	for _, flow := range c.Flows {
		flow.expandShorthands()
	}
	l.findStepReads()
	l.addWarnings()
	l.dropLogOnly()
	l.applyPresets()
	c.Secrets, c.Warnings = l.listSecrets(), l.Warnings.Sorted()
	return c, nil
}

// complete fills in names, and the defaults that depend on another field.
func (l *loader) complete() {
	c := l.config
	l.resolve(&c.Server.DataDir, &c.Backup.Dir, &c.NATS.Credentials)
	if tls := c.NATS.TLS; tls != nil {
		l.resolve(&tls.CA, &tls.Cert, &tls.Key)
	}
	var vietnam Zone
	_ = vietnam.UnmarshalText([]byte("Asia/Ho_Chi_Minh")) // compiled in
	l.completeDestinations(c.Channels, ChannelOwner, vietnam)
	for slug, shop := range c.Shops {
		shop.complete(slug, l.config.catalog)
		shop.locateSources(c.Server.PublicURL)
		for _, source := range shop.Sources {
			l.resolve(&source.File)
		}
		l.completeDestinations(shop.Destinations, shop.ID(), shop.Timezone)
	}
	for name, flow := range c.Flows {
		flow.Name = name
		for _, step := range flow.Steps {
			step.Operation = l.operations[l.Places[step].Value]
		}
	}
}

// resolve makes paths absolute, starting from the config's folder.
func (l *loader) resolve(paths ...*string) {
	for _, path := range paths {
		if *path == "" || filepath.IsAbs(*path) {
			continue
		}
		absolute, err := filepath.Abs(filepath.Join(l.Dir, *path))
		if err != nil {
			l.Refuse(path, "the working directory is unknown: "+err.Error(), "give --config an absolute path")
		}
		*path = absolute
	}
}

func (s *Shop) complete(slug string, catalog Catalog) {
	s.Slug, s.Name = slug, cmp.Or(s.Name, slug)
	if slug != s.ID() {
		s.LaterNames = []string{slug}
	}
	if s.Vars.Value == nil {
		s.Vars.Value = map[string]any{}
	}
	for name, source := range s.Sources {
		source.Name, source.Platform, source.Zone = name, strings.ToLower(source.Platform), s.Timezone
		if source.Descriptor = catalog.platform(source.Platform); source.Descriptor.SetDefaults != nil {
			source.Descriptor.SetDefaults(source)
		}
	}
}

// locateSources lists each source's URLs. A renamed shop keeps its first one, which the platform may still have.
func (s *Shop) locateSources(publicURL string) {
	if publicURL == "" {
		return
	}
	for _, source := range s.Sources {
		for _, slug := range slices.Compact([]string{s.Slug, s.ID()}) {
			address := strings.TrimSuffix(publicURL, "/") + "/hooks/" + slug + "/" + source.Name
			source.URLs = append(source.URLs, address, address+"/")
		}
	}
}

// completeDestinations fills in each destination's names, and the defaults that depend on its driver.
func (l *loader) completeDestinations(destinations map[string]*Destination, owner string, zone Zone) {
	for name, d := range destinations {
		d.Name, d.ID, d.Zone, d.Type = name, owner+"."+name, zone, strings.ToLower(d.Type)
		if in := l.instances[l.Places[d].Value]; in != nil {
			d.Connector, d.Settings, d.Driver = in.connector, in.settings, l.config.catalog.connectorDriver()
		} else if d.Driver = l.config.catalog.driver(d.Type); d.Driver == nil {
			continue
		}
		spec := d.Driver.Spec()
		if spec.NewOptions != nil {
			d.Options = spec.NewOptions()
			l.FillMore(d, d.Options)
		}
		if spec.Complete != nil {
			spec.Complete(d)
		}
		if spec.Timeout > 0 && !l.Written(&d.Timeout) {
			d.Timeout.Duration = spec.Timeout
		}
		if d.Rate.Count == 0 {
			d.Rate = spec.Rate
		}
	}
}
