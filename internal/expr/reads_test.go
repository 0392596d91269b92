package expr_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/motlan/motlan/internal/expr"
)

// A read is spelled with ? if it is optional, and with ! if it is intact.
func TestReads(t *testing.T) {
	for source, want := range map[string]string{
		`.id`:                               ".id!",
		`$vars["a b"].c`:                    `$vars."a b".c!`,
		`($vars).a | .b | tostring`:         "$vars.a.b!",
		`$event as $e | $e.type`:            "$event.type!",
		`$event as {id: $i, $type} | $i`:    "$event.id!",
		`$event | {id}`:                     "$event.id!",
		`{$event}`:                          "$event!",
		`$event | getpath(["id"])`:          "$event",
		`$event[.field]`:                    "$event .field",
		`$event | .type = 1`:                "$event.type $event",
		`.id as $event | $event`:            ".id!",
		`$vars.a // $vars.b`:                "$vars.a?! $vars.b",
		`$vars.a? | length`:                 "$vars.a?",
		`$vars.bins[.sku] // 0`:             "$vars.bins? .sku",
		`"\($vars.a)" // 0`:                 "$vars.a!",
		`[$shop, .id] | join("-")`:          "$shop! .id!",
		`.id % 100`:                         ".id",
		`.id | tostring | .[0:3]`:           ".id",
		`"HD-" + (.id | tostring)`:          ".id!",
		`def f: now; .a | f`:                "now .a",
		`now | floor`:                       "now",
		`def now: 1; now`:                   ".",
		`"now" + .now`:                      ".now!",
		`.a | map($vars.x)`:                 ".a $vars.x",
		`if .a then $vars.x else 1 end`:     ".a $vars.x",
		`reduce .a[] as $key (0; . + $key)`: ".a",
	} {
		var got []string
		for _, read := range expr.MustCompile(source).Reads() {
			got = append(got, read.String()+map[bool]string{true: "?"}[read.Optional]+map[bool]string{true: "!"}[read.Intact])
		}
		assert.Equal(t, want, strings.Join(got, " "), source)
	}
}

func TestReadsFindsStepsInAnySpelling(t *testing.T) {
	for source, want := range map[string][]string{
		`$steps.a.id + $steps["b"][0]`:       {"a", "b"},
		`{x: [$steps."a"?]} | "\($steps.b)"`: {"a", "b"},
		`"$steps.a" # $steps.b`:              nil,
		`$steps[.name], $steps[], $vars.a`:   nil,
	} {
		var names []string
		for _, read := range expr.MustCompile(source).Reads() {
			if read.From == "$steps" && len(read.Path) > 0 {
				names = append(names, read.Path[0])
			}
		}
		assert.ElementsMatch(t, want, names, source)
	}
}
