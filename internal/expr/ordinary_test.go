package expr

import (
	"strings"
	"testing"

	"github.com/itchyny/gojq"
	"github.com/stretchr/testify/require"
)

// ordinaryJQ has one expression a line. None does what Motlan defines otherwise, and none sends an absent field.
const ordinaryJQ = `
., .a, .o.p.q, ."a", .["a"], .l[0], .l[-1], .l[1:], .s[1:3], .l[.a:], .o["p"]["q"], .[.k], ."\(.k)", .n.x, .n[0], .n[1:]
.l[], .o[], [.l[]?], [.a[]?], [.a.b?], [.s[0]?], [.o.p?.q?], [..], [..?], [.[]?|numbers], [.l[0,1]], [(.l, .m)[0,1]], [.o[.k]?]
.a + .b, .a - .b, .a * .b, .b / .a, .a / .b, .b % .a, -.b % 2, 5.5 % 2, -.a, - -.a, -.f, .f + 0, .f, 1.50, 1e2, 10 / 4, 1 / 3, 1e-7 * 1
[(1, 2) + (10, 20)], [(1, 2) < (0, 3)], [(1, 2) * (3, 4) - (0, 1)], ["\(1, 2)-\(3, 4)"], [{a: (1, 2), b: (3, 4)}]
.s + "!", .s + .k, .l + .l, .o + {z: 1}, .n + 1, .f + .n, .n + .n, .n + .s, .l - [1], [] - [], .o * {p: {r: 2}}, "a,b" / ","
.big + 1, .big * .big, .big - .big, .big % 10, -.big, .big == .big, .big > 1.5, 9223372036854775807 + 1
infinite > 1, -infinite < .a, (nan < 1), (nan == nan), infinite + 1, (nan | floor), ([nan] | sort), (1 / infinite)
null < false, false < true, true < 0, "a" < "b", "z" < [], [] < {}, [1, 2] < [1, 3], {a: 1} < {a: 2}, .o == .o, .l != .m, null > 5, 1 == 1.0
.n // 1, .a // 1, (false, 1, null, 2) // 3, (empty // 4), (.a and .n), (.n or 0), (.n | not), if 0 then 1 else 2 end, if "" then 1 end, if .n then 1 end
.a = 5, .o.p.z = .a, .l[0] = 9, .l[1:] = [7], .l[] = 0, (.a, .b) = 1, .new.x[2] = 1, .a = (1, 2), .[.k] = 3
.a |= . + 1, .l[] |= . * 2, .l |= map(. + 1), .m[].v |= tostring, (.l[] | select(. > 1)) |= empty, .o |= keys
.x.y |= empty, .l[9] |= empty, (.o, .o.p) |= empty, (. |= empty), .m[] |= (.v |= select(. > 1)), (.a, .b) |= (select(. > 2), 0), walk(values)
.a += 1, .a -= .b, .l[] *= 2, .b /= 2, .b %= 2, .n //= 3, .a //= 3, .s += "x", .l += [1], .a += (1, 2), .m[].v += .a, .a += (.b += 1 | .b)
[paths], [paths(type == "number")], [path(..)], path(.o.p.q), path(.x.y[0]), [path(.m[] | select(.v > 1) | .v)], path(.l[1:]), [path(.a?, .l[]?)]
path(first(.a, .b)), path(.n // .a), path(if .a > 0 then .b else .a end), path(getpath(["a"])), [path(.. | numbers)], path(.l | last), [path(limit(1; .l[]))]
del(.a), del(.l[0, 2]), del(.m[] | select(.v == 1)), del(.. | nulls), del(.x.y), delpaths([["a"]]), pick(.o.p, .l[0]), getpath(["o", "p"]), setpath(["z"]; 1)
def f: .a; def g(p): p |= . + 1; def h($x; y): $x + y; f, g(.b), (f = 7), h(1; .b), path(f), del(f)
def add: "mine"; def floor(x): x; def sort: 1; add, floor(2), sort, (def fac: if . < 2 then 1 else . * (. - 1 | fac) end; 25 | fac)
.o | to_entries, (to_entries | from_entries), with_entries(.key += "x"), keys, has("p"), map_values(length), length, tojson, (tojson | fromjson), tostring, [tostream]
.l | add, min, max, sort, unique, reverse, first, last, nth(1), any, all, flatten, join("-"), @csv, @tsv, @sh, @json, index(1), indices(1), rindex(2), contains([1]), implode
.m | sort_by(.v), sort_by(.k, -.v), group_by(.k), unique_by(.k), min_by(.v), max_by(.v), map(.v), add, add(.[].v), INDEX(.k), any(.v > 2), all(.[]; .v > 0), map(has("k"))
[] | add, min, max, sort, unique, sort_by(.a), group_by(.a), first, ([null] | add), ([[1], [2]] | add), ({a: 1, b: 2} | add), ([8, 3, null, true, [1], {}] | sort)
.s | length, ascii_upcase, test("b"), sub("(?<x>b)"; "[\(.x)]"), gsub("[ac]"; "_"), [match("b").offset], capture("(?<x>c)"), split("b"), [scan(".")], ltrimstr("a"), index("b"), explode, @base64, @uri, @html
(.f, -2.5, 3 | floor, ceil, round, trunc, fabs, abs, tostring, tojson), (4 | sqrt), pow(2; 10), pow(0; 0), ("1.50", "-7", "1e3", 2 | tonumber), (.a | IN(1, 2), IN(.; 3))
reduce .l[] as $x (0; . + $x), [foreach .l[] as $x (0; . + $x; [$x, .])], reduce .m[] as {k: $k, $v} ({}; .[$k] += $v), (.l as [$a, $b] | $a - $b), (.a as [$x] ?// $x | $x)
[range(3)], [range(0; 10; 3)], [limit(2; .l[])], first(.l[]), last(.l[]), nth(1; .l[]), [.a | while(. < 9; . * 2)], (.a | until(. > 9; . + 4)), isempty(empty), [label $out | .l[] | ., break $out]
try error("x") catch ., [.l[] | try (if . == 1 then error else . end) catch "caught"], [(.s | tonumber)?], [(.o - 1)?], [try (1 / 0)], walk(if type == "number" then . + 1 end)
{a, "b", (.k): 1, "x\(.a)": 2, $vars, "\(.k)"}, "\(.a)\(.n)\(.l)", @json "v=\(.s)", @base64 "\(.s)", [.[] | values, strings, nulls, scalars], [recurse(.[]?; . != null)]
1806517805 | todate, gmtime, (gmtime | mktime, todate, strftime("%A %j")), strftime("%F %T"), (todate | fromdate, strptime("%Y-%m-%dT%H:%M:%SZ"))
.o - 1
.s.x
.n[]
{} | sort
.l | floor
.n | tonumber
`

