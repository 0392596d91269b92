package console_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// The shop zeta has a dead run, an event, a rejected request and an alert. It shares a channel with hoa.
type neighbours struct {
	*fixture
	run, event string
}

func setUpNeighbours(t *testing.T) neighbours {
	f := setUp(t, "  mai:", "  zeta:", "templates:", "channels: {chat: {type: webhook, url: 'http://127.0.0.1:1'}}\ntemplates:",
		"      - {name: tell,", "      - {name: post, to: chat, text: hello}\n      - {name: tell,")
	f.answer(f.order(1), refused)
	n := neighbours{fixture: f, run: f.answer(f.deliver("zeta", `{"id": 77, "name": "#DH-ZETA"}`), refused)}
	n.event = f.stored(n.run).Input.EventId
	rejection := intake.Rejection{Shop: "zeta", Source: "web", Reason: "ZETA's signature"}
	require.NoError(t, intake.StoreRejection(t.Context(), f.Bus, rejection, 1<<20))
	alerts, err := f.Bus.Store(t.Context(), bus.Alerts)
	require.NoError(t, err)
	for key, shop := range map[string]string{"alert.zeta.silence.web": "zeta", "alert.all.storage.all": ""} {
		memo := &pb.Memo{Alert: &pb.Alert{Kind: "silence", Shop: shop, Title: "ZETA is quiet"}}
		_, err = kv.Table[*pb.Memo]{Store: alerts}.Swap(t.Context(), key, memo, 0)
		require.NoError(t, err)
	}
	_, err = f.Pause(t.Context(), "zeta", "chat", api.Remark{Note: "for ZETA's stocktaking"})
	require.NoError(t, err)
	f.status()
	return n
}

// privatePages lists the routes of the pages that need a signed-in user, as their package's source has them.
func (n neighbours) privatePages() (routes []string) {
	source, err := os.ReadFile("pages/pages.go")
	require.NoError(n, err)
	table := regexp.MustCompile(`(?s)\nvar private = .*?\n}`).Find(source)
	for _, match := range regexp.MustCompile(`"([A-Z]+ /\S*)":`).FindAllSubmatch(table, -1) {
		routes = append(routes, string(match[1]))
	}
	require.Contains(n, routes, "GET /inbox")
	return routes
}

// routes lists every route of the API and of the pages, as they are registered.
func (n neighbours) routes() []string {
	_, document := n.curl(http.MethodGet, api.Prefix+"/openapi.json", "", "")
	var spec struct {
		Paths map[string]map[string]json.RawMessage
	}
	require.NoError(n, json.Unmarshal([]byte(document), &spec))
	all := n.privatePages()
	for path, methods := range spec.Paths {
		for method := range methods {
			all = append(all, strings.ToUpper(method)+" "+api.Prefix+path)
		}
	}
	return all
}

// onlyReads also holds for a search, which is posted to keep its text out of the URL.
func onlyReads(route string) bool {
	return strings.HasPrefix(route, "GET") || strings.HasSuffix(route, "/search")
}

// aim calls a route with all that it takes pointing at zeta.
func (n neighbours) aim(v *visitor, route, query string) reply {
	method, path, _ := strings.Cut(strings.NewReplacer(
		"{$}", "", "runs/{id}", "runs/"+n.run, "events/{id}", "events/"+n.event, "{shop}", "zeta", "{action}", "dismiss",
		"destinations/{name}", "destinations/kho", "sources/{name}", "sources/web", "flows/{name}", "flows/slip",
		"{flow}", "slip", "users/{name}", "users/admin",
	).Replace(route), " ")
	require.NotContains(n, path, "{", "teach this test the new route's parameters")
	if !strings.HasPrefix(path, api.Prefix) {
		return v.send(method, path+query, url.Values{"action": {"dismiss"}, "shop": {"zeta"}, "run": {n.run}})
	}
	body := ""
	if path == api.Prefix+"/runs/replay" || path == api.Prefix+"/runs/dismiss" || path == api.Prefix+"/runs/confirm" {
		body = `{"shop": "zeta"}`
	} else if strings.HasSuffix(path, "/search") {
		body = `{"q": "77"}`
	}
	status, text := n.curl(method, path+query, v.token, body)
	return reply{status: status, text: text}
}

// stores tells how much has been written to each store but the sessions'.
func (n neighbours) stores() map[string]uint64 {
	written := map[string]uint64{}
	for stream := range n.Bus.JS.ListStreams(n.Context()).Info() {
		written[stream.Config.Name] = stream.State.LastSeq
	}
	require.Contains(n, written, bus.Runs.Stream())
	delete(written, bus.Sessions.Stream())
	return written
}

