package console_test

import (
	"database/sql"
	"flag"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/history"
	"github.com/motlan/motlan/internal/store/index"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

var (
	benchRuns  = flag.Int("runs", 1_000_000, "how many runs BenchmarkPages puts in the index")
	benchShops = flag.Int("shops", 200, "over how many shops")
)

// copiedColumns says how the copy i of a shop's real run differs from it. The copies are spread over 400 days, and every
// 97th is dead. The copy i is labelled #DH1000000+i, and has the real run's SKUs and three terms of its own, in place of
// a phone number, an email address and a slip.
var copiedColumns = map[string]string{
	"id": "printf('%s_slip_%032x', shop, i)", "key": "number", "composed_key": "number", "label": "'#DH' || number",
	"search": "char(10) || number || char(10) || '#dh' || number || char(10)",
	"terms": "substr(terms, 1, 12) || char(" +
		strings.TrimSuffix(strings.Repeat("19968 + abs(random() % 16384), ", 9), ", ") + ")",
	"state": "4 + dead", "class": "dead * (1 + i % 7)", "step": "iif(dead, 'write', '')",
	"event_id": "printf('%032x', i)", "event_sequence": "10000 + i", "revision": "10000 + i",
	"created_at": "at", "updated_at": "at", "finished_at": "at * NOT dead", "died_at": "at * dead",
	"deaths": "dead", "announced": "dead", "manual": "dead", "slips": "'PX-' || i",
	"order_id": "i", "cause": "iif(dead AND i % 7 != 3, printf('%016x', i % 7), '')", "stop_class": "iif(dead, 'business', '')",
	"batch": "iif(i % 2000 = 0, 'AAAAAAAAAAAAAAAAAAAAAAAAAA', '')",
}

// fillIndex copies the index's finished runs, one of each shop, and gives the copies of the last 30 days their events.
func fillIndex(f *fixture) {
	db, err := sql.Open("sqlite", filepath.Join(f.Config.Get().Server.DataDir, index.FileName)+"?_pragma=busy_timeout(60000)")
	require.NoError(f, err)
	var names string
	require.NoError(f, db.QueryRow("SELECT group_concat(name) FROM pragma_table_info('runs')").Scan(&names))
	values := strings.Split(names, ",")
	for i, name := range values {
		if value, differs := copiedColumns[name]; differs {
			values[i] = value
		}
	}
	_, err = db.Exec(`
		WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?2),
		copies AS (SELECT i, i % 97 = 0 AS dead, 1000000 + i AS number, ?1 - (?2 - i) * (34560000000000000 / ?2) AS at FROM n),
		real AS MATERIALIZED (SELECT *, row_number() OVER () - 1 AS place FROM runs WHERE state = 4)
		INSERT INTO runs (`+names+`) SELECT `+strings.Join(values, ", ")+` FROM copies CROSS JOIN real ON place = i % ?3;
		INSERT INTO events (sequence, id, shop, source, type, size, received_at)
			SELECT event_sequence, event_id, shop, 'web', 'created', 2000, created_at FROM runs
			WHERE event_sequence > 10000 + ?2 * 37 / 40`, time.Now().UnixNano(), *benchRuns, *benchShops)
	require.NoError(f, err)
	require.NoError(f, db.Close())
}

// fillHistory gives the first shop one old entry, behind 20 of each other shop.
func fillHistory(f *fixture, shops []string) {
	for i := range 1 + 20*(len(shops)-1) {
		topic := history.Topic{Shop: shops[(i+19)/20], Kind: history.Pause}
		require.NoError(f, history.Add(f.Context(), f.Bus, topic, &pb.HistoryEntry{Action: "pause", By: "Lan", About: "kho"}))
	}
}

// BenchmarkPages times whole pages over HTTP, for an admin and for an operator who is given each shop by name.
func BenchmarkPages(b *testing.B) {
	shops, more := []string{"hoa", "mai"}, ""
	for i := len(shops); i < *benchShops; i++ {
		shops, more = append(shops, fmt.Sprint("shop-", i)), more+fmt.Sprintf("  shop-%d: {extends: base}\n", i)
	}
	f := setUp(b, "shops:\n", "shops:\n"+more, "path: /slips, body: .}", sendsItems)
	visitors := map[string]*visitor{"operator": f.hire("Lan", "operator", shops...), "admin": f.hire("Ba", "admin")}
	for _, shop := range shops {
		f.call(f.call(f.sell(shop, 1), run.Reply{Outcome: run.OK, Result: `{"code":"PX-` + shop + `-1"}`}), written)
	}
	dead, doubted := f.call(f.sell("hoa", 2), refusedFor("no product KEM-99")), f.call(f.sell("hoa", 3), lost)
	f.status()
	fillIndex(f)
	fillHistory(f, shops)
	waiting := f.order(4) // the index makes the new runs searchable with its next batch
	for f.Index.CatchUp(b.Context()) != nil {
		require.NoError(b, b.Context().Err())
	}
	newest, old := fmt.Sprint("#DH", 1_000_000+*benchRuns), time.Now().AddDate(0, 0, -300).Format(time.DateOnly)

	for _, page := range []struct{ name, path, shows string }{
		{"overview", "/", "Waiting for a person"},
		{"shop", "/shops/hoa", "/hooks/hoa/web"},
		{"history", "/history", "paused"},
		{"history-shop", "/history?shop=hoa", "paused"},
		{"history-config", "/history?config=" + f.Config.Get().ID(), "started"},
		{"users", "/users", "Lan"},
		{"inbox", "/inbox", "#DH1000097"},
		{"cause", "/inbox?shop=hoa&flow=slip&class=unknown", "Is the slip"},
		{"preview", "/inbox/replay?shop=hoa&flow=slip&class=business", "again?"},
		{"group", "/inbox?shop=hoa&flow=slip&class=business&cause=0000000000000000", "was refused"},
		{"correct-all", "/inbox/correct?shop=hoa&flow=slip&class=business", "becomes"},
		{"result", "/inbox/result?batch=AAAAAAAAAAAAAAAAAAAAAAAAAA", "Stopped again"},
		{"report", "/report?shop=hoa", "Copies stopped"},
		{"report-old", "/report?shop=hoa&month=" + old[:7], "Copies stopped"},
		{"orders", "/runs", newest},
		{"dead", "/runs?state=dead", "Needs a person"},
		{"flow", "/runs?flow=slip", newest},
		{"flow-none", "/runs?flow=other", "No order matches"},
		{"day", "/runs?from=" + old + "&to=" + old, "#DH1"},
		{"day-flow-sku", "/runs?q=KEM-99&flow=slip&from=" + old + "&to=" + old, "#DH1"},
		{"run", "/runs/" + dead, "no product"},
		{"run-waiting", "/runs/" + waiting, "its turn"},
		{"correct", "/runs/" + dead + "/correct", "Check this first"},
		{"resend", "/runs/" + doubted + "/resend", "KEM-99"},
		{"search-one", "/runs?q=DH1000123", "#DH1000123"},
		{"search-old", "/runs?q=DH1000", "#DH1000999"},
		{"search-all", "/runs?q=%23DH", newest},
		{"search-none", "/runs?q=DH3000000", "No order matches"},
		{"search-short", "/runs?q=zz", "No order matches"},
		{"search-dead", "/runs?q=1000097&state=dead", "#DH1000097"},
		{"search-sku", "/runs?q=kem-99", newest},
		{"search-slip", "/runs?q=PX-mai-1", "PX-mai-1"},
		{"search-phone", "/runs?q=" + url.QueryEscape("+84912345678"), "***678"},
		{"events", "/events", newest},
		{"search-events", "/events?q=" + newest[3:], newest},
		{"search-events-all", "/events?q=%23DH", newest},
		{"search-events-short", "/events?q=DH", newest},
		{"rejected", "/rejected", "Nothing was rejected"},
	} {
		for name, v := range visitors {
			if page.name == "users" && name != "admin" {
				continue
			}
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
