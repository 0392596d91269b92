package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/exchange"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/index"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const sale = `{"id": %d, "name": "#DH%[1]d", "total": 435000, "currency": "vnd", "memo": "KEM-9", "quantity": 1,
	"customer": {"name": "Trần Thị Mai", "phone": "0912 345 678", "email": "Mai@example.vn"},
	"items": [{"sku": "SON-01", "title": "Son", "qty": 1, "id": 8}, {"sku": "KEM-99", "title": "Kem", "qty": 2, "grams": 9}]}`

func (f *fixture) sell(shop string, key int) string { return f.deliver(shop, fmt.Sprintf(sale, key)) }

// claim stores the intent for a run's next write, as the writer does, and returns what is then sent.
func claim(f *fixture, r *pb.Run) (flow.Flow, run.AttemptEnd) {
	of, _ := flow.Of(f.Config.Get(), r)
	work := of.Evaluator().Work(r, time.Now())
	prepared, request := destination.PrepareWork(work)
	intent := &pb.Intent{Claim: "claim", RequestHash: request.Hash, At: timestamppb.Now()}
	run.Claim(r, intent)
	run.Current(r).Pending = work.Sent()
	return of, run.AttemptEnd{Unit: work.Unit, Intent: intent, Exchange: prepared.Call.Exchange()}
}

func play(f *fixture, r *pb.Run, reply run.Reply) {
	of, end := claim(f, r)
	if !reply.Reason.IsZero() {
		reply.Reason = of.Masker(flow.Stored(r.Input.Record)).Phrase(reply.Reason)
	}
	end.Reply, end.Exchange.Reply, end.Exchange.TookMs = reply, reply.Refusal+reply.Result, 7
	exchange.Clean(end.Exchange, strings.NewReplacer())
	run.Record(r, of.Plan(), of.Policy(of.CallOf(r, end.Unit)), end, time.Now())
}

// call is answer, with the exchange kept.
func (f *fixture) call(id string, reply run.Reply) string {
	return f.change(id, func(r *pb.Run) { play(f, r, reply) })
}

func (f *fixture) change(id string, edit func(*pb.Run)) string {
	_, err := f.Ledger.Change(f.Context(), id, func(r *pb.Run) error { edit(r); return nil })
	require.NoError(f, err)
	return id
}

func refusedFor(message string) run.Reply {
	return run.Reply{
		Outcome: run.Failed, Status: 422, Refusal: fmt.Sprintf(`{"error":%q}`, message),
		Reason: phrase.New("reply.answered", "Status", 422, "Body", message, run.Said, message),
	}
}

const sendsItems = `path: '/slips/\(.id)', body: {items: "[.items[] | {sku, qty}]", phone: .customer.phone}}`

func TestAnExchangeAndACorrectionAreShownUntilTheEventGoes(t *testing.T) {
	t.Parallel()
	f := setUp(t, "path: /slips, body: .}", sendsItems)
	id := f.call(f.sell("hoa", 1042), refusedFor("no product KEM-99 for 0912 345 678"))
	r := f.show(id)
	x := r.Steps[0].Attempts[0].Exchange
	require.Equal(t, "POST /slips/1042 7", fmt.Sprint(x.Method, " ", x.Path, " ", x.DurationMs))
	require.JSONEq(t, `{"items": [{"sku": "SON-01", "qty": 1}, {"sku": "KEM-99", "qty": 2}], "phone": "***"}`, string(x.Request))
	require.JSONEq(t, `{"error": "no product KEM-99 for ***"}`, string(x.Reply))

	corrected := strings.NewReplacer("KEM-99", "KEM-09", `"phone":"***"`, `"phone":"0987654321"`).Replace(string(r.Record))
	_, err := f.replayWith(id, corrected)
	require.NoError(t, err)
	f.call(f.call(id, run.Reply{Outcome: run.OK, Status: 201, Result: `{"code":"PX-7"}`}), written)
	edits := func(r api.RunDetail) (list []string) {
		for _, e := range r.Decisions[0].Edits {
			list = append(list, fmt.Sprintf("%s %s %s", strings.Join(e.Path, "."), e.Before, e.After))
		}
		return list
	}
	r = f.show(id)
	require.Equal(t, []string{`customer.phone "***" "***"`, `items.2.sku "KEM-99" "KEM-09"`}, edits(r))
	require.Equal(t, []api.Line{{SKU: "SON-01", Quantity: "1"}, {SKU: "KEM-09", Quantity: "2"}}, r.Lines, "a masked title is left out")
	require.Equal(t, []string{"435000", "VND", "T.T.M. ***321", "PX-7"}, []string{r.Total, r.Currency, r.Buyer, r.Slips[0]})
	r, err = f.Reveal(t.Context(), id, api.Remark{})
	require.NoError(t, err)
	require.Equal(t, `customer.phone "0912 345 678" "0987654321"`, edits(r)[0])
	require.Contains(t, string(r.Steps[0].Attempts[1].Exchange.Request), "0987654321")

	f.trimEvents()
	r, err = f.Reveal(t.Context(), id, api.Remark{})
	require.NoError(t, err)
	require.Nil(t, r.Steps[0].Attempts[1].Exchange)
	require.Empty(t, edits(r))
	require.Equal(t, []string{"435000", "", "PX-7"}, []string{r.Total, r.Buyer, r.Slips[0]})
	stored := f.stored(id)
	require.True(t, run.DropShown(stored))
	require.NotRegexp(t, `912 ?345 ?678|987654321|example|T\.T`, stored.String())
	require.False(t, run.DropShown(stored))
}

