package httpapi

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/drivertest"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func TestRedirectsAreNotFollowed(t *testing.T) {
	elsewhere := drivertest.Serve(t, drivertest.Answering(200, ""))
	for setting, statuses := range map[string][]int{"": {301, 302, 303, 307, 308}, "redirect: get": {301, 307, 308}} {
		for _, status := range statuses {
			s := drivertest.Serve(t, drivertest.Answering(status, "see "+elsewhere.URL, "Location: "+elsewhere.URL))
			reply := drivertest.Send(t, load(t, s.As("http", setting), "body: .").Prepare(t, `{}`))
			require.Equal(t, run.Unknown, reply.Outcome)
			require.NotContains(t, reply.Reason.String(), elsewhere.URL)
			s.Only(t)
		}
	}
	require.Empty(t, elsewhere.Requests())
}

func TestRedirectGet(t *testing.T) {
	for _, c := range []struct {
		behind http.HandlerFunc
		want   pb.Outcome
		gets   int
	}{
		{drivertest.Answering(200, `{"ok": true}`), run.OK, 1},
		{drivertest.Answering(200, `{"ok": false}`), run.Failed, 1},
		{drivertest.Answering(200, drivertest.Page), run.Unknown, 1},
		{drivertest.Answering(404, ""), run.Unknown, 1},
		{drivertest.Answering(429, ""), run.Unknown, 1},
		{drivertest.Answering(503, ""), run.Unknown, 1},
		{resetting, run.Unknown, 1},
		{drivertest.Answering(302, "", "Location: /again"), run.Unknown, maxRedirects},
		{drivertest.Answering(302, "", "Location: ftp://files.invalid/"), run.Unknown, 1},
		{drivertest.Answering(302, ""), run.Unknown, 1},
	} {
		behind := drivertest.Serve(t, c.behind)
		script := drivertest.Serve(t, drivertest.Answering(302, "", "Location: "+behind.URL+"/echo?once=1"))
		f := load(t, script.As("http", "redirect: get, success: .ok, headers: {X-Key: hush}, idempotency: {}"), "body: .")

		token := destination.Credential{Header: "Authorization", Value: "hush"}
		reply := drivertest.NewClient(t).Send(drivertest.Within(t, drivertest.Patience), f.Prepare(t, `{}`), token)

		require.Equal(t, c.want, reply.Outcome, reply.Reason.String())
		script.Only(t)
		require.Len(t, behind.Requests(), c.gets)
		got := behind.Requests()[0]
		require.Equal(t, "GET /echo?once=1", got.Method+" "+got.RequestURI+got.Text)
		require.Equal(t, http.Header{"User-Agent": {"Motlan"}, "Accept-Encoding": {"gzip"}}, got.Header)
	}
}

func TestWhatIsBehindARedirectNeverProvesThatNothingWasWritten(t *testing.T) {
	for _, location := range []string{"http://" + drivertest.RefusedAddress(t), drivertest.Serve(t, drivertest.Answering(200, drivertest.Page)).URL} {
		script := drivertest.Serve(t, drivertest.Answering(303, "", "Location: "+location))
		f := load(t, script.As("http", "redirect: get"), "lookup: {path: /x, found: ., not_found: [404]}")
		require.Equal(t, run.Unknown, drivertest.Send(t, f.Prepare(t, `{}`)).Outcome)
		require.Equal(t, run.Retry, lookUp(t, f).Outcome)
	}
}
