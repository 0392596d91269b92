package console_test

import (
	"database/sql"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/store/index"
)

// fillIndex writes 1,000,000 runs over 400 days in two shops, every 97th of the first 970,000 dead,
// and the events of the last 30 days. Order i is labelled #DH1000000+i.
const fillIndex = `
	WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000000),
	orders AS (
		SELECT i, iif(i % 3, 'hoa', 'mai') AS shop, i % 97 = 0 AND i <= 970000 AS dead, 1000000 + i AS number,
			?1 - (1000000 - i) * 34560000000 AS at FROM n)
	INSERT INTO runs (id, shop, flow, key, composed_key, label, search, state, class, reason, step, destination, assignee, ticket,
		event_id, event_sequence, revision, created_at, updated_at, finished_at, died_at, job_since, job_due,
		deaths, told, owes_change_notice, manual, bad_outputs)
	SELECT printf('%s_slip_%032x', shop, i), shop, 'slip', number, number, '#DH' || number,
		char(10) || number || char(10) || '#dh' || number || char(10), 4 + dead, dead * (1 + i % 7),
		x'', iif(dead, 'write', ''), '', '', 0,
		printf('%032x', i), 1000 + i, i, at, at, at * NOT dead, at * dead, 0, 0, dead, dead, 0, dead, 0 FROM orders;
	INSERT INTO events SELECT event_sequence, event_id, shop, 'web', 'created', 2000, created_at FROM runs
		WHERE event_sequence > 926000`

// BenchmarkPages times whole pages over HTTP, for a user of both shops and for an admin.
func BenchmarkPages(b *testing.B) {
	f := setUp(b)
	visitors := map[string]*visitor{"operator": f.hire("Lan", "operator", "hoa", "mai"), "admin": f.hire("Ba", "admin")}
	id := f.answer(f.order(1), refused)
	f.status()
	db, err := sql.Open("sqlite", filepath.Join(f.Config.Get().Server.DataDir, index.FileName)+"?_pragma=busy_timeout(60000)")
	require.NoError(b, err)
	_, err = db.Exec(fillIndex, time.Now().UnixNano())
	require.NoError(b, err)
	require.NoError(b, db.Close())
	f.order(2) // the index makes the new runs searchable with its next batch
	for f.Index.CatchUp(b.Context()) != nil {
		require.NoError(b, b.Context().Err())
	}
	require.Equal(b, 10_001, f.status().AwaitingPerson)

	for _, page := range []struct{ name, path, shows string }{
		{"overview", "/", "10,001"},
		{"inbox", "/inbox", "#DH1000097"},
		{"cause", "/inbox?shop=hoa&flow=slip&class=unknown", "Is the slip"},
		{"preview", "/inbox/replay?shop=hoa&flow=slip&class=business", "500 orders"},
		{"orders", "/runs", "#DH2000000"},
		{"dead", "/runs?state=dead", "#DH1970000"},
		{"run", "/runs/" + id, "no such product"},
		{"search-one", "/runs?q=DH1000123", "#DH1000123"},
		{"search-old", "/runs?q=DH100", "#DH1009999"},
		{"search-all", "/runs?q=%23DH", "#DH2000000"},
		{"search-none", "/runs?q=DH3000000", "No order matches"},
		{"search-short", "/runs?q=zz", "No order matches"},
		{"search-dead", "/runs?q=1000097&state=dead", "#DH1000097"},
		{"events", "/events", "#DH2000000"},
		{"search-events", "/events?q=1990000", "#DH1990000"},
		{"search-events-all", "/events?q=%23DH", "#DH2000000"},
		{"search-events-short", "/events?q=DH", "#DH2000000"},
		{"rejected", "/rejected", "Nothing was rejected"},
	} {
		for name, v := range visitors {
			b.Run(page.name+"/"+name, func(b *testing.B) {
				var slowest time.Duration
				for b.Loop() {
					start := time.Now()
					got := v.get(page.path)
					slowest = max(slowest, time.Since(start))
					require.Equal(b, http.StatusOK, got.status)
					require.True(b, strings.Contains(got.text, page.shows), "the page lacks %q", page.shows)
				}
				b.ReportMetric(float64(slowest.Milliseconds()), "slowest-ms")
			})
		}
	}
}
