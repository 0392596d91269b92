package expr

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/phrase"
)

const order = `{
	"id": 820982911946154508, "number": 31, "code": "31", "total": "300000", "price": "90000.00", "fee": "15000",
	"phone": 912345678, "mobile": "912345678", "zero": "0", "word": "Trần Thị Mai", "blank": "", "dotted": "500.000",
	"gift": false, "customer": null, "address": {"city": "Huế"}, "tags": ["void", "vip"], "none": [],
	"items": [{"sku": "A", "price": "90000.00", "qty": 2, "free": true}, {"sku": "B", "price": "150000", "qty": 1}],
	"at": "2027-03-31T18:30:05.123Z", "millis": 1806517805123
}`

// outcomes maps an expression to its values as JSON, or to the id of the phrase that it stops with.
type outcomes map[string]string

func (o outcomes) check(t *testing.T, evaluate func(e *Expr, input any, scope Scope) ([]any, error)) {
	t.Helper()
	record := decode(t, order)
	vietnam, err := time.LoadLocation("Asia/Ho_Chi_Minh")
	require.NoError(t, err)
	scope := Scope{
		Record: record, Zone: vietnam, Vars: decode(t, `{"limit": "500000", "codes": {"A": 1}}`),
		Item: decode(t, `{"sku": "A"}`), Steps: decode(t, `{"slip": {"id": 7}, "skipped": null}`),
	}
	for source, want := range o {
		t.Run(source, func(t *testing.T) {
			values, err := evaluate(MustCompile(source), record, scope)
			if !strings.HasPrefix(want, "expr.") {
				require.NoError(t, err)
				require.Equal(t, "["+want+"]", Encode(values))
				return
			}
			require.Error(t, err, Encode(values))
			cause := phrase.Of(err).Stored()
			for len(cause.GetCauses()) > 0 {
				cause = cause.GetCauses()[0]
			}
			id, path, _ := strings.Cut(want, " ")
			require.Equal(t, id, cause.GetId(), err.Error())
			require.Equal(t, path, cause.GetValues()["Path"])
			require.NotRegexp(t, "Trần|912345678|90000", strings.ReplaceAll(err.Error(), source, ""))
		})
	}
	require.Equal(t, decode(t, order), record, "the record was changed")
}

func (o outcomes) checkBoth(t *testing.T) {
	t.Helper()
	o.check(t, (*Expr).All)
	o.check(t, (*Expr).AllToSend)
}

func TestTextBesideANumberIsThatNumber(t *testing.T) {
	outcomes{
		`.total > 500000, 500000 > .total, .total >= 300000, .total <= 299999.5`: `false,true,true,false`,
		`.number > $vars.limit, 600000 > $vars.limit`:                            `false,true`,
		`.total * 2, 2 * .total, .total / 4, .total - 1, .total % 7, .total + 1`: `600000,600000,75000,299999,1,300001`,
		`.code == 31, .code != 31, 31 == .code, .price == 90000, .word == 0`:     `true,false,true,true,false`,
		`[.code] == [31], {a: .code} == {a: 31}, ["10"] > ["9"]`:                 `true,true,true`,
		`.code | IN(30, 31)`:               `true`,
		`[30, 31] | index("31")`:           `1`,
		`[30, 31] - [.code]`:               `[30]`,
		`-.total, +.total, ("-5.5" | abs)`: `-300000,300000,5.5`,
		`.price | floor, round, tonumber`:  `90000,90000,90000`,
		`.total *= 2 | .total`:             `600000`,
		`.number += .code | .number`:       `62`,
		`"08" > 7`:                         `true`,

		`.word > 5`: "expr.not_a_number", `5 <= .blank`: "expr.not_a_number", `.word * 2`: "expr.not_a_number",
		`3 * "-"`: "expr.not_a_number", `.word *= 2`: "expr.not_a_number", `"0x10" > 1`: "expr.not_a_number",
		`"NaN" > 1`: "expr.not_a_number", `[5, .word] | max`: "expr.not_a_number", `.word + 1`: "expr.text_plus_number",

		`.dotted > 1`: "expr.grouped_text", `.dotted * 2`: "expr.grouped_text", `.dotted | tonumber`: "expr.grouped_text",
		`.dotted + 1`: "expr.grouped_text", `.total > .dotted`: "expr.grouped_text", `.total > "1,500,000"`: "expr.grouped_text",
		`.dotted == 500`: `false`, `"1.075" * 1000`: `1075`, `.dotted | fromjson * 1`: `500`,
		`.dotted | tonumber? // 0`: "expr.grouped_text", `try (.dotted * .fee) catch 0`: "expr.grouped_text",
		`(.word, "1.500.000") | tonumber? // 0`: `0,0`, `"150000 " * 2, " 31" == 31`: `300000,true`,
		`.dotted | gsub("[.,]"; "") | tonumber`: `500000`,
	}.checkBoth(t)
}

