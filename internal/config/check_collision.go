package config

import (
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/config/decode"
	"github.com/motlan/motlan/internal/expr"
)

// A lookupUse is one step's lookup as one shop sends it. For a `resend`, it is one that asks by the reference.
type lookupUse struct {
	config *Config
	shop   *Shop
	flow   *Flow
	step   *Step
	lookup *Lookup
}

// checkCollisions refuses a lookup with which one shop could find another shop's write and mistake it for its own.
// It needs a config that has no other problem.
func (l *loader) checkCollisions() {
	if !l.checkReferencesAreKnown() {
		return
	}
	firstShops := map[string]map[string]string{} // by request, and then by the kind of id that it asks by
	for _, shop := range InOrder(l.config.Shops) {
		l.checkReferencesIn(shop)
		for _, flow := range l.config.FlowsOf(shop) {
			for step := range flow.Calls() {
				if step.Resend != nil {
					l.checkCollision(lookupUse{l.config, shop, flow, step, step.byReference()}, firstShops)
				} else if step.Lookup != nil && step.Corrects == nil { // a correction asks by what only its own run has
					l.checkCollision(lookupUse{l.config, shop, flow, step, step.Lookup}, firstShops)
				}
			}
		}
	}
}

func (l *loader) checkCollision(u lookupUse, firstShops map[string]map[string]string) {
	var inRequest, inReply []expr.Read // inReply is what `found` and `match` pick the write by
	requestFields := u.requestFields()
	for _, read := range l.readsUnder(u.lookup) {
		if slices.Contains(requestFields, read.field) {
			inRequest = append(inRequest, read.Read)
		} else if read.From != expr.Input {
			read.Intact = true
			inReply = append(inReply, read.Read)
		}
	}
	reads := u.throughKey(u.step.throughInputs(append(inRequest, inReply...)))
	if slices.ContainsFunc(reads, u.neverRepeats) {
		return
	}
	request, id := expr.Encode([]any{u.request(), u.shopValues(inReply)}), u.uniqueID(reads)
	if firstShops[request] == nil {
		firstShops[request] = map[string]string{}
	}
	for _, otherID := range sortedKeys(firstShops[request]) {
		switch other := firstShops[request][otherID]; {
		case other == u.shop.Slug || id != "" && id == otherID:
		case u.step.Resend != nil:
			l.Refuse(u.step.Resend, decode.Say("connector.same_reference", "First", decode.Quote(other), "Second", decode.Quote(u.shop.Slug)),
				decode.Say("connector.same_reference_hint", "Reference", u.step.Resend.name()))
		default:
			l.Refuse(u.step.Lookup, decode.Say("lookup_collision.same", "First", decode.Quote(other), "Second", decode.Quote(u.shop.Slug)),
				decode.Say("lookup_collision.hint"))
		}
	}
	if _, known := firstShops[request][id]; !known {
		firstShops[request][id] = u.shop.Slug
	}
}

// requestFields lists the template and the expressions that make the lookup's URL and body.
func (u lookupUse) requestFields() (fields []any) {
	lookup := u.lookup
	if lookup.Path != nil {
		fields = append(fields, lookup.Path)
	}
	for _, leaf := range append(lookup.Query.LeafExprs(), lookup.Body.LeafExprs()...) {
		fields = append(fields, leaf)
	}
	return fields
}

// throughKey adds what the flow's key reads, if reads has the whole key.
func (u lookupUse) throughKey(reads []expr.Read) []expr.Read {
	if slices.ContainsFunc(reads, func(read expr.Read) bool { return read.From == "$key" && read.Intact }) {
		return append(reads, u.flow.Key.Reads()...)
	}
	return reads
}

// neverRepeats reports whether a value differs between any two shops' runs: an id that Motlan made, or one that
// the destination gave to an earlier write.
func (u lookupUse) neverRepeats(read expr.Read) bool {
	if read.From != "$steps" || len(read.Path) < 2 {
		return read.From == "$step_key" || read.String() == "$event.id"
	}
	earlier := u.flow.Steps[slices.IndexFunc(u.flow.Steps, func(s *Step) bool { return s.Name == read.Path[0] })]
	echoed := func(sent *expr.Body) bool { return sent != nil && sent.Fields[read.Path[len(read.Path)-1]] != nil }
	return read.Intact && earlier.To == u.step.To && !earlier.Reads(u.config.Destination(u.shop, earlier.To)) &&
		!echoed(earlier.With) && !echoed(earlier.Body) && !echoed(earlier.Form)
}