func TestTheExchangesOfManyItemsShareOneRoom(t *testing.T) {
	t.Parallel()
	const items = 200
	f := setUp(t, "path: /slips, body: .}", `each: "range(200)", item_key: $item, path: /moves, body: {a: '[range(500)]'}}`)
	r := f.stored(f.order(1))
	for r.Job.Step == "write" {
		play(f, r, run.Reply{Outcome: run.OK, Result: "{}"})
	}
	with := proto.Size(r)
	require.Len(t, r.Steps[0].Items, items)
	require.Equal(t, "/moves", r.Steps[0].Items[items-1].Attempts[0].Exchange.Path)
	run.DropShown(r)
	require.InDelta(t, exchange.StepRoom, with-proto.Size(r), 30*items)
}

func TestACorrectionStartsAtWhatTheRefusalPointsTo(t *testing.T) {
	t.Parallel()
	f := setUp(t, "path: /slips, body: .}", sendsItems, "check: .quantity != 0", `value: ".items[].qty", is: "gt=0"`)
	dotted := func(paths [][]string) (list []string) {
		for _, path := range paths {
			list = append(list, strings.Join(path, "."))
		}
		return list
	}
	for key, c := range []struct {
		said string
		want []string
	}{
		{"no product KEM-99.", []string{"items.1.sku"}},
		{"0912 345 678 is not a mobile", []string{"customer.phone"}},
		{"KEM-9 is unknown", []string{"memo"}},
		{"a sku is unknown", []string{"items.0.sku", "items.1.sku"}},
		{"closed today", nil},
	} {
		r := f.show(f.call(f.sell("hoa", key), refusedFor(c.said)))
		require.Equal(t, c.want, dotted(r.Suspects), c.said)
	}
	id := f.deliver("hoa", strings.Replace(fmt.Sprintf(sale, 7), `"qty": 2`, `"qty": 0`, 1))
	r := f.show(id)
	require.Equal(t, []string{"items.1.qty"}, dotted(r.Suspects))
	require.Equal(t, []string{"customer.phone", "id", "items.0.qty", "items.0.sku", "items.1.sku"}, dotted(r.Read))

	page := f.hire("Lan", "operator", "hoa").get("/runs/" + id + "/correct").text
	require.Equal(t, "Items › 2 › qty", regexp.MustCompile(`<label>(.*?)<input name="f`).FindStringSubmatch(page)[1])
}