func TestTwoTextsThatHoldNumbers(t *testing.T) {
	outcomes{
		`.price > $vars.limit, .price < .total, "b" > "a", "9" > "10a"`: `false,true,true,true`,
		`"007" == "7"`: `false`,
		`.total - .fee, .fee * .code, .total / .fee`: `285000,465000,20`,

		`.price + .fee`: "expr.text_plus_text", `.price += .fee`: "expr.text_plus_text", `.dotted + .fee`: "expr.text_plus_text",
		`(.price + .fee)? // 0`: "expr.text_plus_text", `[.fee + " ", .fee] | add`: "expr.add_texts",
		`"84" + .phone`: "expr.text_plus_number", `.phone + "84"`: "expr.text_plus_number", `.number += "1"`: "expr.text_plus_number",
		`"84" + .mobile, .code + "0", "8" + .code + .code, .code + "" + .code`: `"84912345678","310","83131","3131"`,
		`"\(.code)" + .code, (.number | tostring) + .code, .word + .code`:      `"3131","3131","Trần Thị Mai31"`,
		`(if .gift then "1" else "84" end) + .mobile`:                          `"84912345678"`,
		`.code += "0" | .code`: `"310"`,

		`[.items[].price] | add`: "expr.add_texts", `add(.items[].price)`: "expr.add_texts", `["1", "", "2"] | add`: "expr.add_texts",
		`[.items[].price | tonumber] | add`: `240000`, `[.items[].price, 1, null] | add`: `240001`,
		`[.items[] | .price * .qty] | add`: `330000`, `.tags | add`: `"voidvip"`, `.none | add`: `null`,

		`[.items[].price] | min, max, sort`:                                 `"90000.00","150000",["90000.00","150000"]`,
		`.items | (min_by(.price), max_by(.price), sort_by(.price)[0]).sku`: `"A","B","A"`,
		`["10", "", "9", null] | sort`:                                      `[null,"","9","10"]`,
		`["10", "9", "a"] | sort`:                                           `["10","9","a"]`,
		`[["a", "10"], ["a", "9"]] | sort_by(.[0], .[1])[0]`:                `["a","9"]`,
		`["9", "10", "010"] | unique`:                                       `["010","10","9"]`,
		`[31, "31", "a"] | group_by(.)`:                                     `[[31,"31"],["a"]]`,
	}.checkBoth(t)
}

func TestArithmeticIsDecimal(t *testing.T) {
	outcomes{
		`450000 * 1.1, (19.99 * 100 | floor), 0.1 + 0.2, 0.3 - 0.1, 495000 / 1.1, 0.1 + 0.2 == 0.3`: `495000,1999,0.3,0.2,450000,true`,
		`.id | round, floor, ceil, trunc, fabs, . / 1, . * 1.0`:                                     strings.Repeat(",820982911946154508", 7)[1:],
		`.id / 10, (.id / 7 | floor), .id + 0.5`:                                                    `82098291194615450.8,117283273135164929,820982911946154508.5`,
		`(1.005 * 100 | round), (2.5, -2.5, 0.04 | round), (-0.5 | floor, ceil), (2.5 | rint)`:      `101,3,-3,0,-1,0,2`,
		`100 / 3, 100 / 3 * 3, (1 / 49 * 49 | floor), 1 / 3 * 2 - 2 / 3, -(100 / 3) * 3`:            `33.333333333333336,100,1,0,-100`,
		`[0.1, 0.2, 0.3] | add`:                         `0.6`,
		`pow(1.1; 2), pow(10; -2), pow(4; 0.5)`:         `1.21,0.01,2`,
		`0.12345678901234567891 * 10`:                   `1.2345678901234567891`,
		`"12345678901234567.89" | tonumber`:             `12345678901234567.89`,
		`reduce range(400) as $i (1; . * 1.01) | floor`: `53`,

		`1 / 0`: "expr.division_by_zero", `0 / .zero`: "expr.division_by_zero", `5 % 0.5`: "expr.division_by_zero",
		`1e99 * 10`: "expr.out_of_range", `"1e999999" * 1`: "expr.out_of_range", `pow(7; 999)`: "expr.out_of_range",
		`"1e999999" | fromjson + 1`: "expr.out_of_range", `"1e999999" | fromjson > 1`: `true`,
	}.checkBoth(t)
}

