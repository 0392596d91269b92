package expr

import (
	"context"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"

	"github.com/itchyny/gojq"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	// shared takes a few hundred bytes, and 2⁶⁰ once it is written out.
	shared       = `(reduce range(60) as $i (1; [., .]))`
	sharedFields = `(reduce range(60) as $i ({}; {a: ., b: .}))`
	// long is a text of 128 KiB, and many a list of 16,384 numbers.
	long = `(reduce range(17) as $i ("x"; "\(.)\(.)"))`
	many = `(reduce range(14) as $i ([0]; . + .))`
)

// withSmallLimits makes an endless expression end soon.
func withSmallLimits(source string) *Expr {
	e := MustCompile(source)
	e.limits = limits{work: 2 * shortWork, bytes: 2 << 20}
	return e
}

var runaways = []string{
	`[range(1e9)]`, `[repeat({a: 1})]`, `[limit(1e9; repeat("x"))]`, `[range(1e9) | tostring]`, `try [range(1e9)] catch 0`, `[range(1e9)]?`,
	`def f: [f]; f`, `def f: 1 + f; f`, `def f(g): f([g]); f(.)`, `def f: (f, 1); f`, `reduce range(1e9) as $i (0; [.]) | 0`,
	many + ` as $l | def f: $l[] | f; f`, many + ` as $l | def f: $l | map(f); f`,
	`reduce range(99) as $i ("x"; . + .)`, `reduce range(99) as $i ("x"; "\(.)\(.)")`, `reduce range(99) as $i ([1]; . + .)`,
	`reduce range(99) as $i ("x"; [., .] | add)`, `reduce range(99) as $i ("x"; [., .] | join(""))`, `"x" | last(recurse(. + .))`,
	`reduce range(99) as $i ({a: "x"}; .a += .a)`, `reduce range(99) as $i ("\""; tojson)`, `reduce range(999) as $i ("x"; @base64)`,
	`reduce range(99) as $i ("%"; @uri + "%" + .)`, `reduce range(99) as $i ("'"; @sh)`, `reduce range(99) as $i ("xx"; . as $s | gsub("x"; $s))`,

	shared, shared + ` | tojson`, shared + ` | tostring`, shared + ` | "\(.)"`, shared + ` | @base64`, shared + ` | @html "\(.)"`,
	shared + ` | format("json")`, shared + ` | . == .`, shared + ` | . < .`, shared + ` | sort | 0`, shared + ` | unique | 0`,
	shared + ` | max | 0`, shared + ` | group_by(.) | 0`, shared + ` | flatten | 0`, shared + ` | . - . | 0`, shared + ` | contains(.)`,
	shared + ` | index(.)`, shared + ` | .[.]`, shared + ` | bsearch(.[0])`, shared + ` | IN(.)`, shared + ` | error`,
	`error(` + shared + `)`, shared + ` | halt_error`, shared + ` | del(.[0]) | 0`, shared + ` | .[0] |= empty | 0`,
	`[1, 2] | .[] |= (select(. == 1) | ` + shared + `) | 0`, shared + ` | INDEX(.) | 0`, shared + ` | [paths] | 0`,
	shared + ` | [..] | 0`, shared + ` | walk(.) | 0`, shared + ` | [tostream] | 0`, sharedFields + ` | . * . | 0`,
	sharedFields + ` | map_values(empty)`, `reduce range(9000) as $i (0; [.]) | tojson`,

	`setpath([1e8]; 1)`, `null | .[1e8] = 1`, `null | .a[100000000].b |= 1`, `null | .[1e8] += 1`, `null | pick(.[1e8])`,
	`fromstream([[1e8], 1], [[1e8]])`, `null | .[range(1e5; 1e9; 1e5)] = 1`,
	long + ` as $s | ` + many + ` | join($s)`, long + ` as $s | ` + many + ` | map($s) | add`, long + ` as $s | add(range(99) | $s)`,
	long + ` as $s | range(99) | $s`, long + ` | explode | 0`, long + ` | split("") | 0`, long + ` | . / "" | 0`,
	long + ` | [match(""; "g")] | 0`, long + ` | [match(["", "g"])] | 0`, long + ` | [scan(".")] | 0`, long + ` | gsub(""; "y")`,
	long + ` | test(.)`, long + ` | "` + strings.Repeat(`\(.)`, 99) + `" | 0`, `[range(1e9) as $i | "" | test("\($i)")]`,
	many + ` | [., .[] | [.]?] | [.[0][0]] + . | transpose | 0`, many + ` | map("%999Y") | add as $f | 0 | strftime($f)`,
	many + ` | map("%999Y") | add as $f | 0 | strflocaltime($f)`, many + ` | map("{}") | "[\(join(","))]" | fromjson | 0`,

	`def f: f; f`, `last(range(1e18))`, `until(false; .)`, `repeat(empty)`, `try (def f: f; f) catch 0`,
	many + ` | . - map(1) | 0`, many + ` | indices(.[:8000]) | 0`, many + ` | .[.[:8000]] | 0`, many + ` | contains(.)`,
	long + ` as $s | last(range(1e9) | $s | length)`, long + ` as $s | last(range(1e9) | $s[1:2])`,
	many + ` as $l | last(range(1e9) | first($l[]))`, `[0] | combinations(1e9)`, `jn(1e15; 1e15)`,
}

