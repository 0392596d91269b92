package httpapi

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/drivertest"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func TestOutcomeTable(t *testing.T) {
	for want, statuses := range map[pb.Outcome][]int{
		run.OK: {200, 201, 202, 204}, run.Retry: {408, 425}, run.Wait: {429}, run.Auth: {401, 403},
		run.Failed: {400, 404, 409, 420, 422}, run.Unknown: {301, 302, 304, 307, 500, 502, 503, 504},
	} {
		for _, status := range statuses {
			s := drivertest.Serve(t, drivertest.Answering(status, ""))
			reply := drivertest.Send(t, load(t, s.As("http"), "body: .").Prepare(t, `{}`))
			require.Equal(t, want, reply.Outcome, status)
			require.Equal(t, status, reply.Status)
			s.Only(t)
		}
	}
}

func TestSuccessAndReplies(t *testing.T) {
	const (
		success = "success: .ok"
		replies = `replies: [{status: 500, outcome: retry}, {when: '.code == "Expired"', outcome: auth},
        {status: 200, when: '.code == "Busy"', outcome: wait}, {status: 409, outcome: done}, {status: 500, outcome: done}]`
	)
	for _, c := range []struct {
		destination, step string
		status            int
		body              string
		want              pb.Outcome
		result            string
	}{
		{"", "", 200, "", run.OK, ""},
		{"", "", 200, drivertest.Page, run.Unknown, ""},
		{"success: true", "", 200, drivertest.Page, run.OK, `"` + drivertest.Page + `"`},
		{"success: true", "", 200, `{"ok": false}`, run.OK, `{"ok":false}`},
		{"replies: [{status: 200, outcome: done}]", "", 200, `{"ok": false}`, run.OK, `{"ok":false}`},
		{"", "", 200, "\ufeff{\"a\": 1}\r\n", run.OK, `{"a":1}`},
		{"", "", 200, strings.Repeat("word ", 1000), run.OK, `"` + strings.Repeat("word ", 999) + `word"`},
		{"idempotency: {}", "", 409, "", run.Unknown, ""},
		{success, "", 200, `{"ok": true}`, run.OK, `{"ok":true}`},
		{success, "", 200, `{"ok": false}`, run.Failed, ""},
		{success, "", 200, `{}`, run.Unknown, ""},
		{success, "", 200, `{"Ok": true}`, run.Unknown, ""},
		{success, "", 200, `{"ok": "False"}`, run.Unknown, ""},
		{success, "", 200, `{"ok": 0}`, run.Unknown, ""},
		{success, "", 200, `{"ok": "0"}`, run.Unknown, ""},
		{success, "", 200, `{"ok": ""}`, run.Unknown, ""},
		{"success: .ok == true", "", 200, `{"OK": true}`, run.Unknown, ""},
		{"success: .id != null", "", 200, `{"error": "no stock"}`, run.Failed, ""},
		{success, "", 200, `[1]`, run.Unknown, ""},
		{success, "", 200, `{"ok": tr`, run.Unknown, ""},
		{success, "", 200, drivertest.Page, run.Unknown, ""},
		{success, "", 200, "", run.Unknown, ""},
		{success, "", 400, `{"ok": true}`, run.Failed, ""},
		{"success: .error == null", "", 204, "", run.OK, ""},
		{success, `success: '. == "saved"'`, 200, "saved\n", run.OK, `"saved"`},
		{success, `success: '. == "saved"'`, 200, drivertest.Page, run.Unknown, ""},
		{success, `success: .id == $record.id`, 200, `{"id": 7}`, run.OK, `{"id":7}`},
		{replies, "", 500, `{"code": "Expired"}`, run.Retry, ""},
		{replies, "", 200, `{"code": "Expired"}`, run.Auth, ""},
		{replies, "", 200, `{"code": "Busy"}`, run.Wait, ""},
		{replies, "", 400, `{"code": "Busy"}`, run.Failed, ""},
		{replies, success, 409, `{"id": 1}`, run.OK, `{"id":1}`},
		{replies, "", 409, drivertest.Page, run.Unknown, ""},
		{replies, "", 200, drivertest.Page, run.Unknown, ""},
		{replies, "", 503, drivertest.Page, run.Unknown, ""},
		{"replies: [{status: 503, outcome: retry}]", "", 503, drivertest.Page, run.Retry, ""},
		{"", "", 503, `{"error": "try again"}`, run.Retry, ""},
		{"", "method: GET", 503, drivertest.Page, run.Retry, ""},
		{"", "method: GET, read_only: false", 503, drivertest.Page, run.Unknown, ""},
	} {
		s := drivertest.Serve(t, drivertest.Answering(c.status, c.body))
		reply := drivertest.Send(t, load(t, s.As("http", c.destination), c.step).Prepare(t, `{"id": 7}`))
		require.Equal(t, c.want, reply.Outcome, "%+v: %s", c, reply.Reason.String())
		require.Equal(t, c.result, reply.Result)
		s.Only(t)
	}
}