func TestDates(t *testing.T) {
	outcomes{
		`.at | fromdate, fromdateiso8601`:                                                                    `1806517805.123,1806517805.123`,
		`.at | fromdate | strflocaltime("%F %R %z"), todate`:                                                 `"2027-04-01 01:30 +0700","2027-03-31T18:30:05Z"`,
		`.at | fromdate | localtime | strftime("%F %R"), .[:3]`:                                              `"2027-04-01 01:30",[2027,3,1]`,
		`.at | fromdate | localtime | strflocaltime("%R %z")`:                                                `"01:30 +0700"`,
		`.millis / 1000 | todate`:                                                                            `"2027-03-31T18:30:05Z"`,
		`"2027-04-01T01:30:05+07:00", "2027-04-01 01:30:05.0000000+0700", "2027-03-31T18:30:05Z" | fromdate`: `1806517805,1806517805,1806517805`,
		`"29/02/2028" | strptime("%d/%m/%Y") | todate`:                                                       `"2028-02-29T00:00:00Z"`,
		`"01/03/2027 01:00 +0700" | strptime("%d/%m/%Y %R %z") | todate`:                                     `"2027-02-28T18:00:00Z"`,
		`"2027-060" | strptime("%Y-%j") | todate`:                                                            `"2027-03-01T00:00:00Z"`,
		`"31/02/2027" | strptime("%d/%m/%Y")`:                                                                "expr.no_such_day",
		`"29 Feb 27" | strptime("%d %b %y")`:                                                                 "expr.no_such_day",
		`"31/04/2027 01:00 +0700" | strptime("%d/%m/%Y %R %z")`:                                              "expr.no_such_day",
		`"2027-366" | strptime("%Y-%j")`:                                                                     "expr.no_such_day",
		`"2027-02-31T00:00:00Z" | fromdate`:                                                                  "expr.no_such_day",
		`"2027-03-31T18:30:05" | fromdate`:                                                                   "expr.not_iso_date",
		`.word | strptime("%F")`:                                                                             "expr.not_that_format",

		`"2027-03-31T18:30:05Z" | strptime("%FT%TZ") | strflocaltime("%F %R"), strftime("%F %R")`: `"2027-04-01 01:30","2027-03-31 18:30"`,
		`"2027-04-01T01:30:05+07:00" | strptime("%FT%T%z") | strflocaltime("%F %R")`:              `"2027-04-01 01:30"`,
		`"31/03/2027 18:30" | strptime("%d/%m/%Y %R") | strflocaltime("%F %R %z")`:                `"2027-03-31 18:30 +0700"`,
		`.at | fromdate | (gmtime | strflocaltime("%F %R")), (localtime | strftime("%R %z"))`:     `"2027-04-01 01:30","01:30 +0700"`,
		`.at | fromdate | localtime | .[2] = 9 | strflocaltime("%F %R"), strftime("%F %R")`:       `"2027-04-09 01:30","2027-04-09 01:30"`,
		`"0001-01-01T00:00:00Z" | strptime("%FT%TZ")[0]`:                                          `1`,

		`"01/02/27" | strptime("%d/%m/%Y")`: "expr.not_that_format",
		`.at | strflocaltime("%F")`:         "expr.not_a_time", `.customer | todate`: "expr.not_a_time",
		`.millis | todate`: "expr.far_future", `.millis | todateiso8601`: "expr.far_future", `.millis | gmtime`: "expr.far_future",
		`.millis | localtime`: "expr.far_future", `.millis | strftime("%F")`: "expr.far_future",
		`.millis | strflocaltime("%F")`: "expr.far_future", `.millis | tostring | strptime("%s")`: "expr.far_future",
		`.millis | tostring | todate`: "expr.far_future", `[59132, 0, 1, 0, 0, 0] | mktime`: "expr.far_future",
	}.checkBoth(t)
}

