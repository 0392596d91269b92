package destination

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/core/run"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func TestRedirectsAreNotFollowed(t *testing.T) {
	elsewhere := serve(t, answering(200, ""))
	for setting, statuses := range map[string][]int{"": {301, 302, 303, 307, 308}, "redirect: get": {301, 307, 308}} {
		for _, status := range statuses {
			s := serve(t, answering(status, "see "+elsewhere.URL, "Location: "+elsewhere.URL))
			reply := send(t, load(t, s.as("http", setting), "body: .").prepare(t, `{}`))
			require.Equal(t, run.Unknown, reply.Outcome)
			require.NotContains(t, reply.Reason.String(), elsewhere.URL)
			s.only(t)
		}
	}
	require.Empty(t, elsewhere.requests())
}

func TestRedirectGet(t *testing.T) {
	for _, c := range []struct {
		behind http.HandlerFunc
		want   pb.Outcome
		gets   int
	}{
		{answering(200, `{"ok": true}`), run.OK, 1},
		{answering(200, `{"ok": false}`), run.Failed, 1},
		{answering(200, page), run.Unknown, 1},
		{answering(404, ""), run.Unknown, 1},
		{answering(429, ""), run.Unknown, 1},
		{answering(503, ""), run.Unknown, 1},
		{resetting, run.Unknown, 1},
		{answering(302, "", "Location: /again"), run.Unknown, maxRedirects},
		{answering(302, "", "Location: ftp://files.invalid/"), run.Unknown, 1},
		{answering(302, ""), run.Unknown, 1},
	} {
		behind := serve(t, c.behind)
		script := serve(t, answering(302, "", "Location: "+behind.URL+"/echo?once=1"))
		f := load(t, script.as("http", "redirect: get, success: .ok, headers: {X-Key: hush}, idempotency: {}"), "body: .")

		token := Credential{header: "Authorization", value: "hush"}
		reply := newClient(t).Send(within(t, patience), f.prepare(t, `{}`), token)

		require.Equal(t, c.want, reply.Outcome, reply.Reason.String())
		script.only(t)
		require.Len(t, behind.requests(), c.gets)
		got := behind.requests()[0]
		require.Equal(t, "GET /echo?once=1", got.Method+" "+got.RequestURI+got.body)
		require.Equal(t, http.Header{"User-Agent": {"Motlan"}, "Accept-Encoding": {"gzip"}}, got.Header)
	}
}

func TestWhatIsBehindARedirectNeverProvesThatNothingWasWritten(t *testing.T) {
	for _, location := range []string{"http://" + refusedAddress(t), serve(t, answering(200, page)).URL} {
		script := serve(t, answering(303, "", "Location: "+location))
		f := load(t, script.as("http", "redirect: get"), "lookup: {path: /x, found: ., not_found: [404]}")
		require.Equal(t, run.Unknown, send(t, f.prepare(t, `{}`)).Outcome)
		require.Equal(t, run.Retry, lookUp(t, f).Outcome)
	}
}