func TestNoRouteLetsAViewerOrAStrangerChangeAnything(t *testing.T) {
	n := setUpNeighbours(t)
	viewer, stranger := n.hire("Vy", "viewer", "zeta"), n.stranger()
	before := n.stores()
	for _, route := range n.routes() {
		got, want := n.aim(viewer, route, ""), http.StatusOK
		switch {
		case route == "POST /runs/{id}/correct":
			want = http.StatusConflict // it names no record
		case !onlyReads(route), strings.Contains(route, "/users"), strings.HasSuffix(route, "/wipe"), strings.HasSuffix(route, "/losses"):
			want = http.StatusForbidden
		case route == "GET /inbox/{action}", route == "GET /inbox/settle":
			got = n.aim(viewer, route, "?shop=zeta")
		}
		require.Equal(t, want, got.status, "%s: %s", route, got.text)

		got = n.aim(stranger, route, "")
		require.True(t, got.status == http.StatusUnauthorized || strings.HasPrefix(got.at, "/sign-in"), route)
	}
	require.Equal(t, before, n.stores())
}

func TestNoRouteShowsOrChangesAnotherShop(t *testing.T) {
	n := setUpNeighbours(t)
	outsider, admin := n.hire("Lan", "operator", "hoa"), n.hire("Ba", "admin")
	before, shownToAdmin := n.stores(), 0
	cursor := fmt.Sprintf("?cursor=%d.%s", int64(1)<<62, n.list(api.RunQuery{Shop: "hoa"}).Runs[0].ID)
	for _, route := range n.routes() {
		got := n.aim(outsider, route, "")
		switch {
		case strings.Contains(route, "/users"), strings.HasSuffix(route, "/reload"), strings.HasSuffix(route, "/losses"),
			strings.HasSuffix(route, "/erase"), strings.HasSuffix(route, "/wipe"),
			route == "POST "+api.Prefix+"/resume", route == "POST "+api.Prefix+"/plan", route == "POST "+api.Prefix+"/events/{id}/try":
			require.Equal(t, http.StatusForbidden, got.status, route)
		case strings.Contains(route, "{id}"), strings.Contains(route, "{shop}"), !onlyReads(route):
			require.Equal(t, http.StatusNotFound, got.status, "%s: %s", route, got.text)
		case route == "POST /search": // its form names zeta, which the page that it leads to repeats
			require.Equal(t, http.StatusOK, got.status)
		default:
			for _, query := range []string{"", "?q=77", "?q=dh-", "?rejected=true", "?cursor=99", cursor} {
				require.NotContains(t, strings.ToLower(n.aim(outsider, route, query).text), "zeta", route+query)
			}
			got = n.aim(outsider, route, "?shop=zeta")
			if strings.Contains(n.aim(admin, route, "?shop=zeta").text, "ZETA") {
				shownToAdmin++
			}
		}
		require.NotContains(t, got.text, "ZETA", route)
	}
	require.Equal(t, before, n.stores())
	require.GreaterOrEqual(t, shownToAdmin, 9, "the walk must be able to notice a leak")
}

func TestCountsAndSharedChannelsStayWithinReach(t *testing.T) {
	n := setUpNeighbours(t)
	ctx, lan := t.Context(), n.Client
	lan.Token = strings.TrimPrefix(n.hire("Lan", "operator", "hoa").token, "Bearer ")
	status, err := lan.Status(ctx)
	require.NoError(t, err)
	require.Equal(t, 1, status.AwaitingPerson)
	me, err := lan.Me(ctx)
	require.NoError(t, err)
	require.Equal(t, 1, me.AwaitingPerson)
	activity, err := lan.Activity(ctx, api.ActivityQuery{})
	require.NoError(t, err)
	require.Len(t, activity.Hours, 1)
	require.Equal(t, [2]int{1, 1}, [2]int{activity.Hours[0].Runs, activity.Hours[0].Manual})
	events, err := lan.Events(ctx, api.EventQuery{})
	require.NoError(t, err)
	require.Equal(t, 1, events.Pending)

	_, err = lan.Resume(ctx, "hoa", "chat")
	requireRefusal(t, err, http.StatusForbidden, "all shops")
	result, err := lan.DismissAll(ctx, api.Bulk{Shop: "hoa", Runs: []string{n.run}})
	require.NoError(t, err)
	require.Zero(t, result.Count)
	own, err := lan.Dismiss(ctx, n.list(api.RunQuery{Shop: "hoa"}).Runs[0].ID, api.Grounds{})
	require.NoError(t, err)
	require.Equal(t, "Lan", own.Decisions[0].By, "and not the name in her header")
}

func TestSeveralShopsArePagedAsOneList(t *testing.T) {
	f := setUp(t)
	for i, shop := range []string{"hoa", "mai", "mai", "hoa", "mai"} {
		f.deliver(shop, fmt.Sprintf(`{"id": %d, "name": "#DH%[1]d"}`, i))
	}
	f.Token = strings.TrimPrefix(f.hire("Lan", "viewer", "hoa", "mai").token, "Bearer ")
	for _, text := range []string{"", "#dh"} {
		var keys string
		for q := (api.RunQuery{Q: text, Page: api.Page{Limit: 2}}); keys == "" || q.Cursor != ""; q.Cursor = f.list(q).Next {
			keys += " " + strings.Join(f.keys(q), "")
		}
		require.Equal(t, " 43 21 0", keys)
	}
}