func TestAnAbsentFieldIsNotSent(t *testing.T) {
	o := outcomes{`$steps.gone.id`: "expr.no_result $steps.gone", `$steps["gone"]`: `expr.no_result $steps["gone"]`}
	for source, path := range map[string]string{
		`.totl`: "", `.address.town`: "", `$record.totl`: "", `$item.code`: "", `$steps.slip.code`: "", `.["a b"]`: "",
		`.none[0]`: "", `.items[].prise`: "", `$vars.codes[.code]`: "", `.adress.city`: ".adress", `.adress | .city`: ".adress", //nolint:misspell // as typed
		`{a: .totl}`: ".totl", `{totl}`: ".totl", `{"totl"}`: `."totl"`, `[1, [.totl]]`: ".totl", `"a\(.totl)"`: ".totl",
		`@base64 "\(.totl)"`: ".totl", `.totl | @uri`: ".totl", `{a: .totl} | tojson`: ".totl", `.totl | tostring`: ".totl",
		`.totl + 1`: ".totl", `"a" + .totl`: ".totl", `.totl * 2`: ".totl", `-.totl`: ".totl", `.totl | length`: ".totl",
		`.totl[]`: ".totl", `.totl[1:]`: ".totl", `[.word, .totl] | join(" ")`: ".totl", `.totl as $t | {a: $t}`: ".totl",
		`.items | map({sku, p: .prise})`: ".prise", `.items | map(.prise) | add // 0`: ".prise", `first(.items[] | .prise)`: ".prise",
		`.items[] | {s: .skuu, qty} | select(.qty > 1)`: ".skuu", `.gift // .totl`: ".totl", `if .gift then 1 else .totl end`: ".totl",
		`.address | .town = .citi`: ".citi", `.number += .totl`: ".totl", `. + {a: .totl}`: ".totl", `pick(.totl)`: ".totl",
		`{a: .totl, b: 1} | del(.b)`: ".totl", `def f: .totl; [f]`: ".totl", `{(.totl): 1}`: ".totl", `.items[]?.prise`: ".items[]?.prise",
		`(.items // [])[].prise`: "", `.items | map({p: .prise}) // []`: ".prise",
		`reduce .items[] as $i (0; . + $i.qtty)`: "$i.qtty", `.word | ltrimstr($record.totl)`: "$record.totl",
		`reduce .items[] as $i ({}; .[$i.sku] = .[$i.sku] + $i.qtty)`: "$i.qtty",
	} {
		if path == "" {
			path = source
		}
		o[source] = "expr.absent_field " + path
	}
	o.check(t, (*Expr).AllToSend)
}

func TestAbsenceMayBeAllowedOrTested(t *testing.T) {
	outcomes{
		`.note?, .a.b.c?, .a?.b, .none[0].code?, .note // "", (.a.b // .c // 1), try .note`:    `null,null,null,null,"",1,null`,
		`.customer, .customer.name, .customer.tags[0], (.customer | .name), $steps.skipped.id`: `null,null,null,null,null`,
		`$steps.gone?.id, ($steps.gone.id // 0), (.a // {}).b, (.none | first)`:                `null,0,null,null`,
		`if .note then 1 elif .a.b then 2 else 3 end`:                                          `3`,
		`[.items[] | select(.free) | .sku]`:                                                    `["A"]`,
		`.note == null, .note != "x", (.note | not), (.note and 1), (.note | type)`:            `true,true,true,false,"null"`,
		`(.labels | length > 0), any(.items[]; .free), (.items | all(.free))`:                  `false,true,false`,
		`.note | values, strings, select(.), (. // "a"), if . then . else "b" end, .x?`:        `"a","b",null`,
		`.note as $n | if $n == null then "none" else $n end`:                                  `"none"`,
		`[.note, .address.city] | map(select(. != null)) | join(", ")`:                         `"Huế"`,
		`[.note, .address.city] - [null]`:                                                      `["Huế"]`,
		`{note, number} | with_entries(select(.value != null)), del(.[] | nulls), del(.note)`:  `{"number":31},{"number":31},{"number":31}`,
		`{note, number} | .number, (.note //= 1)`:                                              `31,{"note":1,"number":31}`,
		`.address | .zip = 1 | .n += 1 | .a.b |= 2 | del(.gone)`:                               `{"a":{"b":2},"city":"Huế","n":1,"zip":1}`,
		`[.notes[]?], (.note | ascii_downcase)? // "x", (.tax + .number) // 0`:                 `[],"x",31`,
		`[(.notes // [])[].text], [(.items // [])[].free?]`:                                    `[],[true,null]`,
		`.items | sort_by(.free) | map(.sku)`:                                                  `["B","A"]`,
		`reduce .items[] as $i ({}; .[$i.sku] = .[$i.sku] + $i.qty)`:                           `{"A":2,"B":1}`,
	}.checkBoth(t)
}

