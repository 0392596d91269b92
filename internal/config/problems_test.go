package config_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/configtest"
)

// slip is an edit to base that must bring one problem, on the edited line, whose text contains want.
type slip struct{ old, new, want string }

func refuses(t *testing.T, slips []slip) {
	t.Helper()
	for _, s := range slips {
		t.Run(s.new, func(t *testing.T) {
			problem := onlyProblem(t, edit(s.old, s.new))
			require.Contains(t, problem.Message+" | "+problem.Hint, s.want)
			if strings.HasPrefix(s.old, "#") {
				s.old += "\n"
			}
			require.Equal(t, lineOf(base, s.old), problem.Line, "%v", problem)
		})
	}
}

func TestMistakesInTheYAML(t *testing.T) {
	refuses(t, []slip{
		{"#destination", "timeuot: 5s", "did you mean `timeout`?"},
		{"#destination", "colour: red", "choose from: name, type, url"},
		{"url: https://kho", "ulr: https://kho", "did you mean `url`?"},
		{"destinations:", "destination:", "did you mean `destinations`?"},
		{"sources:", "Sources:", "did you mean `sources`?"},
		{"steps:\n", "step:\n", "did you mean `steps`?"},
		{"channels:", "chanels:", "did you mean `channels`?"},
		{"#destination", "type: http", "already set on line 19"},
		{"        #step", "\tpath: /slips", "indented with a tab"},
		{"#step", `path: "/slips/\(.id)"`, "use single quotes"},
		{"#step", `path: “/slips”`, "curly quotes"},
		{"#flow", `when: .status == “paid”`, "curly quotes"},
		{"#flow", `when: .status == 'paid'`, "takes double quotes"},
		{"#flow", `label: "{{ $json.name }}"`, "no {{ }}"},
		{"#flow", `label: $order.name`, "the variables are $record"},
		{"#flow", `watch: [.a, .b]`, "put single quotes around"},
		{"#flow", "when: .a\tand\t.b", "a tab in it"},
		{"#step", "path:\u00a0/slips", "non-breaking spaces"},
		{"version: 1", "```yaml\nversion: 1", "Markdown fence"},
		{"#flow", `when:`, "has no value"},
		{"#step", `body: {kind: export}`, `'"export"'`},
		{"#step", `body: {note: "Xuất kho"}`, `'"Xuất kho"'`},
		{"#step", `body: {phone: 0912345678}`, `'"0912345678"'`},
		{"#step", `body: {day: 2027-02-05}`, `'"2027-02-05"'`},
		{"#step", `path: '/slips/\(.id'`, "no closing )"},
		{"#step", `read_only: maybe`, "neither true nor false"},
		{"#source", `api: {token: ${TOKEN}}`, `write "${NAME}"`},
		{"#destination", "retry: {attempts: 3, quickly}", "unknown key with no value"},
		{"#destination", "retry: 3", "must be a mapping"},
		{"#destination", "idempotency:", "must be a mapping, but is empty"},
		{"#destination", "breaker: on", "neither `off` nor a mapping"},
		{"#shop", "notify: it", "must be a list"},
		{"#shop", "vars: *nothing", "no &anchor"},
		{"#shop", "owner: !Lan x", "YAML tag"},
		{"#shop", "vars: [a]", "must be a mapping"},
		{"#shops", "other:", "must be a mapping"},
		{"version: 1", "version: 2", "must be 1"},
		{"version: 1", "retention: {}", "needs `version`"},
	})
}