func TestRepliesThatCannotBeReadWhole(t *testing.T) {
	endless := func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = io.WriteString(w, strings.Repeat("1", 1<<16))
		}
	}
	large := func(ok bool) http.HandlerFunc {
		return drivertest.Answering(200, fmt.Sprintf(`{"pad": %q, "ok": %t}`, strings.Repeat("x", maxResult), ok))
	}
	cut := drivertest.Answering(200, `{"ok": true}`, "Content-Length: 100")
	for _, c := range []struct {
		handle            http.HandlerFunc
		destination, step string
		want              pb.Outcome
	}{
		{endless, "", "", run.Unknown},
		{endless, "success: true", "", run.OK},
		{large(true), "", "", run.OK},
		{large(false), "", "", run.Failed},
		{large(true), "", "method: GET", run.Failed},
		{endless, "success: .ok", "", run.Unknown},
		{endless, "replies: [{when: .busy, outcome: wait}]", "", run.Unknown},
		{endless, "", "method: GET", run.Failed},
		{cut, "", "", run.Unknown},
		{cut, "success: true", "", run.OK},
		{cut, "success: .ok", "", run.Unknown},
		{cut, "", "method: GET", run.Unknown},
	} {
		s := drivertest.Serve(t, c.handle)
		reply := drivertest.Send(t, load(t, s.As("http", c.destination), c.step).Prepare(t, `{}`))
		require.Equal(t, c.want, reply.Outcome, "%+v", c)
		require.Empty(t, reply.Result)
		s.Only(t)
	}
}

func TestRetryAfter(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"2": 2 * time.Second, "2.0": 2 * time.Second, "0.25": 250 * time.Millisecond,
		"Mon, 01 Jan 2001 00:01:30 GMT": 90 * time.Second, "Sun, 31 Dec 2000 23:00:00 GMT": 0,
		"-1": 0, "abc": 0, "NaN": 0, "": 0,
		"99999999999": time.Hour, strings.Repeat("9", 400): time.Hour, "Fri, 31 Dec 9999 00:00:00 GMT": time.Hour,
	} {
		for _, status := range []int{429, 503} {
			s := drivertest.Serve(t, drivertest.Answering(status, "", "Retry-After: "+text, "Date: Mon, 01 Jan 2001 00:00:00 GMT"))
			reply := drivertest.Send(t, load(t, s.As("http", "max_wait: 1h"), "").Prepare(t, `{}`))
			require.Equal(t, want, reply.RetryAfter, text)
			require.Equal(t, status == 429 || want > 0, reply.Outcome == run.Wait, text)
		}
	}
}

func TestLookup(t *testing.T) {
	const destination = `success: .error == null, replies: [{when: '.error == "expired"', outcome: auth},
        {when: '.error == "down"', outcome: retry}, {status: 409, outcome: done}]`
	for _, c := range []struct {
		handle http.HandlerFunc
		want   pb.Outcome
		result string
	}{
		{drivertest.Answering(200, `{"slips": [{"id": 8202522731445525543, "order": 7}, 2]}`), run.OK, `{"id":8202522731445525543,"order":7}`},
		{drivertest.Answering(200, `{"slips": [null, {"data": null}, {}]}`), run.OK, ""},
		{drivertest.Answering(200, `{"slips": []}`), run.OK, ""},
		{drivertest.Answering(410, drivertest.Page), run.OK, ""},
		{drivertest.Answering(410, `{"error": "no such slip"}`), run.OK, ""},
		{drivertest.Answering(410, `{"error": "down"}`), run.Retry, ""},
		{drivertest.Answering(200, `{"error": "busy", "slips": []}`), run.Retry, ""},
		{drivertest.Answering(200, `{"slips": null}`), run.Retry, ""},
		{drivertest.Answering(200, `{"slips": {}}`), run.Retry, ""},
		{drivertest.Answering(200, ""), run.Retry, ""},
		{drivertest.Answering(200, drivertest.Page), run.Retry, ""},
		{drivertest.Answering(404, `{"slips": []}`), run.Retry, ""},
		{drivertest.Answering(409, `{"slips": []}`), run.Retry, ""},
		{drivertest.Answering(500, `{"slips": []}`), run.Retry, ""},
		{drivertest.Answering(302, ""), run.Retry, ""},
		{resetting, run.Retry, ""},
		{drivertest.Answering(429, ""), run.Wait, ""},
		{drivertest.Answering(403, "", "Retry-After: 1"), run.Wait, ""},
		{drivertest.Answering(401, ""), run.Auth, ""},
		{drivertest.Answering(200, `{"error": "expired"}`), run.Auth, ""},
	} {
		s := drivertest.Serve(t, c.handle)
		f := load(t, s.As("http", destination), `lookup: {path: '/s?order=\(.id)', found: .slips, not_found: [410]}`)
		reply := lookUp(t, f)
		require.Equal(t, c.want, reply.Outcome, reply.Reason.String())
		require.Equal(t, c.result, reply.Result)
		require.Equal(t, "GET /s?order=7", s.Only(t).Method+" "+s.Only(t).RequestURI)
	}
}