func TestMatchingReadsNoAbsentField(t *testing.T) {
	outcomes{
		`.code == $record.number`: `true`, `.order? == 31`: `false`, `(.order // 31) == 31`: `true`,
		`has("order") and .order == 31`: `false`, `.customer.id == 1`: `false`,
		`.order == 31`:              "expr.absent_field .order",
		`.code == $record.idd`:      "expr.absent_field $record.idd",
		`select(.order != 1)`:       "expr.absent_field .order",
		`any(.items[]; .ref == 31)`: "expr.absent_field .ref",
	}.check(t, func(e *Expr, input any, scope Scope) ([]any, error) {
		holds, err := e.HoldsStrictly(input, scope)
		return []any{holds}, err
	})
}

func TestKeys(t *testing.T) {
	o := outcomes{
		`"HD-\(.number)"`: `"HD-31"`, `"HD-\(.gone // .number)"`: `"HD-31"`, `"\(.code)-\(.blank)"`: `"31-"`, `"daily"`: `"daily"`,
		`if .gone then "a\(.gone)" else .code end`: `"31"`, `[.gone, .code] | map(values) | join("-")`: `"31"`,
		`.gone`: `null`, `[.code, .gone]`: `["31",null]`, `{a: .address} | tojson | length`: `20`,
		`" ĐE\u0302\u0300-01 " | normalize`: `"đề-01"`, `.number | normalize`: `"31"`,

		// These have always been keys, whatever they would be in a body.
		`450000 * 1.1`: `495000.00000000006`, `.code + .fee`: `"3115000"`, `"\(.total > 500000)"`: `"true"`,
		// These never were.
		`.code + 1`: `32`, `.id | round`: `820982911946154508`, `.at | fromdate | floor`: `1806517805`,
		// This one was shared by neighbouring ids.
		`"HD-\(.id | round)"`: `"HD-820982911946154508"`,

		`"HD-\(.blank)" | normalize`: "expr.key_parts_empty",
		`"HD-\(.gone?)"`:             "expr.key_part_null", `.none | first | tostring`: "expr.key_part_null",
		`(.gone | tostring) // .id`: "expr.key_part_null", `[.code, .gone?] | join("-")`: "expr.key_part_null",
		`"HD-\(.blank)"`: "expr.key_parts_empty", `"HD-" + (.gone // "")`: "expr.key_parts_empty",
	}
	for _, form := range []string{
		`"HD-\(X)"`, `"HD-" + X`, `X + "-a"`, `.code + X`, `X | tostring`, `X | tojson`, `X | @text`, `@base64 "\(X)"`, `X | normalize`,
		`["HD", X] | join("-")`, `["HD", X] | add`, `[.code, "a\(X)"]`, `{n: X} | tojson`, `X as $n | "HD-\($n)"`,
	} {
		for _, path := range []string{".gone", ".customer"} {
			o[strings.ReplaceAll(form, "X", path)] = "expr.key_field_missing " + path
		}
	}
	o.check(t, func(e *Expr, input any, scope Scope) ([]any, error) {
		key, err := e.Key(input, scope)
		return []any{key}, err
	})
}

func TestTruth(t *testing.T) {
	for want, sources := range map[Truth][]string{
		True:    {`true`, `1`, `"no"`, `"0.5"`, `[]`, `{}`, `true, 1`, `["a"] | index("a")`, `["a"] | index("a") // false`, `if 0 then true end`, `"" and "false"`},
		False:   {`false`, `false, false`},
		Neither: {`null`, `empty`, `"false"`, `"FALSE"`, `"0"`, `"0.00"`, `0`, `0.0`, `""`, `false, null`},
	} {
		for _, source := range sources {
			got, err := MustCompile(source).Truth(nil, Scope{})
			require.NoError(t, err)
			require.Equal(t, want, got, source)
		}
	}
	for _, source := range []string{`true, false`, `null, 1`} {
		_, err := MustCompile(source).Holds(nil, Scope{})
		require.ErrorContains(t, err, "| any")
		holds, err := MustCompile(source).HoldsForAll(nil, Scope{})
		require.NoError(t, err)
		require.False(t, holds)
	}
}

