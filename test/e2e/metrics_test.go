package e2e

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

// scrape returns a process's own series, each named as the text format has it.
func scrape(t *testing.T, p *rig.Process) map[string]float64 {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+p.Admin+"/metrics", nil)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+rig.AdminToken)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, response.StatusCode, "%s", text)
	series := map[string]float64{}
	for line := range strings.Lines(string(text)) {
		if name, value, _ := strings.Cut(strings.TrimSpace(line), " "); strings.HasPrefix(name, "motlan_") {
			series[name], err = strconv.ParseFloat(value, 64)
			require.NoError(t, err)
		}
	}
	return series
}

func awaitSeries(t *testing.T, site *rig.Site, p *rig.Process, want map[string]float64) (got map[string]float64) {
	t.Helper()
	for name, value := range want {
		site.Await(name+" to be "+strconv.FormatFloat(value, 'g', -1, 64), func() bool {
			got = scrape(t, p)
			actual, present := got[name]
			return present && actual == value
		})
	}
	return got
}

func TestMetricsCountADayAndFitTheRulesAndTheDashboard(t *testing.T) {
	site := alone(t, rig.Kho("cost: 200, retry: {first: 50ms}, breaker: 'off'"),
		"{server: {max_body: 4KiB}, watchdog: {every: 200ms}, shops: {hoa-my: {alerts: {dead_letters: 1}}}}")
	site.Warehouse.Follow(func(r standin.Request) standin.Fault {
		if r.Order == "2" {
			return standin.Status(http.StatusUnprocessableEntity)
		}
		return standin.FirstWrites(standin.Status(http.StatusServiceUnavailable))(r)
	})
	p := site.Serve()
	for _, id := range []int64{1, 1, 2} {
		site.Send(standin.NewOrder(id).Created())
	}
	site.AwaitState("1", "done")
	site.AwaitState("2", "dead")
	site.Post("/shops/hoa-my/destinations/kho/pause", "{}")
	site.Send(standin.NewOrder(3).Created())
	forger := p.Shop("hoa-my")
	forger.Secret = "wrong"
	for shop, hook := range map[standin.Shop]standin.Webhook{
		forger: order.Created(), p.Shop("made-up"): order.Created(), p.Shop("hoa-my"): {Body: make([]byte, 5<<10)},
	} {
		_, err := shop.Send(t.Context(), hook)
		require.NoError(t, err)
	}

	served := awaitSeries(t, site, p, map[string]float64{
		`motlan_events_total{result="accepted",shop="hoa-my",source="web"}`:               3,
		`motlan_events_total{result="duplicate",shop="hoa-my",source="web"}`:              1,
		`motlan_events_total{result="bad_signature",shop="hoa-my",source="web"}`:          1,
		`motlan_events_total{result="too_large",shop="hoa-my",source="web"}`:              1,
		`motlan_events_total{result="unknown_source",shop="",source=""}`:                  1,
		`motlan_attempts_total{destination="kho",outcome="done",shop="hoa-my"}`:           1,
		`motlan_attempts_total{destination="kho",outcome="retry",shop="hoa-my"}`:          1,
		`motlan_attempts_total{destination="kho",outcome="failed",shop="hoa-my"}`:         1,
		`motlan_cost_total{destination="kho",shop="hoa-my"}`:                              600,
		`motlan_queue_wait_seconds_count{destination="kho"}`:                              3,
		`motlan_call_duration_seconds_count{destination="kho"}`:                           3,
		`motlan_run_duration_seconds_count{flow="stock-slip"}`:                            1,
		`motlan_run_retries_sum{flow="stock-slip"}`:                                       1,
		`motlan_runs_finished_total{flow="stock-slip",shop="hoa-my",state="done"}`:        1,
		`motlan_dead_letters_total{class="business",flow="stock-slip",shop="hoa-my"}`:     1,
		`motlan_notifications_total{channel="packing",kind="dead_letter",outcome="done"}`: 1,
		`motlan_dead_letters{class="business",shop="hoa-my"}`:                             1,
		`motlan_awaiting_person{shop="hoa-my"}`:                                           1,
		`motlan_manual_rate{shop="hoa-my"}`:                                               1.0 / 3,
		`motlan_backlog{destination="kho",shop="hoa-my"}`:                                 1,
		`motlan_gate_open{destination="kho",shop="hoa-my"}`:                               0,
		`motlan_gate_open{destination="it",shop=""}`:                                      1,
		`motlan_gate_shut{destination="kho",reason="pause",shop="hoa-my"}`:                1,
		`motlan_alerts_firing{kind="dead_letters",shop="hoa-my"}`:                         1,
	})
	require.Positive(t, served[`motlan_longest_wait_seconds{shop="hoa-my"}`])
	require.Positive(t, served[`motlan_oldest_dead_letter_seconds{shop="hoa-my"}`])

	labels := map[string][]string{}
	for series := range served {
		require.NotContains(t, series, "made-up")
		labels[metricName.FindString(series)] = captures(matcherLabel, series)
	}
	for _, query := range shippedQueries(t) {
		names := metricName.FindAllString(query, -1)
		require.NotEmpty(t, names, query)
		used := captures(matcherLabel, query)
		for _, list := range captures(labelList, query) {
			used = append(used, strings.Split(list, ", ")...)
		}
		for _, name := range names {
			require.Contains(t, labels, name, query)
			require.Subset(t, append(labels[name], "instance"), used, query)
		}
	}
	requireDocumented(t, labels)
}

