package rig

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/sandbox"
)

// A Run holds the API's fields under their public names. It shares no type with the console,
// so that a renamed field fails a test.
type Run struct {
	ID       string `json:"id"`
	Shop     string `json:"shop"`
	Flow     string `json:"flow"`
	Key      string `json:"key"`
	Label    string `json:"label"`
	State    string `json:"state"`
	Class    string `json:"class"`
	Reason   string `json:"reason"`
	Needs    string `json:"needs"`
	WaitsFor string `json:"waits_for"`
}

// An Answer is the API's. Status is 0 when none came, and Body then says why.
type Answer struct {
	Status int
	Body   string
}

func (s *Site) admin() string {
	return s.address("console", func(p *Process) string { return p.Admin })
}

// Console is the URL of the newest console.
func (s *Site) Console() string { return "http://" + s.admin() }

// Call makes a request under /api/v1 on the newest console. Any goroutine may call it.
func (s *Site) Call(method, path, body string) Answer {
	admin := s.admin()
	if admin == "" {
		return Answer{Body: "no console is running"}
	}
	ctx, cancel := context.WithTimeout(s.tb.Context(), s.Timeout)
	defer cancel()
	header := http.Header{"Authorization": {"Bearer " + AdminToken}, "Content-Type": {"application/json"}}
	status, reply, err := Fetch(ctx, method, "http://"+admin+"/api/v1"+path, header, body)
	if err != nil {
		return Answer{Body: err.Error()}
	}
	return Answer{status, reply}
}

// Fetch makes one HTTP request, and reads the whole reply.
func Fetch(ctx context.Context, method, address string, header http.Header, body string) (status int, reply string, _ error) {
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
	if err != nil {
		return 0, "", err
	}
	maps.Copy(request.Header, header)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return response.StatusCode, string(text), err
}

// MustFetch is Fetch with one header, for a request that must get an answer.
func MustFetch(tb testing.TB, method, address, header, value string) (status int, reply string) {
	tb.Helper()
	status, reply, err := Fetch(tb.Context(), method, address, http.Header{header: {value}}, "")
	require.NoError(tb, err)
	return status, reply
}

// Get returns the body of a GET that must succeed.
func (s *Site) Get(path string) string {
	s.tb.Helper()
	return s.succeed(s.Call(http.MethodGet, path, ""))
}

// Post returns the body of a POST that must succeed.
func (s *Site) Post(path, body string) string {
	s.tb.Helper()
	return s.succeed(s.Call(http.MethodPost, path, body))
}

func (s *Site) succeed(answer Answer) string {
	s.tb.Helper()
	require.Equal(s.tb, 2, answer.Status/100, "status %d: %s", answer.Status, answer.Body)
	return answer.Body
}

// Runs lists every run that matches a query such as "state=dead". The list may lag behind the ledger.
func (s *Site) Runs(query string) (runs []Run) {
	s.tb.Helper()
	for cursor := ""; ; {
		var page struct {
			Runs []Run  `json:"runs"`
			Next string `json:"next"`
		}
		require.NoError(s.tb, json.Unmarshal([]byte(s.Get("/runs?limit=200&"+query+cursor)), &page))
		if runs = append(runs, page.Runs...); page.Next == "" {
			return runs
		}
		cursor = "&cursor=" + url.QueryEscape(page.Next)
	}
}

// AwaitRuns waits until exactly n runs match a query.
func (s *Site) AwaitRuns(query string, n int) (runs []Run) {
	s.tb.Helper()
	s.Await("the runs with "+query, func() bool {
		runs = s.Runs(query)
		return len(runs) == n
	})
	return runs
}

// AwaitState waits until the run with this key is in this state.
func (s *Site) AwaitState(key, state string) Run {
	s.tb.Helper()
	return s.AwaitRuns("key="+url.QueryEscape(key)+"&state="+state, 1)[0]
}

// Inbox gives the class under which the inbox lists each run, by the run's key.
func (s *Site) Inbox() map[string]string {
	s.tb.Helper()
	type cause struct {
		Shop, Flow, Class, Cause, Next string
		Runs                           []Run
	}
	causes := func(query url.Values) []cause {
		var inbox struct{ Causes []cause }
		require.NoError(s.tb, json.Unmarshal([]byte(s.Get("/inbox?"+query.Encode())), &inbox))
		return inbox.Causes
	}
	classes := map[string]string{}
	for _, c := range causes(nil) {
		query := url.Values{"shop": {c.Shop}, "flow": {c.Flow}, "class": {c.Class}, "cause": {c.Cause}}
		for page := causes(query); len(page) > 0; page = causes(query) {
			for _, r := range page[0].Runs {
				classes[r.Key] = c.Class
			}
			if query.Set("cursor", page[0].Next); page[0].Next == "" {
				break
			}
		}
	}
	return classes
}

// RequireInbox waits until the site is idle, and requires exactly these keys and classes in the inbox.
func (s *Site) RequireInbox(want map[string]string) {
	s.tb.Helper()
	s.AwaitIdle()
	ctx, cancel := context.WithTimeout(s.tb.Context(), s.Timeout)
	defer cancel()
	var got map[string]string
	if !sandbox.Until(ctx, func() bool { got = s.Inbox(); return maps.Equal(want, got) }) { // the index may lag
		require.Equal(s.tb, want, got, "the inbox")
	}
}