func TestABodyLeavesOutWhatGivesNoValue(t *testing.T) {
	leaf := func(source string) *Body { return &Body{Leaf: MustCompile(source)} }
	body := Body{Fields: map[string]*Body{
		"a": leaf(`.note // empty`), "b": leaf(`null`), "c": {Items: []*Body{leaf(`select(.gift)`), leaf(`1`)}},
	}}
	value, err := body.Eval(decode(t, order), Scope{})
	require.NoError(t, err)
	require.JSONEq(t, `{"b":null,"c":[1]}`, Encode(value))

	_, err = leaf(`{a: (.note // empty)}`).Eval(decode(t, order), Scope{})
	require.ErrorContains(t, err, "nothing to send")
}

func TestRefusals(t *testing.T) {
	for source, want := range map[string]string{
		`.total > 500.000`: "write 500000 if the dot marks thousands, or 500 if", `"\(-1.500)"`: "write 1500 if the dot marks thousands, or 1.5 if",
		`.total > "25.000"`: "write 25000", `1.000`: "write 1000",
		`.vat // true`: "`.vat != false`", `{a: (.a // .b // (true))}`: "`.b != false`", `.vat //= true`: "never be false",
		`"Hi {{ $json.customer.name }}"`: `\(.customer.name)`, `"{{1.id}} \(.a)"`: `\(.id)`, `{"{{ $json[\"a\"] }}": 1}`: `\(.["a"])`,
		`"{{ $('Webhook').item.json.id }}"`: `\(.id)`, `"{{ $now.format() }}"`: `{\("{")`,
		`. + 7 * 3600 | strflocaltime("%F")`: "offset", `(25200 + .) as $t | $t | localtime`: "offset",
		`(. + 7*60*60*1000) / 1000 | floor | strflocaltime("%F")`: "offset", `. + $vars.utc_offset | localtime`: "offset",
		`gmtime | .[3] += 7 | mktime | localtime`: "offset", `def vn: . + 25200; vn | localtime`: "offset",
	} {
		_, err := Compile(source)
		require.ErrorAs(t, err, new(Refusal), source)
		require.ErrorContains(t, err, want, source)
	}
	for _, source := range []string{
		`1.075, 0.100, 25.00, 500.0000, "500.000"`, `.vat // false`, `"{\"a\":{\"b\":1}}"`, `"{\("{") a }}"`,
		`. + 7 * 3600 | strftime("%F")`, `. - 86400 | strflocaltime("%F")`, `. + 1800 | localtime`, `localtime | mktime + 25200 | todate`,
		`(.total + 18000) as $sum | {$sum, day: (.at | strflocaltime("%F"))}`,
	} {
		_, err := Compile(source)
		require.NoError(t, err, source)
	}

	_, err := ParseTemplate(`Đơn \(.id) của {{ $json.name }}`)
	require.ErrorContains(t, err, `\(.name)`)
	template, err := ParseTemplate(`{\("{") name }}`)
	require.NoError(t, err)
	text, err := template.Render(nil, Scope{}, func(_ string, value any) (string, error) { return Text(value), nil })
	require.NoError(t, err)
	require.Equal(t, "{{ name }}", text)
}

func TestCanonicalIsWhatWasWritten(t *testing.T) {
	e := MustCompile(`"HD-"+.number  # why`)
	_, _ = e.Key(nil, Scope{})
	_, _ = e.AllToSend(nil, Scope{})
	require.Equal(t, `"HD-" + .number`, e.Canonical())
}

func BenchmarkToSend(b *testing.B) {
	record, _ := Decode([]byte(order))
	for _, source := range []string{`.address.city`, `.number == 31`, `.items | map({sku, qty})`, `.items[0].qty * 1.1`} {
		e := MustCompile(source)
		b.Run(source, func(b *testing.B) {
			for b.Loop() {
				_, _ = e.OneToSend(record, Scope{})
			}
		})
	}
}
