package faults_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
	"github.com/motlan/motlan/test/internal/rig"
)

// Four spellings of ĐỀ-Ừ.
const (
	composedKey   = "Đ\u1ec0-\u1eea"
	decomposedKey = "ĐE\u0302\u0300-U\u031b\u0300"
	windowsKey    = "Đ\u00ca\u0300-\u01af\u0300"
	mixedKey      = "Đ\u1ec0-U\u031b\u0300"
)

// orderWith announces an order that has these fields besides its id.
func orderWith(id int, fields string) standin.Webhook {
	return standin.Webhook{Topic: "orders/create", Body: fmt.Appendf(nil, `{"id":%d,%s}`, id, fields)}
}

func orderCoded(id int, code string) standin.Webhook { return orderWith(id, `"code":"`+code+`"`) }

func TestEverySpellingOfAKeyIsWrittenOnce(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, slipFlow("key: .code"), `
shops: {hoa-my: {flows: [stock-slip, typed]}}
flows:
  typed:
    on: {source: web, events: [orders/create]}
    key: .code | ascii_downcase
    steps: [{name: slip, to: kho, path: /typed, body: {order: .id}}]`)
	site.Serve()
	for _, code := range []string{decomposedKey, composedKey, windowsKey, mixedKey} {
		site.Send(orderCoded(1, code))
	}
	site.RequireOnce(1, 1)
	require.Len(t, site.Warehouse.Slips("typed", "1"), 1)
}

// storeAsSent puts a run in the ledger as the first release did: under its key as it was sent. It is done, or refused.
func storeAsSent(t *testing.T, site *rig.Site, id int, code string, refusal *run.Refusal) *pb.Run {
	t.Helper()
	r, _ := run.Open(run.Arrival{
		Shop: "hoa-my", Flow: "stock-slip", Key: run.Key{Text: code, Kind: run.PlainKey}, Refusal: refusal,
		Input: &pb.Input{Source: "web", EventType: "orders/create", Record: string(orderCoded(id, code).Body), ReceivedAt: timestamppb.Now()},
	}, time.Now())
	r.Format, r.UpdatedAt = 1, r.CreatedAt
	data, err := protojson.MarshalOptions{UseProtoNames: true}.Marshal(r)
	require.NoError(t, err)
	runs, err := site.JetStream().KeyValue(t.Context(), "RUNS")
	require.NoError(t, err)
	_, err = runs.Put(t.Context(), run.LedgerKey(r.Id), data)
	require.NoError(t, err)
	return r
}

func TestARunStoredUnderAnotherSpellingIsFound(t *testing.T) {
	t.Parallel()
	lists := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"rows":[%s,%s,%[2]s]}`, orderCoded(1, composedKey+"1").Body, orderCoded(2, composedKey+"2").Body)
	}))
	t.Cleanup(lists.Close)
	site := rig.New(t, rig.Shop, `shops: {hoa-my: {destinations: {lists: {type: http, url: "`+lists.URL+`"}}}}`,
		slipFlow(`key: .code, reconcile: {grace: 50ms, backfill: true, source: {to: lists, path: /orders, items: .rows}, `+
			`target: {to: lists, path: /slips, items: .rows, key: .code}}`))
	site.Serve()
	storeAsSent(t, site, 1, decomposedKey+"1", nil)
	storeAsSent(t, site, 2, windowsKey+"2", nil)
	storeAsSent(t, site, 3, mixedKey+"3", nil)
	dead := storeAsSent(t, site, 4, mixedKey+"4", &run.Refusal{Class: run.ClassBusiness, Reason: phrase.Verbatim("no stock")})

	site.Send(orderCoded(1, composedKey+"1"))
	site.Send(orderCoded(2, decomposedKey+"2"))
	site.Send(orderCoded(3, mixedKey+"3"))
	site.AwaitIdle()
	require.Zero(t, rig.TotalSlips(site.Warehouse), "resends")

	out := site.MustRun("events", "rerun", "hoa-my", "stock-slip", "--since", "1h")
	site.Await("the orders to be older than grace", func() bool {
		out, _ = site.Motlan("reconcile", "hoa-my", "stock-slip") // it fails, since the target has order 2 twice
		return strings.Contains(out, "2 order(s) checked")
	})
	require.Regexp(t, `Duplicated.*2\n`, out)
	require.NotContains(t, out, "Absent")
	site.AwaitIdle()
	require.Zero(t, rig.TotalSlips(site.Warehouse), "a rerun and a backfill")

	require.Equal(t, dead.Id, site.AwaitRuns("key="+url.QueryEscape(composedKey+"4"), 1)[0].ID)
	site.Post("/runs/"+dead.Id+"/replay", "{}")
	site.AwaitState(mixedKey+"4", "done")
	site.RequireOnce(4, 4)

	site.Send(orderWith(1, `"code":null`))
	keyless := site.AwaitRuns("state=dead", 1)[0]
	site.Post("/runs/"+keyless.ID+"/replay", `{"record":`+string(orderCoded(1, composedKey+"1").Body)+`}`)
	site.AwaitIdle()
	require.Equal(t, 1, rig.TotalSlips(site.Warehouse), "a keyless replay")
}

func TestAnOrderWhoseLabelFailsIsWritten(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, slipFlow("label: .name.short"))
	site.Serve()
	site.SendOrders("hoa-my", 1, 1)
	site.RequireOnce(1, 1)
	require.Equal(t, "1", site.AwaitState("1", "done").Label)
}

func TestARequiredValueThatIsFalseWritesNothing(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, slipFlow("rules: [{value: .success, is: required}]"))
	site.Serve()
	for id, success := range []string{`false`, `"false"`, `true`} {
		site.Send(orderWith(id+1, `"success":`+success))
	}
	site.RequireOnce(3, 3)
	require.Equal(t, 1, rig.TotalSlips(site.Warehouse))
}
