package config

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/config/decode"
	"github.com/motlan/motlan/internal/expr"
)

// A Connector describes one service: the keys of an `http` destination, in which ${name} stands for a setting, and
// its operations. Load merges it into each destination and step that uses it, so nothing else sends differently for one.
type Connector struct {
	Name       string                `yaml:"-"`
	About      string                `yaml:"about" doc:"What the service is, for motlan connectors."`
	Settings   map[string]*Setting   `yaml:"settings" doc:"What a destination of this type must say. The connector's other keys read each as ${name}."`
	Operations map[string]*Operation `yaml:"operations" validate:"required" doc:"What a step may do there, by name."`

	// BuiltIn marks one that comes with Motlan.
	BuiltIn bool `yaml:"-"`
	// Idempotency is that of its destinations.
	Idempotency *Idempotency `yaml:"-"`

	node *decode.Node
}

// The types of a Setting and of an Input.
const (
	typeText    = "text"
	typeSecret  = "secret"
	typeInteger = "integer"
	typeNumber  = "number"
	typeBoolean = "boolean"
	typeList    = "list"
	typeObject  = "object"
)

// A Setting is a key that a connector adds to its destinations.
type Setting struct {
	Type     string   `yaml:"type" validate:"required,oneof=text integer secret" doc:"A secret is kept out of logs and pages, and out of $settings."`
	About    string   `yaml:"about" doc:"What it is, and where to find it."`
	Optional bool     `yaml:"optional" doc:"It may be left out, and so is then each key that uses it."`
	Default  string   `yaml:"default" doc:"Its value if it is left out."`
	Pattern  *Pattern `yaml:"pattern" doc:"A regular expression that all of it must match."`
}

// Short implements decode.Shorthand: `token: secret`.
func (s *Setting) Short() any { return &s.Type }

// A Pattern is a regular expression for a whole text.
type Pattern struct{ whole *regexp.Regexp }

// UnmarshalText compiles text.
func (p *Pattern) UnmarshalText(text []byte) (err error) {
	p.whole, err = regexp.Compile("^(?:" + string(text) + ")$")
	return err
}

// An Operation is the keys of an `http` step, over the inputs that a flow gives it.
type Operation struct {
	Name   string `yaml:"-"`
	About  string `yaml:"about" doc:"What it does, for motlan connectors."`
	Inputs Inputs `yaml:"inputs" doc:"What a step gives in with, and the operation reads as $with."`
	Open   bool   `yaml:"open" doc:"Inputs that are not listed are passed on, as for a service's own body."`

	// Call is the operation as a step with no keys of its own.
	Call *Step `yaml:"-"`
}

// operationKeys are those of a step that an operation takes, besides its driver's.
var operationKeys = []string{"read_only", "repeatable", "amend", "undo", "example"}

// A Read is a call that changes nothing, and is not a step of its own.
type Read struct {
	Method  string         `yaml:"method" default:"GET" validate:"oneof=GET POST" doc:"The HTTP method."`
	Path    *expr.Template `yaml:"path" validate:"required" doc:"Added to the destination's url. Text with \\(jq) holes."`
	Query   *expr.Body     `yaml:"query" doc:"The URL's parameters: a mapping with jq at each leaf."`
	Body    *expr.Body     `yaml:"body" doc:"For a POST: jq, or a mapping with jq at each leaf."`
	Replies []Reply        `yaml:"replies" doc:"What certain replies mean, before the destination's."`
	Result  *expr.Expr     `yaml:"result" doc:"For before: jq that picks $before out of the reply."`
	Example *expr.Expr     `yaml:"example" doc:"For before: jq that gives $before in motlan try and motlan drill."`
}

// Step returns the read as a driver takes it.
func (r *Read) Step() *Step {
	return &Step{Method: r.Method, Path: r.Path, Query: r.Query, Body: r.Body, Replies: r.Replies, Result: r.Result, ReadOnly: new(true)}
}

// Resend guards a write that carries a reference of its own, by which the destination knows a repeat.
type Resend struct {
	Reference *expr.Expr `yaml:"reference" validate:"required" doc:"jq: the value in the request by which the destination knows a repeat."`
	Within    Duration   `yaml:"within" default:"24h" doc:"How long the destination remembers a reference."`
}

// name is the reference as a step's author knows it.
func (r *Resend) name() string {
	return decode.Quote(strings.TrimPrefix(r.Reference.String(), "$with."))
}

