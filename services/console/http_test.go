package console_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/api"
)

const bearer = "Bearer admin-secret"

func TestEveryOperationNeedsTheToken(t *testing.T) {
	f := setUp(t)
	status, _ := f.curl("GET", "/healthz", "", "")
	require.Equal(t, http.StatusOK, status)
	status, document := f.curl("GET", "/api/v1/openapi.json", "", "")
	require.Equal(t, http.StatusOK, status)
	require.NotContains(t, document, "://unpkg")
	var spec struct {
		Paths map[string]map[string]json.RawMessage
	}
	require.NoError(t, json.Unmarshal([]byte(document), &spec))
	require.Contains(t, spec.Paths, "/runs/{id}/replay")
	for path, methods := range spec.Paths {
		for method := range methods {
			for _, token := range []string{"", "Bearer", "Bearer admin-secre", "Basic admin-secret", "admin-secret"} {
				status, _ := f.curl(strings.ToUpper(method), api.Prefix+regexp.MustCompile(`[{}]`).ReplaceAllString(path, ""), token, "")
				require.Equal(t, http.StatusUnauthorized, status, "%s %s with %q", method, path, token)
			}
		}
	}
	status, _ = f.curl("GET", "/api/v1/docs", bearer, "")
	require.Equal(t, http.StatusNotFound, status)
}

func TestBadRequestsAreExplainedAndChangeNothing(t *testing.T) {
	f := setUp(t)
	id := f.answer(f.order(1), refused)
	for _, c := range []struct {
		call, body string
		status     int
		says       string
	}{
		{"GET /runs?state=asleep", "", 422, "waiting"},
		{"GET /runs?class=x", "", 422, "bad_output"},
		{"GET /runs?stat=dead", "", 422, "stat"},
		{"GET /runs?limit=-1", "", 422, "limit"},
		{"GET /runs?cursor=abc", "", 422, "cursor"},
		{"GET /runs/nothing", "", 404, "no run"},
		{"GET /runs/hoa_slip_" + strings.Repeat("0", 32), "", 404, "no run"},
		{"POST /runs/%3E/dismiss", "", 404, "no run"},
		{"POST /runs/" + id + "/replay", `{"record": {"phone": "0912345678"`, 400, "JSON"},
		{"POST /runs/" + id + "/replay", `{"notdone": true, "record": {"phone": "0912345678"}}`, 422, "notdone"},
		{"POST /runs/" + id + "/replay", `{"record": [1]}`, 422, "object"},
		{"POST /runs/" + id + "/replay", `{"record": {"id": 2}}`, 409, "another key"},
		{"POST /runs/" + id + "/replay", `{"record": {"id": 1, "x": "` + strings.Repeat("x", 64<<10) + `"}}`, 413, "64 KiB"},
		{"POST /runs/" + id + "/confirm", `{"result": "` + strings.Repeat("x", 2<<20) + `"}`, 413, "result"},
		{"POST /runs/" + id + "/dismiss", `{"note": "` + strings.Repeat("x", 1001) + `"}`, 422, "note"},
		{"POST /runs/" + id + "/dismiss", `{"deaths": 7}`, 409, "has died again"},
		{"POST /runs/dismiss", "", 422, "shop"},
		{"POST /runs/dismiss", `{"shop": "hao"}`, 404, "hoa, mai"},
		{"POST /runs/dismiss", `{"shop": "hoa", "flow": "slips"}`, 404, "one of: slip"},
		{"POST /shops/hoa/destinations/ko/pause", "", 404, "kho"},
	} {
		method, path, _ := strings.Cut(c.call, " ")
		status, answer := f.curl(method, api.Prefix+path, bearer, c.body)
		require.Equal(t, c.status, status, "%s: %s", c.call, answer)
		require.Contains(t, answer, c.says, c.call)
		require.NotContains(t, answer, "0912345678")
	}
	require.Empty(t, f.stored(id).Decisions)

	status, answer := f.curl("POST", api.Prefix+"/runs/"+id+"/replay", bearer, "")
	require.Equal(t, http.StatusOK, status, answer)
	require.Equal(t, "admin", f.stored(id).Decisions[0].By)
}

func TestWithoutNATSListsAreStaleAndDecisionsFail(t *testing.T) {
	f := setUp(t)
	id := f.answer(f.order(1), refused)
	f.list(api.RunQuery{})
	f.Bus.Conn.Close()
	list, err := f.Runs(t.Context(), api.RunQuery{})
	require.NoError(t, err)
	require.True(t, list.Stale)
	require.Len(t, list.Runs, 1)
	_, err = f.Dismiss(t.Context(), id, api.Grounds{})
	requireRefusal(t, err, http.StatusServiceUnavailable, "NATS")
}

func TestReloadPassesOnForceAndTheRefusal(t *testing.T) {
	f := setUp(t)
	f.reload = func(force bool) error {
		if !force {
			return errors.New("motlan.yaml:7: the key has changed")
		}
		return nil
	}
	_, err := f.Client.Reload(t.Context(), api.Reload{})
	requireRefusal(t, err, http.StatusUnprocessableEntity, "motlan.yaml:7")
	done, err := f.Client.Reload(t.Context(), api.Reload{Force: true})
	require.NoError(t, err)
	require.Equal(t, api.Reloaded{Shops: 2, Flows: 1, Config: f.Config.Get().ID(), Changes: []api.ConfigChange{}}, done)
}
