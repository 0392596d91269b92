package config

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/config/decode"
)

// tokenURLKey is the setting that every connector with a login has.
const tokenURLKey = "token_url"

// An instance is what a destination's connector leaves beside the keys that it expands to.
type instance struct {
	connector *Connector
	settings  map[string]any
	secrets   []string
}

// expandConnectors returns the tree with each connector merged into the destinations and the steps that use it.
func (l *loader) expandConnectors(root *decode.Node) *decode.Node {
	l.config.Connectors = l.readConnectors(root.Under("connectors"), false)
	root = root.Without("connectors")
	root = root.Under().Map(l.expandDestination, "channels", "*")
	root = root.Under().Map(l.expandDestination, "shops", "*", "destinations", "*")
	return root.Under().Map(func(flow decode.Entry) *decode.Node {
		return flow.Map(func(step decode.Entry) *decode.Node { return l.expandStep(root, flow.Key, step.Value) }, "steps", "*")
	}, "flows", "*")
}

// word returns a single value's text, or "". What is wrong with any other is reported when it is decoded.
func (l *loader) word(e decode.Entry) string {
	if e.Value.Shape != decode.Scalar {
		return ""
	}
	text, _ := l.Text(e)
	return text
}

func (l *loader) expandDestination(e decode.Entry) *decode.Node {
	own, kind := e.Value, e.Value.Under("type")
	name := strings.ToLower(l.word(kind))
	if l.config.catalog.driver(name) != nil {
		return own
	}
	c := l.connector(name)
	if c == nil {
		if near := l.connector(decode.Nearest(name, l.types())); near != nil {
			return own.Without(append(near.SettingNames(), tokenURLKey)...) // only `type` is to be corrected
		}
		return own
	}
	in := &instance{connector: c, settings: map[string]any{}}
	keys := l.config.catalog.connectorDestinationKeys()
	base := c.usedAt(kind.Position, c.node.Without(slices.DeleteFunc(c.node.Names(), func(key string) bool { return slices.Contains(keys, key) })...))
	own, meant := l.withoutUnknownKeys(c, own)
	base, own = l.rebase(base, own)
	values := map[string]*decode.Node{}
	for name, setting := range c.Settings {
		given, written := own.Find(name)
		switch {
		case written:
			values[name] = l.readSetting(in, setting, given)
		case setting.Default != "":
			given = decode.Entry{Position: kind.Position, Key: name, Value: l.Places[&setting.Default].Value.MovedTo(kind.Position)}
			values[name] = l.readSetting(in, setting, given)
		case setting.Optional, c.node.Uses(name) && !base.Uses(name): // it was for an origin that has been replaced
			values[name] = nil
		default:
			if values[name] = (&decode.Node{Position: e.Position}); !slices.Contains(meant, name) {
				l.Problems.Add(e.Position, decode.Say("connector.setting_missing", "Type", c.Name, "Key", name), setting.About)
			}
		}
	}
	merged := decode.Merge(base.Substitute(values), own.Without(c.SettingNames()...))
	l.instances[merged] = in
	return merged
}

// withoutUnknownKeys refuses the keys that are neither settings nor a destination's, and returns those probably meant.
func (l *loader) withoutUnknownKeys(c *Connector, own *decode.Node) (_ *decode.Node, meant []string) {
	settings := append(c.SettingNames(), "url", tokenURLKey)
	known := slices.Concat(settings, l.config.catalog.connectorDestinationKeys(), []string{"type"})
	for _, e := range own.Entries {
		if slices.Contains(known, e.Key) || e.Value.Shape == decode.Blank && !slices.Contains(l.config.catalog.keysOf(reflect.TypeFor[Destination]()), e.Key) {
			continue // the decoder does not quote a key with no value, which may be the tail of a secret
		}
		hint := decode.Say("connector.setting_unknown_hint", "Keys", strings.Join(settings, ", "))
		if near := decode.Nearest(e.Key, known); near != "" {
			hint, meant = decode.Suggest(e.Key, known), append(meant, near)
		}
		l.Problems.Add(e.Position, decode.Say("connector.setting_unknown", "Type", c.Name, "Key", decode.Quote(e.Key)), hint)
		own = own.Without(e.Key)
	}
	return own, meant
}