func lookUp(t *testing.T, f drivertest.Fixture) run.Reply {
	_, r, err := destination.PrepareStep(f.To, f.Step, drivertest.ScopeOf(map[string]any{"id": 7}))
	require.NoError(t, err)
	return drivertest.Send(t, r)
}

func TestLookupWithASuccessOfItsOwn(t *testing.T) {
	to := drivertest.Serve(t, drivertest.Answering(200, `{"slips": []}`)).As("http")
	const step = "success: .id != null, lookup: {path: /s, found: .slips, %s}"
	stuck := lookUp(t, load(t, to, fmt.Sprintf(step, "")))
	require.Equal(t, run.Retry, stuck.Outcome)
	require.Contains(t, stuck.Reason.String(), "the lookup answered 200 OK, but `.id != null` does not hold")
	require.Equal(t, run.OK, lookUp(t, load(t, to, fmt.Sprintf(step, "success: .error == null"))).Outcome)
}

func TestReason(t *testing.T) {
	reason := func(status int, body string) string {
		return drivertest.Send(t, load(t, drivertest.Serve(t, drivertest.Answering(status, body)).As("http"), "").Prepare(t, `{}`)).Reason.String()
	}
	require.Equal(t, `answered 420: {"error":"Nguyễn a/b"}`,
		reason(420, `{"error": "Nguy\u1ec5n a\/b"}`))
	require.Equal(t, "answered 400 Bad Request: sai ?", reason(400, "sai \xff"))

	long := reason(400, strings.Repeat("a-secret-of-some-length ", 1000))
	require.Less(t, len(long), 4<<10+100)
	require.True(t, strings.HasSuffix(long, " a-secret-of-some-length …"), "cut between words")

	s := drivertest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "no http://"+r.Host+r.RequestURI, http.StatusNotFound)
	})
	require.Equal(t, "answered 404 Not Found: no [secret]",
		drivertest.Send(t, load(t, s.As("http"), "path: '/x?k=1'").Prepare(t, `{}`)).Reason.String())
}

func TestAPackedReplyIsReadWhateverHeadersWerePasted(t *testing.T) {
	s := drivertest.Serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packed := gzip.NewWriter(w)
		_, _ = io.WriteString(packed, `{"id": 1}`)
		_ = packed.Close()
	})
	f := load(t, s.As("http", `headers: {Accept-Encoding: "gzip, br"}`), "")
	require.Equal(t, `{"id":1}`, drivertest.Send(t, f.Prepare(t, `{}`)).Result)
}

func TestCost(t *testing.T) {
	for body, want := range map[string]float64{
		`{"fee": 12.5}`: 12.5, `{"fee": "300"}`: 300, `{"fee": -1}`: 0, `{"fee": "NaN"}`: 0, `{}`: 0, drivertest.Page: 0,
	} {
		s := drivertest.Serve(t, drivertest.Answering(400, body))
		require.Equal(t, want, drivertest.Send(t, load(t, s.As("http", "cost: .fee"), "").Prepare(t, `{}`)).Cost, body)
	}
}

func TestAReasonQuotesTheErrorButNotThePeopleInAReply(t *testing.T) {
	s := drivertest.Serve(t, drivertest.Answering(422, `{"errors": {"phone": ["is taken"]}, "customer": {"id": 7, "name": "Lê Thị Mận"}}`))
	reply := drivertest.Send(t, load(t, s.As("http"), "body: .").Prepare(t, `{}`))
	require.Contains(t, reply.Reason.String(), `{"customer":{"id":"***","name":"***"},"errors":{"phone":["is taken"]}}`)
}
