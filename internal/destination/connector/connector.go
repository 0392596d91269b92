// Package connector describes connectors to people. Package config reads them, and package builtin has those that come with Motlan.
package connector

import (
	"fmt"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/destination/connector/builtin"
	"github.com/motlan/motlan/internal/destination/httpapi"
)

// What a lost reply leads to.
const (
	Read   = "read"   // the read is made again
	Lookup = "lookup" // the destination is asked
	Resend = "resend" // it is sent again under a key or a reference that the destination knows
	Repeat = "repeat" // it is sent again, since twice is harmless or better than never
	Person = "person"
)

// What an edit or a cancellation leads to, besides Person.
const (
	Call   = "call"
	Ignore = config.Ignore
)

// A Summary is what a connector's user needs to know.
type Summary struct {
	Name       string      `json:"name"`
	About      string      `json:"about,omitempty"`
	Own        bool        `json:"own"`
	Settings   []Value     `json:"settings"`
	Operations []Operation `json:"operations"`
}

// A Value is a setting or an input. The field of an input is named by its path, as in lines[].sku.
type Value struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Required bool   `json:"required"`
	Default  string `json:"default,omitempty"`
	About    string `json:"about,omitempty"`
}

// An Operation is one thing that a step may `do`.
type Operation struct {
	Name   string  `json:"name"`
	About  string  `json:"about,omitempty"`
	Inputs []Value `json:"inputs"`
	// Open says that other inputs are passed on.
	Open      bool   `json:"open"`
	Writes    bool   `json:"writes"`
	LostReply string `json:"lost_reply"`
	// Within is how long Resend holds. After that a person decides.
	Within string `json:"within,omitempty"`
	// Amend and Undo are empty for a read.
	Amend string `json:"amend,omitempty"`
	Undo  string `json:"undo,omitempty"`
}

// All returns a config's own connectors, and then the built-in ones that they do not hide.
func All(own map[string]*config.Connector) []*config.Connector {
	builtIn, err := config.LoadConnectors(config.Catalog{Drivers: []config.Driver{httpapi.Driver}, Connectors: builtin.Files})
	if err != nil {
		panic(err) // they are part of the program, and a test reads each
	}
	return append(config.InOrder(own), slices.DeleteFunc(builtIn, func(c *config.Connector) bool { return own[c.Name] != nil })...)
}

// List describes the connectors that All returns.
func List(own map[string]*config.Connector) (list []Summary) {
	for _, one := range All(own) {
		list = append(list, summaryOf(one))
	}
	return list
}

func summaryOf(c *config.Connector) Summary {
	s := Summary{Name: c.Name, About: c.About, Own: !c.BuiltIn, Settings: []Value{}}
	for _, name := range c.SettingNames() {
		setting := c.Settings[name]
		s.Settings = append(s.Settings, Value{name, setting.Type, !setting.Optional && setting.Default == "", setting.Default, setting.About})
	}
	for _, name := range c.OperationNames() {
		s.Operations = append(s.Operations, operationOf(c, c.Operations[name]))
	}
	return s
}

// operationOf takes its verdict from the policy that the writer would follow.
func operationOf(c *config.Connector, o *config.Operation) Operation {
	policy := flow.PolicyOf(o.Call, &config.Destination{Driver: httpapi.Driver, Idempotency: c.Idempotency})
	shown := Operation{Name: o.Name, About: o.About, Inputs: inputsOf("", o.Inputs), Open: o.Open, Writes: !policy.Reads}
	switch {
	case policy.Reads:
		shown.LostReply = Read
		return shown
	case policy.Unguarded():
		shown.LostReply = Person
	case policy.Lookup:
		shown.LostReply = Lookup
	case policy.Repeatable:
		shown.LostReply = Repeat
	default:
		shown.LostReply, shown.Within = Resend, inDays(policy.KeyWindow)
	}
	shown.Amend, shown.Undo = correctionOf(o.Call.Amend), correctionOf(o.Call.Undo)
	return shown
}

// inDays writes a duration as a config would.
func inDays(d time.Duration) string {
	const day = 24 * time.Hour
	if d%day != 0 {
		return d.String()
	}
	return fmt.Sprintf("%dd", d/day)
}

func correctionOf(c *config.Correction) string {
	switch {
	case c == nil:
		return Person
	case c.Call == nil:
		return Ignore
	}
	return Call
}

func inputsOf(prefix string, inputs config.Inputs) []Value {
	values := []Value{}
	for _, name := range inputs.Names() {
		input := inputs[name]
		value := Value{Name: prefix + name, Type: input.Type.String(), Required: input.Required(), About: input.About}
		if input.Default != nil {
			value.Default = input.Default.String()
		}
		if values = append(values, value); value.Type == "list" {
			value.Name += "[]"
		}
		values = append(values, inputsOf(value.Name+".", input.Fields)...)
	}
	return values
}