func TestValuesOutOfRangeOrAmbiguous(t *testing.T) {
	refuses(t, []slip{
		{"#destination", "timeout: 10", "has no unit"},
		{"#destination", "timeout: 49ms", "from 50ms to 400d"},
		{"#destination", "max_wait: 400d1s", "from 50ms to 400d"},
		{"#destination", "max_wait: 99999999999999999999h", "from 50ms to 400d"},
		{"#destination", "max_wait: 1M", "minutes or months"},
		{"#destination", "max_wait: 2w", "not a duration"},
		{"#destination", "retry: {attempts: 0}", "at least 1"},
		{"#destination", "retry: {attempts: 101}", "at most 100"},
		{"#destination", "retry: {factor: 0.5}", "at least 1"},
		{"#destination", "retry: {factor: .inf}", "not a number"},
		{"#destination", "retry: {first: 2h}", "longer than `max`"},
		{"#destination", "concurrency: 1001", "at most 1000"},
		{"#destination", "rate: 2", "not a rate"},
		{"#destination", "rate: 0/s", "not a rate"},
		{"#destination", "cost: 1.500", "ambiguous"},
		{"#destination", "cost: 1,500", "not a number"},
		{"#destination", "cost: -1", "below zero"},
		{"#destination", "budget: {calls: 5.000}", "not a whole number"},
		{"#top", "server: {max_body: 9MiB}", "from 1KiB to 5MiB"},
		{"#top", "server: {max_body: 2}", "from 1KiB to 5MiB"},
		{"#top", "server: {max_body: '1,5MiB'}", "not a size"},
		{"#top", "server: {listen: 8080}", "not a host and a port"},
		{"#top", "server: {public_url: hooks.example.vn}", "not an http or https URL"},
		{"#top", "nats: {ack_wait: 100ms}", "at least 200ms"},
		{"#shop", "timezone: GMT+7", "not a time zone"},
		{"#shop", "timezone: Local", "not a time zone"},
		{"#shop", "language: fr", "choose from: vi, en"},
		{"#shop", "alerts: {error_rate: 5}", "with its sign"},
		{"#shop", "alerts: {digest: '24:00'}", "not a time of day"},
		{"#shop", "hours: {weekdays: 08:00-17:00}", "not a set of weekdays"},
		{"#shop", "hours: {mon: 8-17}", "not a span of hours"},
		{"#shop", "hours: {mon-sat: 08:00-17:00, sat: 08:00-12:00}", "Saturday already has hours"},
		{"#shop", "holidays: [05/02/2027]", "ambiguous"},
		{"#shop", "holidays: [2027-02-30]", "not a date"},
		{"#shop", "holidays: [2027-02-10..2027-02-05]", "ends before it begins"},
	})
}

func TestSettingsThatDoNotFitTogether(t *testing.T) {
	const login = "login: {url: 'https://a.vn', token: .t}"
	refuses(t, []slip{
		{"#top", "nats: {listen: ':4222'}", "loopback only"},
		{"#top", "nats: {replicas: 3}", "`replicas` needs `url`"},
		{"#top", "nats: {url: 'nats://a', tls: {cert: a.pem}}", "`cert` needs `key`"},
		{"#top", "watchdog: {notify: [kho]}", "there is no channel `kho`"},
		{"#shops", "Hoa_My: {}", "cannot be a name"},
		{"#shops", "new: {renamed_from: hoa-my}", "also used at"},
		{"      kho:", "      Kho:", "cannot be a name"},
		{"#shop", "notify: [kho]", "whose type is http"},
		{"#shop", "notify: [smpt]", "did you mean `smtp`?"},
		{"#shop", "mail: it", "of type email"},
		{"flows: [slip]", "flows: [slips]", "did you mean `slip`?"},
		{"flows: [slip]", "flows: [slip, slip]", "listed twice"},
		{"platform: haravan", "platform: harvan", "did you mean `haravan`?"},
		{"secrets: [web-secret]", "secrets: []", "must not be empty"},
		{"secrets: [web-secret]", "secrets: ['']", "is empty"},
		{"#source", "header: X-Sign", "a source on haravan takes no `header`"},
		{"#source", "api: {token: t, retailer: r}", "takes no `retailer`"},
		{"#sources", "x: {platform: hmac, secrets: [s]}", "needs `header`"},
		{"#sources", "x: {platform: hmac, secrets: [s], header: X, algorithm: md5}", "sha1, sha256, sha512"},
		{"#sources", "x: {platform: stripe, secrets: [s], api: {token: t}}", "takes no `api`"},
		{"#sources", "x: {platform: shopify, secrets: [s], api: {token: t}}", "needs `url`"},
		{"#sources", "x: {platform: sapo, secrets: [s], api: {url: 'https://a.vn'}}", "or else `key` and `secret`"},
		{"#sources", "x: {platform: sapo, secrets: [s], api: {url: 'https://a.vn', key: k}}", "`key` needs `secret`"},
		{"type: http", "type: htpp", "did you mean `http`?"},
		{"url: https://kho.example.vn/api", "url: ftp://kho.example.vn", "not an http or https URL"},
		{"url: https://kho.example.vn/api", `url: https://kho.example.vn/\(.id)`, "cannot have holes"},
		{"#destination", "host: smtp.example.vn", "of type http takes no `host`"},
		{"#destination", "headers: {Api Key: k}", "not a header's name"},
		{"#destination", "headers: {Accept: a, accept: b}", "already set"},
		{"#destination", "headers: {Host: a.vn}", "set by Motlan"},
		{"#destination", "budget: {money: 100}", "`money` needs `cost`"},
		{"#destination", "replies: [{outcome: retry}]", "needs `status` or `when`"},
		{"#destination", "replies: [{status: 500, outcome: again}]", "choose from: done"},
		{"#destination", "oauth2: {client_id: a, client_secret: b}", "needs `token_url`"},
		{"#channels", "x: {type: http, url: 'https://a.vn', " + login +
			", oauth2: {token_url: 'https://a.vn', client_id: a, client_secret: b}}", "cannot go with `oauth2`"},
		{"#channels", "x: {type: telegram, token: t}", "needs `chat`"},
		{"#channels", "x: {type: email, host: a.vn, from: kho}", "not an email address"},
		{"#channels", "x: {type: email, host: 'a.vn:587', from: a@a.vn}", "the port in `port`"},
		{"#channels", "x: {type: email, host: a.vn, from: a@a.vn, username: u}", "needs `password`"},
	})
}

