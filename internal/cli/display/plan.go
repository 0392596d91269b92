package display

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/mask"
)

const (
	maxChangesListed = 40
	maxValueShown    = 200
)

// Plan prints what a reload would change.
func Plan(out io.Writer, p api.Plan) {
	if len(p.Changes) == 0 {
		fmt.Fprintln(out, "The files say what is running.")
	}
	ConfigChanges(out, p.Changes)
	heading(out, fmt.Sprintf("Unfinished runs: %d of %d would go on differently", p.Unfinished.Touched, p.Unfinished.Runs))
	printEffects(out, p.Unfinished.Effects)
	heading(out, fmt.Sprintf("The runs of %s since %s: %d same, %d differ, %d dead, %d rekeyed",
		english.Plural(p.Events, "event", ""), localTime(p.Since), p.Same, p.Differ, p.Dead, p.Rekeyed))
	printEffects(out, p.Effects)
	if p.Refusal != "" {
		heading(out, "A reload would be refused:\n"+Lines(p.Refusal))
	}
	heading(out, "Nothing was sent, and the running config stays until `motlan reload`.")
}

// ConfigChanges prints the keys of the config that differ.
func ConfigChanges(out io.Writer, changes []api.ConfigChange) {
	var rows table
	for _, change := range changes[:min(len(changes), maxChangesListed)] {
		rows.add(change.Kind, change.Path)
	}
	if rows.print(out); len(changes) > len(rows) {
		fmt.Fprintf(out, "and %d more; --json lists all\n", len(changes)-len(rows))
	}
}

func printEffects(out io.Writer, effects []api.PlanEffect) {
	for _, e := range effects {
		printf(out, "  %s: %s", english.Plural(e.Runs, "run", ""), e.Text)
		var rows table
		for _, example := range e.Examples {
			rows.add("    ", example.Shop, example.Label, cmp.Or(example.Reason, valuesOf(e.Kind, example)))
		}
		rows.print(out)
	}
}

func valuesOf(kind string, e api.PlanExample) string {
	before, after := mask.Clip(string(e.Before), maxValueShown), mask.Clip(string(e.After), maxValueShown)
	if kind == api.EffectAdded || before == "" && after == "" {
		return after
	}
	return cmp.Or(before, "(none)") + " → " + cmp.Or(after, "(none)")
}

// Reloaded prints what a reload changed, and what it leaves to do.
func Reloaded(out io.Writer, done api.Reloaded) {
	printf(out, "reloaded: %d shop(s), %d flow(s), config %s", done.Shops, done.Flows, done.Config)
	if ConfigChanges(out, done.Changes); len(done.Changes) == 0 {
		fmt.Fprintln(out, "Nothing changed.")
	}
	if len(done.UsersWithoutShop) > 0 {
		printf(out, "! These users have no shop left: %s. Use `motlan user set` or `motlan user disable`.",
			strings.Join(done.UsersWithoutShop, ", "))
	}
	for _, name := range done.Lagging {
		printf(out, "! %s still has the old config. If it is cut off from NATS, it catches up before it acts; if not, see its log.", name)
	}
}
