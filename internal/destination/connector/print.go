package connector

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// A Listing is what `motlan connectors` prints.
type Listing struct {
	Connectors []Summary `json:"connectors"`
	// Detailed adds each setting and input.
	Detailed bool `json:"-"`
}

// Print writes the listing for a person.
func (l Listing) Print(out io.Writer) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	defer table.Flush()
	if l.Detailed {
		for _, c := range l.Connectors {
			c.print(table)
		}
		return
	}
	fmt.Fprintln(table, "TYPE\tDO\tAFTER A LOST REPLY\tWITH")
	for _, c := range l.Connectors {
		for _, o := range c.Operations {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", c.title(), o.Name, o.afterLostReply(), o.shortInputs())
		}
	}
	fmt.Fprintln(table, "\nSee `motlan connectors TYPE` for its settings and all its inputs.")
}

func (s Summary) title() string {
	if s.Own {
		return s.Name + " (your own)"
	}
	return s.Name
}

func (s Summary) print(table io.Writer) {
	values := func(list []Value) {
		for _, v := range list {
			fmt.Fprintf(table, "    %s\t%s\t%s\n", v.Name, v.kind(), v.About)
		}
	}
	fmt.Fprintf(table, "%s\n  Settings, besides url and any key of http:\n", strings.TrimSuffix(s.title()+": "+s.About, ": "))
	values(s.Settings)
	for _, o := range s.Operations {
		fmt.Fprintf(table, "\n%s\n  %s\n  With:\n", strings.TrimSuffix("do "+o.Name+": "+o.About, ": "), strings.Join(o.outcomes(), "\n  "))
		if values(o.Inputs); o.Open {
			fmt.Fprintln(table, "    and any other field of the service's own body")
		}
	}
}

func (v Value) kind() string {
	switch {
	case v.Default != "":
		return v.Type + ", by default " + v.Default
	case !v.Required:
		return v.Type + ", optional"
	}
	return v.Type
}

// shortInputs lists the required inputs, without their fields.
func (o Operation) shortInputs() string {
	var names []string
	more := o.Open
	for _, input := range o.Inputs {
		if outer := !strings.Contains(input.Name, "."); outer && input.Required {
			names = append(names, input.Name)
		} else if outer {
			more = true
		}
	}
	if more {
		names = append(names, "...")
	}
	return strings.Join(names, ", ")
}

func (o Operation) afterLostReply() string {
	return cmp.Or(map[string]string{
		Read: "it is read again", Lookup: "it is looked up", Repeat: "it is repeated", Resend: "it is resent, within " + o.Within,
	}[o.LostReply], "a person decides")
}

// afterChange says what follows an edit and a cancellation. Both are empty for a read.
func (o Operation) afterChange() (edit, cancellation string) {
	if !o.Writes {
		return "", ""
	}
	after := func(correction, call string) string {
		return map[string]string{Call: call, Ignore: "nothing is done", Person: "a person decides"}[correction]
	}
	return after(o.Amend, "it is amended"), after(o.Undo, "it is undone")
}

// outcomes says what follows a lost reply, an edit and a cancellation.
func (o Operation) outcomes() []string {
	lines := []string{"After a lost reply " + o.afterLostReply() + "."}
	if !o.Writes {
		return lines
	}
	edit, cancellation := o.afterChange()
	return append(lines, "After an edit "+edit+".", "After a cancellation "+cancellation+".")
}

// Markdown is the manual's reference for these connectors.
func (l Listing) Markdown() string {
	var page strings.Builder
	rows := func(heading string, list []Value) {
		fmt.Fprintf(&page, "\n| %s | Type | |\n|---|---|---|\n", heading)
		for _, v := range list {
			fmt.Fprintf(&page, "| `%s` | %s | %s |\n", v.Name, strings.Replace(v.kind(), "default "+v.Default, "default `"+v.Default+"`", 1), v.About)
		}
	}
	page.WriteString("\n| `type` | `do` | After a lost reply | After an edit | After a cancellation |\n|---|---|---|---|---|\n")
	for _, c := range l.Connectors {
		for _, o := range c.Operations {
			edit, cancellation := o.afterChange()
			fmt.Fprintf(&page, "| [`%s`](#%s) | `%s` | %s | %s | %s |\n", c.Name, c.Name, o.Name, o.afterLostReply(), edit, cancellation)
		}
	}
	for _, c := range l.Connectors {
		fmt.Fprintf(&page, "\n### `%s`\n\n%s\n", c.Name, c.About)
		rows("Setting", c.Settings)
		for _, o := range c.Operations {
			fmt.Fprintf(&page, "\n**`%s`.** %s\n", o.Name, o.About)
			if rows("Input", o.Inputs); o.Open {
				page.WriteString("| Any other | | Passed on, as in the service's own body |\n")
			}
		}
	}
	return page.String()
}