func TestARunawayExpressionStops(t *testing.T) {
	allocated := func() uint64 {
		sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	for _, p := range []purpose{forSending, forKeys} {
		for _, harmless := range []string{long, many} {
			_, err := withSmallLimits(harmless).run(p, nil, Scope{})
			require.NoError(t, err)
		}
		for _, source := range runaways {
			before := allocated()
			_, err := withSmallLimits(source).run(p, nil, Scope{})
			assert.Regexp(t, "MiB of memory|more work", err, "%s for purpose %d", source, p)
			assert.Less(t, allocated()-before, uint64(64<<20), "%s for purpose %d", source, p)
		}
	}
}

func TestJQsOwnOperatorsAreLimitedInAKey(t *testing.T) {
	for _, source := range []string{`"x" * 1e9`, `1e9 * "x"`, `reduce range(99) as $i (3; . * .)`} {
		_, err := withSmallLimits(source).Key(nil, Scope{})
		require.ErrorContains(t, err, "MiB of memory", source)
	}
	key, err := MustCompile(`"ab" * 2 + "-\(.n * 3)"`).Key(decode(t, `{"n":2}`), Scope{})
	require.NoError(t, err)
	require.Equal(t, "abab-6", key)
}

func TestAnOrderOfManyLinesIsWithinTheLimits(t *testing.T) {
	order, err := MustCompile(`{lines: [range(2000) | {sku: "SON-\(.)", title: "Son dưỡng môi, màu \(.)", quantity: 2, price: "150000.5"}]}`).
		One(nil, Scope{})
	require.NoError(t, err)
	for source, want := range map[string]any{
		`reduce .lines[] as $l ({}; .[$l.sku] += $l.quantity) | length`:                       2000,
		`reduce .lines[] as $l ({all: []}; .all += [$l]) | .all | length`:                     2000,
		`reduce .lines[] as $l (""; "\(.)\($l.title)\n") | split("\n") | length`:              2001,
		`.lines[].price |= tonumber | [.lines[] | .price * .quantity] | add`:                  600002000,
		`.lines | def n: if . == [] then 0 else 1 + (.[1:] | n) end; n`:                       2000,
		`(.lines | map(.sku)) - (.lines[1:] | map(.sku)) | length`:                            1,
		`.lines | group_by(.sku) | map(.[0] | del(.title)) | INDEX(.sku) | length`:            2000,
		`tojson | gsub("SON-1\\d\\d\\d"; "x") | fromjson | .lines | unique_by(.sku) | length`: 1001,
	} {
		got, err := MustCompile(source).OneToSend(order, Scope{})
		require.NoError(t, err, source)
		require.Equal(t, Encode(want), Encode(got), source)
	}
}

func TestALargeInputRaisesTheLimits(t *testing.T) {
	text := strings.Repeat("x", 3<<20)
	got, err := withSmallLimits(`. + "!" | tojson | length`).One(text, Scope{})
	require.NoError(t, err)
	require.Equal(t, len(text)+3, got)
}

func TestALongEvaluationEndsWithItsContext(t *testing.T) {
	ended, end := context.WithCancel(t.Context())
	end()
	endless := MustCompile(`try (def f: f; f) catch 0`)
	endless.limits.work = beyondAnyLimit
	_, err := endless.run(forReading, nil, Scope{Context: ended})
	require.ErrorIs(t, err, context.Canceled)
}

func TestAShopsLongEvaluationHoldsUpOnlyItsOwn(t *testing.T) {
	slow := MustCompile(`last(range(200000))`)
	leave := enterLong(t.Context(), "busy")
	done := make(chan error, 1)
	go func() {
		_, err := slow.One(nil, Scope{Shop: "busy"})
		done <- err
	}()
	for _, c := range []struct {
		e    *Expr
		shop string
	}{{MustCompile(`1 + 1`), "busy"}, {slow, "quiet"}, {slow, "quiet"}, {slow, "quiet"}} {
		_, err := c.e.One(nil, Scope{Shop: c.shop})
		require.NoError(t, err)
	}
	require.Empty(t, done)
	leave()
	require.NoError(t, <-done)
}

func TestPatternsFromRecordsAreNotKeptForEver(t *testing.T) {
	e := MustCompile(`. as $n | "7" | test("^\($n)$")`)
	for n := range 2 * maxPatterns / patternSize {
		holds, err := e.Holds(n, Scope{})
		require.NoError(t, err)
		require.Equal(t, n == 7, holds)
		require.Less(t, e.programs[forReading].Load().patterns.size.Load(), int64(maxPatterns+2*patternSize))
	}
}

func TestEveryBuiltinCompilesWithItsPayment(t *testing.T) {
	for name, definition := range payingDefinitions() {
		q := identity()
		define(q, []string{definition})
		_, err := gojq.Compile(q, rewrittenOptions()...)
		if !slices.Contains([]string{"input/0", "inputs/0", "debug/1"}, name) { // which Compile refuses
			require.NoError(t, err, name)
		}
	}
	_, err := Compile(`_multiply("x"; 1e9)`)
	require.ErrorContains(t, err, "reserved")
}