// BuiltInConnectors lists the names of the connectors that come with Motlan.
func (c Catalog) BuiltInConnectors() (names []string) {
	if c.Connectors == nil {
		return nil
	}
	files, _ := fs.Glob(c.Connectors, "*.yaml") // the pattern is sound
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file, ".yaml"))
	}
	return names
}

// LoadConnectors reads every built-in connector. Its error is Problems.
func LoadConnectors(catalog Catalog) ([]*Connector, error) {
	l := newLoader(catalog, ".")
	for _, name := range catalog.BuiltInConnectors() {
		l.connector(name)
	}
	if len(l.Problems) > 0 {
		return nil, l.Problems.Sorted()
	}
	return InOrder(l.connectors), nil
}

// LoadOwnConnectors reads the connectors of the config at path, whatever state the rest of it is in. Its error is Problems.
func LoadOwnConnectors(path string, catalog Catalog) (own map[string]*Connector, _ error) {
	l := newLoader(catalog, filepath.Dir(path))
	read := l.File(path, new(Config), func(root *decode.Node) *decode.Node {
		own = l.readConnectors(root.Under("connectors"), false)
		return &decode.Node{}
	})
	if !read || len(l.Problems) > 0 {
		return nil, l.Problems.Sorted()
	}
	return own, nil
}

// readConnectors decodes a `connectors` section.
func (l *loader) readConnectors(section decode.Entry, builtIn bool) (read map[string]*Connector) {
	l.Fill(section, &read)
	for name, c := range read {
		c.Name, c.BuiltIn, c.node = name, builtIn, l.Places[c].Value
		if l.checkName(slugs, c, name); l.config.catalog.driver(name) != nil {
			l.Refuse(c, decode.Say("connector.driver_name", "Name", decode.Quote(name)), decode.Say("connector.driver_name_hint"))
			continue
		}
		if e, written := c.node.Find("idempotency"); written {
			c.Idempotency = new(Idempotency)
			l.Fill(e, c.Idempotency)
		}
		for name, operation := range c.Operations {
			operation.Name = name
			l.readOperation(operation)
		}
		l.checkConnector(c)
		l.connectors[name] = c
	}
	return read
}

// readOperation decodes an operation's Call, so that it is checked and listed even if no step uses it.
func (l *loader) readOperation(o *Operation) {
	if !l.Valid(o) {
		return
	}
	e := l.Places[o].Entry
	named := func(key string) decode.Entry {
		return decode.Entry{Position: e.Position, Key: key, Value: &decode.Node{Position: e.Position, Shape: decode.Scalar, Text: o.Name}}
	}
	e.Value, o.Call = l.callOf(o).With(named("name")).With(named("to")), new(Step)
	l.Fill(e, o.Call)
	l.completeCorrections(&Flow{Steps: []*Step{o.Call}})
}

// callOf returns the keys of an operation that are a step's.
func (l *loader) callOf(o *Operation) *decode.Node {
	node, keys := l.Places[o].Value, l.config.catalog.operationCallKeys()
	return node.Without(slices.DeleteFunc(node.Names(), func(key string) bool { return slices.Contains(keys, key) })...)
}

// connector finds a connector by name, or returns nil. The user's own hides a built-in one, so that a later release
// cannot take its name away.
func (l *loader) connector(name string) *Connector {
	catalog := l.config.catalog
	if l.connectors[name] == nil && slices.Contains(catalog.BuiltInConnectors(), name) {
		text, _ := fs.ReadFile(catalog.Connectors, name+".yaml") // it has just been listed
		if root := l.Parse(name+".yaml", string(text)); root != nil {
			l.readConnectors(root.Under("connectors"), true)
		}
	}
	return l.connectors[name]
}

// types lists what a destination's `type` may be.
func (l *loader) types() []string {
	catalog := l.config.catalog
	names := slices.Concat(catalog.BuiltInConnectors(), sortedKeys(l.config.Connectors))
	return append(catalog.DriverTypes(), slices.Compact(slices.Sorted(slices.Values(names)))...)
}

// usedAt returns a part of the connector for the line that uses it. A user cannot open a built-in one's file, so a
// problem in that part points at the line.
func (c *Connector) usedAt(at decode.Position, part *decode.Node) *decode.Node {
	if c.BuiltIn {
		return part.MovedTo(at)
	}
	return part
}

// SettingNames lists the settings as they were written.
func (c *Connector) SettingNames() []string { return c.node.Under("settings").Value.Names() }

// OperationNames lists the operations as they were written.
func (c *Connector) OperationNames() []string { return c.node.Under("operations").Value.Names() }