var wholeNumber = regexp.MustCompile(`^(0|[1-9]\d*)$`)

// readSetting notes a setting's value, and returns what takes the place of ${name}.
func (l *loader) readSetting(in *instance, s *Setting, e decode.Entry) *decode.Node {
	var text string
	var secret Secret
	value, invalid := *e.Value, &decode.Node{Position: e.Position}
	if value.Quoted = true; s.Type == typeSecret {
		if !l.Fill(e, &secret) {
			return invalid
		}
		text, in.secrets = string(secret), append(in.secrets, string(secret))
	} else if !l.Fill(e, &text) {
		return invalid
	}
	switch {
	case strings.TrimSpace(text) == "":
		l.Problems.Add(e.Position, decode.Say("connector.setting_empty", "Key", e.Key), s.About)
	case s.Type == typeInteger && !wholeNumber.MatchString(text):
		l.Problems.Add(e.Position, decode.Say("connector.setting_integer", "Key", e.Key), s.About)
	case s.Pattern != nil && s.Pattern.whole != nil && !s.Pattern.whole.MatchString(text):
		l.Problems.Add(e.Position, decode.Say("connector.setting_pattern", "Key", e.Key), s.About)
	case s.Type == typeInteger:
		in.settings[e.Key], value.Text, value.Quoted = json.Number(text), text, false
		return &value
	case s.Type == typeText:
		in.settings[e.Key] = text
		return &value
	default:
		return &value
	}
	return invalid
}

var urlParts = regexp.MustCompile(`^(\w+://[^/?]*|\$\{[^}]*\})([^?]*)(.*)$`)

// rebase puts a destination's `url` and `token_url` in place of its connector's origins, and takes them out of own.
// A login under the connector's `url` moves with it.
func (l *loader) rebase(base, own *decode.Node) (_, _ *decode.Node) {
	tokenPath := []string{"oauth2", tokenURLKey}
	if base.Has("login") {
		tokenPath = []string{"login", "url"}
	}
	setToken := func(address *decode.Node) {
		base = base.Under().Map(func(grant decode.Entry) *decode.Node {
			return grant.Value.With(decode.Entry{Position: address.Position, Key: tokenPath[1], Value: address})
		}, tokenPath[0])
	}
	theirToken := base.Under(tokenPath...).Value.Text
	if parts, given := urlParts.FindStringSubmatch(base.Under("url").Value.Text), own.Under("url"); parts != nil && l.word(given) != "" {
		if rest, under := strings.CutPrefix(theirToken, parts[1]+parts[2]+"/"); under {
			setToken(l.extend(given, parts[2], "/"+rest))
		}
		given.Value = l.extend(given, parts[2], parts[3])
		base, own = base.With(given), own.Without("url")
	}
	given, written := own.Find(tokenURLKey)
	switch mine, theirs := urlParts.FindStringSubmatch(l.word(own.Under(tokenURLKey))), urlParts.FindStringSubmatch(theirToken); {
	case !written:
	case !base.Has(tokenPath[0]):
		l.Problems.Add(given.Position, decode.Say("connector.no_login"), decode.Say("connector.no_login_hint"))
	case mine != nil && theirs != nil && strings.Trim(mine[2], "/") == "":
		setToken(l.extend(given, theirs[2], theirs[3]))
	default:
		setToken(given.Value)
	}
	return base, own.Without(tokenURLKey)
}

// extend adds to an address a path, unless it ends with that already, and then the rest. One with a query is whole.
func (l *loader) extend(address decode.Entry, path, rest string) *decode.Node {
	text, longer := l.word(address), *address.Value
	if strings.Contains(text, "?") {
		return address.Value
	}
	if !strings.HasSuffix(strings.TrimSuffix(text, "/"), path) {
		rest = path + rest
	}
	if strings.HasSuffix(text, "/") {
		rest = strings.TrimPrefix(rest, "/")
	}
	longer.Text += rest
	return &longer
}