func TestOrdinaryJQKeepsItsMeaning(t *testing.T) {
	const input = `{"a": 2, "b": 7, "f": 1.50, "n": null, "s": "abc", "k": "a", "l": [3, 1, 2], "o": {"p": {"q": 1}},
		"m": [{"k": "y", "v": 3}, {"k": "x", "v": 1}, {"k": "y", "v": 2}], "big": 123456789012345678901234567890}`
	for source := range strings.Lines(strings.TrimSpace(ordinaryJQ)) {
		code, err := gojq.Compile(mustParse(source), gojq.WithVariables([]string{"$vars"}))
		require.NoError(t, err, source)
		var want []string
		fails := false
		for outputs := code.Run(decode(t, input), nil); !fails; {
			value, more := outputs.Next()
			if !more {
				break
			}
			if _, fails = value.(error); !fails {
				want = append(want, Encode(value))
			}
		}
		require.Equal(t, fails, len(want) == 0, "%s stops at value %d", source, len(want))

		for _, p := range []purpose{forReading, forSending, forMatching} {
			values, err := MustCompile(source).run(p, decode(t, input), Scope{})
			require.Equal(t, fails, err != nil, "%s for purpose %d: %v", source, p, err)
			var got []string
			for _, value := range values {
				got = append(got, Encode(value))
			}
			require.Equal(t, want, got, "%s for purpose %d", source, p)
		}
	}
}