func TestFlowsThatCannotRun(t *testing.T) {
	const listing = "to: kho, path: /slips, items: .slips"
	refuses(t, []slip{
		{"source: web", "source: wbe", "there is no source `wbe` for hoa-my"},
		{"to: kho", "to: khoo", "did you mean `kho`?"},
		{"name: write", "name: write-slip", "cannot be a name"},
		{"#flows", "x: {on: {source: web}, steps: [{name: a, to: kho}]}", "`x` needs `key`"},
		{"#flows", "x: {on: {source: web}, key: .id, steps: []}", "must not be empty"},
		{"#flow", "rules: [{message: Sai}]", "needs `check`, or `value` and `is`"},
		{"#flow", "rules: [{value: .a}]", "`value` needs `is`"},
		{"#flow", "rules: [{check: .a, is: required}]", "cannot go with"},
		{"#flow", "rules: [{value: .a, is: big}]", "not a validator tag"},
		{"#flow", "label: $steps.write.id", "has not run yet"},
		{"#flow", "reconcile: {}", "cannot list the orders"},
		{"#flow", "reconcile: {source: {" + listing + ", key: .id}}", "takes no `key`"},
		{"#flow", "reconcile: {source: {" + listing + "}, target: {" + listing + "}}", "`target` needs `key`"},
		{"#flow", "reconcile: {source: {to: it, path: /a, items: .}}", "whose type is webhook"},
		{"#step", "text: hello", "of type http takes no `text`"},
		{"#step", "each: .items[]", "needs `item_key`"},
		{"#step", "rules: [{check: .ok}]", "a step that writes"},
		{"#step", "method: FETCH", "choose from: GET"},
		{"#step", "path: slips", "must begin with / or ?"},
		{"#step", `path: '\(.host)/slips'`, "must begin with / or ?"},
		{"#step", "lookup: {path: /slips}", "needs `found`"},
		{"#step", "lookup: {path: '@a.vn', found: .}", "must begin with / or ?"},
		{"#step", "lookup: {path: /a, found: ., body: .id}", "a GET has no `body`"},
		{"#step", "lookup: {path: /a, found: ., not_found: [4040]}", "HTTP statuses"},
		{"#step", "body: {a: $steps.write.id}", "has not run yet"},
		{"#steps", `- {name: b, to: kho, path: '/\($steps["wrote"].id)'}`, "did you mean `write`?"},
		{"#steps", "- {name: b, to: kho, body: ., form: .}", "cannot go with `body`"},
		{"#steps", "- {name: b, to: kho, method: get, body: .}", "a GET has no `body`"},
		{"#steps", "- {name: b, to: kho, form: [.a]}", "must be a mapping"},
		{"#steps", "- {name: write, to: kho}", "also named `write`"},
		{"#steps", "- {name: b, renamed_from: write, to: kho}", "also used at"},
		{"#steps", "- {name: b, to: it}", "needs `text`"},
		{"#steps", "- {name: b, to: it, text: a, lookup: {path: /a, found: .}}", "takes no `lookup`"},
		{"#steps", "- {name: b, to: smtp, subject: a, text: a}", "no `recipients`"},
		{"#steps", "- {name: b, to: smtp, subject: a, recipients: .email}", "`text` or `html`"},
		{"#steps", "- b", "must be a mapping"},
	})
}