// uniqueID names the platform if the lookup asks by one of its UniqueIDs.
func (u lookupUse) uniqueID(reads []expr.Read) string {
	platform := u.shop.Sources[u.flow.On.Source].Descriptor
	if slices.ContainsFunc(reads, func(r expr.Read) bool { return r.Intact && slices.Contains(platform.UniqueIDs, recordPath(r)) }) {
		return platform.Name
	}
	return ""
}

// request outlines what is sent, with all that is known before a record comes.
func (u lookupUse) request() []any {
	to, lookup := u.config.Destination(u.shop, u.step.To), u.lookup
	base, ownQuery, _ := strings.Cut(string(to.URL), "?")
	var path, typedQuery string
	if lookup.Path != nil {
		path, typedQuery, _ = strings.Cut(lookup.Path.Outline(u.outline), "?")
	}
	query := strings.FieldsFunc(ownQuery+"&"+typedQuery, func(r rune) bool { return r == '&' })
	if lookup.Query != nil && lookup.Query.Fields != nil {
		for name, value := range lookup.Query.Fields {
			query = append(query, name+"="+value.Outline(u.outline))
		}
	} else if lookup.Query != nil {
		query = append(query, lookup.Query.Outline(u.outline))
	}
	slices.Sort(query)
	headers := map[string]any{}
	for name, value := range to.Headers {
		headers[strings.ToLower(name)] = string(value)
	}
	for name, value := range u.step.Headers {
		if name = strings.ToLower(name); name != "content-type" && !strings.Contains(name, "idempotency") {
			headers[name] = value.Outline(u.outline)
		}
	}
	return []any{
		lookup.Method, strings.TrimSuffix(base, "/") + path, strings.Join(query, "&"), lookup.Body.Outline(u.outline),
		headers, to.account(),
	}
}

// account lists what identifies the account that a destination signs in to.
func (d *Destination) account() (parts []any) {
	if o := d.OAuth2; o != nil {
		parts = append(parts, string(o.TokenURL), o.ClientID, string(o.RefreshToken))
		for _, name := range sortedKeys(o.Params) {
			parts = append(parts, name, o.Params[name])
		}
	}
	if d.Username != "" {
		parts = append(parts, d.Username)
	}
	if d.Sign != nil {
		parts = append(parts, string(d.Sign.Secret))
	}
	if login := d.Login; login != nil {
		parts = append(parts, string(login.URL), login.Body.Value)
	}
	return parts
}

// outline gives an expression's value if the shop alone decides it. Otherwise it gives the texts and the shop's values
// that go into it, and a mark for the rest: whichever field of the record that is, two shops may have the same value.
func (u lookupUse) outline(e *expr.Expr) string {
	reads := e.Reads()
	if !slices.ContainsFunc(reads, func(read expr.Read) bool { return read.From != "$vars" && read.From != "$shop" }) {
		value, _ := e.One(nil, expr.Scope{Shop: u.shop.Slug, Vars: u.shop.Vars.Value, Zone: u.shop.Timezone.Location}) // a failure stops its own run
		return expr.Text(value)
	}
	return strings.Join(e.Texts(), "") + u.shopValues(reads) + "\x00"
}

// shopValues joins the values that reads take from the shop, also by way of the key.
func (u lookupUse) shopValues(reads []expr.Read) string {
	var values strings.Builder
	for _, read := range reads {
		switch read.From {
		case "$shop":
			values.WriteString(u.shop.Slug)
		case "$vars":
			value, _ := read.In(u.shop.Vars.Value)
			values.WriteString(expr.Text(value))
		case "$settings":
			value, _ := read.In(u.config.Destination(u.shop, u.step.To).Settings)
			values.WriteString(expr.Text(value))
		case "$with":
			leaves, _ := u.step.inputsAt(read.Path)
			for _, leaf := range leaves {
				values.WriteString(strings.TrimSuffix(u.outline(leaf), "\x00"))
			}
		case "$key":
			ofKey := slices.DeleteFunc(u.flow.Key.Reads(), func(read expr.Read) bool { return read.From == "$key" })
			values.WriteString(strings.Join(u.flow.Key.Texts(), "") + u.shopValues(ofKey))
		}
	}
	return values.String()
}
