package config_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/configtest"
)

func TestSourcesWithoutAWebhook(t *testing.T) {
	const poll = "platform: poll, every: 5m, "
	for source, want := range map[string]string{
		`platform: notices`: "",
		`platform: schedule, at: "00:00", days: mon-sat`:                         "",
		poll + `to: api, path: '/o?since=\($from)', items: .orders, next: .next`: "",
		poll + `to: db, sql: 'select * from o where at >= \($from)'`:             "",
		poll + `file: a.XLSX, columns: {a: A, b: {from: B, type: date}}`:         "",
		poll + `to: api, path: /a, format: csv, decimal: ",", columns: {a: A}`:   "",
		`platform: schedule`:                                  "needs `every` or `at`",
		`platform: schedule, every: 500ms`:                    "1s or more",
		`platform: schedule, every: 7d, days: mon`:            "more than a day",
		`platform: schedule, every: 1m, at: "21:00"`:          "`at` cannot go with `every`",
		`platform: schedule, every: 1m, file: a.csv`:          "takes no `file`",
		`platform: notices, secrets: [abcdefgh]`:              "takes no `secrets`",
		`platform: token, secrets: [abcdefgh], every: 1m`:     "takes no `every`",
		poll + `to: api, path: /o`:                            "needs `items`, `sql`, `file` or `format`",
		poll + `items: .orders`:                               "`items` needs `to`",
		poll + `to: db, items: .orders`:                       "whose type is sql",
		poll + `to: api, sql: select 1`:                       "whose type is http",
		poll + `to: db, sql: delete from o`:                   "read",
		poll + `to: api, path: '/\($steps.a)', items: .`:      "cannot read $steps",
		poll + `to: api, items: ., since: "2027-02-05"`:       "not a time with its offset",
		poll + `file: a.csv`:                                  "`file` needs `columns`",
		poll + `file: a.xls, columns: {a: A}`:                 "neither .csv nor .xlsx",
		poll + `file: a.csv, columns: {a: A}, next: .next`:    "`next` cannot go with `file`",
		poll + `file: a.csv, columns: {a: A}, decimal: comma`: "a comma or a point",
	} {
		path := filepath.Join(t.TempDir(), "motlan.yaml")
		require.NoError(t, os.WriteFile(path, []byte(`
version: 1
shops:
  s:
    sources: {x: {`+source+`}}
    destinations: {api: {type: http, url: "http://127.0.0.1:1"}, db: {type: sql, url: "postgres://u:password@127.0.0.1:1/d"}}
`), 0o600))
		if _, err := config.Load(path, configtest.Catalog); want == "" {
			require.NoError(t, err, source)
		} else {
			require.ErrorContains(t, err, want, source)
		}
	}
}

func TestAFlowThatWouldPassOverTicksOrNoticesIsRefused(t *testing.T) {
	const step, closing = "steps: [{name: a, to: api, body: .}]", `key: .id, cancel_when: '.state == "resolved"', `
	for _, c := range []struct{ source, on, flow, want string }{
		{"schedule, every: 15m", "", "key: .date, " + step, "only the first would run"},
		{`schedule, at: "21:00"`, "", `key: '"report"', ` + step, "only the first would run"},
		{`schedule, at: "21:00"`, "", "key: .date, " + step, ""},
		{"schedule, every: 24h", "", "key: .date, " + step, ""},
		{"schedule, every: 15m", "", "key: '.time[:13]', " + step, ""},
		{"schedule, every: 15m", "", "key: .date, steps: [{name: a, to: api, body: ., amend: {method: PUT}}]", ""},
		{"notices", ", events: [firing]", closing + step, "updates: [resolved]"},
		{"notices", ", events: [firing], updates: [resolved]", closing + step, ""},
		{"notices", "", closing + step, ""},
	} {
		path := filepath.Join(t.TempDir(), "motlan.yaml")
		require.NoError(t, os.WriteFile(path, []byte(`
version: 1
shops: {s: {sources: {x: {platform: `+c.source+`}}, destinations: {api: {type: http, url: "http://127.0.0.1:1"}}, flows: [f]}}
flows: {f: {on: {source: x`+c.on+`}, `+c.flow+`}}`), 0o600))
		if _, err := config.Load(path, configtest.Catalog); c.want == "" {
			require.NoError(t, err, c)
		} else {
			require.ErrorContains(t, err, c.want, c)
		}
	}
}