func TestProblemsReportedAwayFromTheEdit(t *testing.T) {
	const ai = "ai: {type: ai, url: 'https://a.vn/v1', model: m}"
	for want, yaml := range map[string]string{
		"is also a channel":    edit("#channels", "kho: {type: slack, url: 'https://a.vn'}"),
		"needs `recipients`":   edit("#shop", "notify: [smtp]"),
		"the same address":     edit("#top", "server: {listen: '127.0.0.1:8081'}"),
		"at most 50 items":     edit("#steps", strings.Repeat("- {name: a, to: kho}\n      ", 50)),
		"not a JSON Schema":    edit("#channels", ai, "#steps", "- {name: b, to: ai, prompt: p, input: .id, schema: {type: text}}"),
		"stands by itself":     edit("#channels", ai, "#steps", "- {name: b, to: ai, prompt: p, input: .id, schema: {$ref: a.json}}"),
		"`kho` for a, b":       edit("#shops", "a: &a {sources: {web: {platform: token, secrets: [s]}}, flows: [slip]}\n  b: *a"),
		"second YAML document": base + "---\nversion: 1\n",
		"needs `version`":      "# nothing yet\n",
		"must hold keys":       "- version: 1\n",
		"larger than 1 MiB":    base + "#" + strings.Repeat("x", 1<<20),
		"20,000 lines":         strings.Repeat("a:\n", 20_001),
		"64 KiB":               edit("#flow", "when: "+strings.Repeat("(", 70_000)),
		"not UTF-8":            edit("#shop", "name: M\xfd ph\xe2m"),
		"nested more than 64":  "a: " + strings.Repeat("[", 100_000),
		"more than 64 deep":    "a:\n" + strings.Repeat("- ", 100_000),
		"more than a million":  aliasBomb(),
		"non-breaking spaces":  edit("    #shop", "\u00a0\u00a0\u00a0\u00a0name: A"),
	} {
		t.Run(want, func(t *testing.T) { require.Contains(t, onlyProblem(t, yaml).Message, want) })
	}
}

func aliasBomb() string {
	text := "a: &a [x, x]\n"
	for name := 'b'; name <= 'z'; name++ {
		text += string(name) + ": &" + string(name) + " [" + strings.Repeat("*"+string(name-1)+" , ", 9) + "x]\n"
	}
	return text
}

func TestEveryProblemIsListedInOrder(t *testing.T) {
	yaml := edit("#step", "path: slips", "#shop", "language: fr", "#destination", "timeout: 5", "source: web", "source: pos")
	var lines []int
	for _, problem := range problems(t, yaml) {
		lines = append(lines, problem.Line)
	}
	require.Equal(t, []int{10, 21, 26, 32}, lines)
}

func TestProblemsAsText(t *testing.T) {
	found := config.Problems{{File: "a.yaml", Line: 3, Message: "cause", Hint: "fix"}, {File: "b.yaml", Message: "gone"}}
	require.EqualError(t, found, "a.yaml:3: cause\n    hint: fix\nb.yaml: gone")

	_, err := config.Load("missing.yaml", configtest.Catalog)
	require.ErrorContains(t, err, "motlan init")
}

func TestWarnings(t *testing.T) {
	const watched = "watchdog: {notify: [it], heartbeat: 'https://ping.example.vn/abc'}"
	quiet := func(pairs ...string) string {
		return edit(append([]string{"#top", watched, "#destination", "idempotency: {}"}, pairs...)...)
	}
	for _, yaml := range []string{
		quiet(),
		edit("#top", watched, "#step", "repeatable: true"),
		edit("#top", watched, "#step", "method: GET"),
		edit("#top", watched, "#step", "lookup: {path: /slips, found: .slips}"),
		quiet("key: .id", "key: .now"),
	} {
		require.Empty(t, load(t, yaml).Warnings)
	}
	for want, yaml := range map[string]string{
		"neither an idempotency key nor a lookup": edit("#top", watched),
		"no heartbeat":    quiet(", heartbeat: 'https://ping.example.vn/abc'", ""),
		"sent to nobody":  quiet("notify: [it], ", ""),
		"no shop uses":    quiet("#flows", "x: {on: {source: web}, key: .id, steps: [{name: a, to: kho}]}"),
		"uses no flow":    quiet("#shops", "idle: {}"),
		"names the event": quiet("platform: haravan", "platform: stripe", "orders/create", "invoice.paid"),
		"has no `mail`":   quiet("#flow", "creator: .email"),
		"no shop extends": quiet() + "templates: {spare: {}}",
		"matches no file": quiet() + "include: [shops/*.yaml]",
	} {
		warnings := load(t, yaml).Warnings
		require.Len(t, warnings, 1, want)
		require.Contains(t, warnings[0].Message, want)
	}
}