func TestOneBoxFindsAnOrderWithinTheCallersShopsAndRole(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	f.call(f.sell("hoa", 1), run.Reply{Outcome: run.OK, Result: `{"code":"0","data":{"id":88,"invoice_no":"C27-0042"}}`})
	f.sell("mai", 2)
	f.order(3)
	operator, viewer := f.hire("Lan", "operator", "hoa"), f.hire("Vy", "viewer", "hoa", "mai")
	found := func(c api.Client, q api.RunQuery) string {
		list := fresh(f, func() (api.RunList, error) { return c.Runs(t.Context(), q) }, func(l api.RunList) bool { return l.Stale })
		var keys []string
		for _, r := range list.Runs {
			keys = append(keys, r.Key)
		}
		return strings.TrimSpace(strings.Join(keys, " ") + " " + list.ByBuyer)
	}
	for text, want := range map[string][3]string{ // for an admin, the operator and the viewer
		"c27-0042":        {"1", "1", "1"},
		"kem-99":          {"2 1", "1", "2 1"},
		"KEM-9":           {"", "", ""},
		"3":               {"3", "3", "3"},
		"+84912345678":    {"2 1 recorded", "1 recorded", "refused"},
		"mai@EXAMPLE.vn ": {"2 1 recorded", "1 recorded", "refused"}, //nolint:gocritic // as it is pasted
		"0912345679":      {"recorded", "recorded", "refused"},
		"912345":          {"", "", ""},
	} {
		q := api.RunQuery{Q: text}
		require.Equal(t, want, [3]string{found(f.Client, q), found(operator.client(), q), found(viewer.client(), q)}, text)
	}
	require.Equal(t, "recorded", found(operator.client(), api.RunQuery{Q: "0912345678", Shop: "mai"}))
	require.Empty(t, found(f.Client, api.RunQuery{Q: "C27-0042", Whole: true}), "a decision names no run by its slip")

	zone := f.Config.Get().Shops["hoa"].Timezone.Location
	created := f.list(api.RunQuery{Key: "1"}).Runs[0].CreatedAt.In(zone)
	day := func(offset int) string { return created.AddDate(0, 0, offset).Format(time.DateOnly) }
	require.Equal(t, "1", found(viewer.client(), api.RunQuery{Q: "dh1", Flow: "slip", From: day(0), To: day(0)}))
	for _, q := range []api.RunQuery{{From: day(2)}, {To: day(-1)}, {Q: "dh1", From: day(1)}, {Flow: "slip", To: day(-1)}, {Flow: "other"}} {
		require.Empty(t, found(viewer.client(), q), "%+v", q)
	}
	_, err := f.Runs(t.Context(), api.RunQuery{From: "1/3/2027"})
	requireRefusal(t, err, http.StatusUnprocessableEntity, "2027-03-01")

	page := operator.post("/search", url.Values{"q": {"0912 345 678"}, "in": {"events"}})
	require.Regexp(t, `^/runs\?buyer=[\w-]+$`, page.at)
	require.Contains(t, page.text, "#DH1")
	require.Contains(t, page.text, "your name was recorded")
	require.Contains(t, viewer.get(page.at).text, "another session")
	for _, text := range []string{"Nguyễn Thị Lan", "lan", "12 Lê Lợi", "079123456789", "0912 345", "lan@example"} {
		for _, list := range []string{"runs", "events"} {
			page := viewer.post("/search", url.Values{"q": {text}, "in": {list}})
			require.Regexp(t, `^/`+list+`\?buyer=[\w-]+$`, page.at, text)
			require.Contains(t, page.text, text)
		}
	}
	require.Equal(t, "/runs?q=DH1", viewer.post("/search", url.Values{"q": {"DH1"}}).at)
	require.NotContains(t, operator.get("/events?q=kem-99").text, "never arrived")

	files, err := filepath.Glob(filepath.Join(f.Config.Get().Server.DataDir, index.FileName+"*"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		require.NotRegexp(t, `912345678|example\.vn`, string(data))
	}
}

func TestAnOrderNamesItsOtherRunsAndWhatItWaitsFor(t *testing.T) {
	t.Parallel()
	f := setUp(t, "flows: [slip]", "flows: [slip, bill]", "\nflows:\n",
		"\nflows:\n  bill: {on: {source: web, events: [created]}, key: .id, steps: [{name: b, to: kho, path: /bills, body: .}]}\n")
	id := f.sell("hoa", 1)
	f.sell("hoa", 2)
	f.sell("mai", 1)
	f.status()
	r := f.show(id)
	require.Len(t, r.Related, 1)
	require.Equal(t, []string{"hoa", "1"}, []string{r.Related[0].Shop, r.Related[0].Key})
	require.NotEqual(t, r.Flow, r.Related[0].Flow)
	require.WithinDuration(t, r.CreatedAt.Add(24*time.Hour), r.GivesUpAt, time.Minute)

	_, err := f.Pause(t.Context(), "hoa", "kho", api.Remark{Note: "stocktaking"})
	require.NoError(t, err)
	require.Zero(t, f.show(id).GivesUpAt)
	page := f.hire("Vy", "viewer", "hoa").get("/runs/" + id).text
	require.Contains(t, page, "It is waiting because “kho” is paused")
	require.Contains(t, page, "stocktaking")
}

func TestTheQuestionShowsWhatWasSentAndNoAsksAgain(t *testing.T) {
	t.Parallel()
	f := setUp(t, "path: /slips, body: .}", sendsItems)
	answered := f.call(f.sell("hoa", 1), lost)
	crashed := f.change(f.sell("hoa", 2), func(r *pb.Run) {
		claim(f, r)
		run.Kill(r, run.ClassUnknown, lost.Reason, time.Now())
	})
	for _, id := range []string{answered, crashed} {
		require.Contains(t, string(f.show(id).InDoubt.Request), "KEM-99")
	}
	f.status()
	lan := f.hire("Lan", "operator", "hoa")
	for _, path := range []string{"/inbox", "/runs/" + answered} {
		page := lan.get(path).text
		require.Contains(t, page, "KEM-99")
		require.Contains(t, page, "435,000")
		require.NotContains(t, page, `value="not_done"`)
	}
	page := lan.get("/runs/" + answered + "/resend").text
	require.Contains(t, page, "“kho” will have two")
	require.Contains(t, page, `value="not_done"`)
	require.Equal(t, run.Dead, f.stored(answered).State)

	f.edit()
	require.NotNil(t, f.show(answered).InDoubt)
	require.Nil(t, f.show(crashed).InDoubt, "the flow would now send something else")
}