var (
	metricName   = regexp.MustCompile(`motlan_\w+`)
	matcherLabel = regexp.MustCompile(`(\w+)(?:=|!=|=~)"`)
	labelList    = regexp.MustCompile(`(?:by \(|\$labels\.|\{\{|label_values\(\w+, )(\w+(?:, \w+)*)`)
)

func captures(pattern *regexp.Regexp, text string) (found []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func projectFile(t *testing.T, path string) []byte {
	t.Helper()
	text, err := os.ReadFile("../../" + path)
	require.NoError(t, err)
	return text
}

// shippedQueries lists each query of the rules and the dashboard, with the text that shows its labels.
func shippedQueries(t *testing.T) (queries []string) {
	var rules struct {
		Groups []struct {
			Rules []struct {
				Expr        string
				Annotations struct{ Summary string }
			}
		}
	}
	require.NoError(t, yaml.Unmarshal(projectFile(t, "deploy/prometheus/rules.yml"), &rules))
	for _, rule := range rules.Groups[0].Rules {
		queries = append(queries, rule.Expr+" "+rule.Annotations.Summary)
	}
	var dashboard struct {
		Templating struct{ List []struct{ Query string } }
		Panels     []struct {
			Targets []struct{ Expr, LegendFormat string }
		}
	}
	require.NoError(t, json.Unmarshal(projectFile(t, "deploy/grafana/dashboards/motlan.json"), &dashboard))
	require.NotEmpty(t, dashboard.Panels)
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, target.Expr+" "+target.LegendFormat)
		}
	}
	return append(queries, dashboard.Templating.List[0].Query)
}

func requireDocumented(t *testing.T, labels map[string][]string) {
	served, documented := maps.Clone(labels), map[string][]string{}
	for name := range labels {
		if histogram, is := strings.CutSuffix(name, "_count"); is {
			served[histogram] = labels[name]
			maps.DeleteFunc(served, func(part string, _ []string) bool { return strings.HasPrefix(part, histogram+"_") })
		}
	}
	for line := range strings.Lines(string(projectFile(t, "docs/metrics.md"))) {
		if strings.HasPrefix(line, "| `motlan_") {
			listed := captures(regexp.MustCompile(`(\w+)`), strings.Split(line, "|")[2])
			documented[metricName.FindString(line)] = slices.Sorted(slices.Values(listed))
		}
	}
	require.Equal(t, served, documented)
}

func TestMetricsWithoutTheConsoleNeedTheAdminFlag(t *testing.T) {
	t.Parallel()
	site := rig.NewSplit(t, rig.Shop)
	require.Empty(t, site.Serve("receiver", "classifier").Admin)
	writer := site.Serve("writer", "--admin=127.0.0.1:0")
	site.Send(order.Created())
	served := awaitSeries(t, site, writer, map[string]float64{
		`motlan_attempts_total{destination="kho",outcome="done",shop="hoa-my"}`: 1,
		`motlan_service_running{service="writer"}`:                              1,
		`motlan_nats_connected`:                                                 1,
	})
	require.NotContains(t, served, `motlan_service_running{service="receiver"}`)
	for path, status := range map[string]int{"/healthz": http.StatusOK, "/api/v1/runs": http.StatusNotFound} {
		response, err := http.Get("http://" + writer.Admin + path)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		require.Equal(t, status, response.StatusCode, path)
	}
	writer.Stop()
}
