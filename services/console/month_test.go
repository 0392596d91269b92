package console_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/monitor/alertstore"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/index"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func (f *fixture) report(month string) api.MonthlyReport {
	read := func() (api.MonthlyReport, error) {
		return f.MonthlyReport(f.Context(), "hoa", api.MonthQuery{Month: month})
	}
	return fresh(f, read, func(r api.MonthlyReport) bool { return r.Stale })
}

func TestAReportCountsOrdersInTheShopsMonthWithoutTheirEvents(t *testing.T) {
	t.Parallel()
	f := setUp(t, "flows: [slip]", "flows: [slip, bill]", "flows:\n  slip:",
		"flows:\n  bill: {name: Invoice, on: {source: web, events: [created]}, key: .id, steps: [{name: write, to: kho, path: /bills, body: .}]}\n  slip:")
	shop := f.Config.Get().Shops["hoa"]
	march := time.Date(2025, 3, 1, 0, 0, 0, 0, shop.Timezone.Location)
	place := func(key int, at time.Time, slip run.Reply) string {
		id := f.order(key)
		for i, id := range []string{id, strings.Replace(id, "_slip_", "_bill_", 1)} {
			f.change(id, func(r *pb.Run) { r.CreatedAt = timestamppb.New(at.Add(time.Duration(i) * time.Hour)) })
		}
		f.call(strings.Replace(id, "_slip_", "_bill_", 1), written)
		if f.call(id, slip); slip.Outcome == run.OK {
			f.call(id, written)
		}
		return id
	}
	place(1, march.Add(-time.Second), written) // its invoice is of March
	place(2, march, written)
	place(3, march.AddDate(0, 1, 0).Add(-time.Second), written) // and this one's of April
	place(4, march, refusedFor("no product K-4"))
	resolved := place(5, march, refusedFor("no product K-5"))
	f.change(resolved, func(r *pb.Run) { r.Death.At = timestamppb.New(time.Now().Add(-time.Hour)) })
	_, err := f.Replay(t.Context(), resolved, api.Replay{})
	require.NoError(t, err)
	f.deliver("mai", `{"id": 2}`)
	f.trimEvents()

	report := f.report("2025-03")
	orders := report.Orders
	require.Equal(t, api.OrderCounts{Orders: 4, Written: 2, Waiting: 1, InInbox: 1, NeededPerson: 2}, orders.OrderCounts)
	require.Equal(t, api.MonthFlow{Flow: "bill", Name: "Invoice", OrderCounts: api.OrderCounts{Orders: 4, Written: 4}}, orders.Flows[0])
	require.Equal(t, []int{3, 1}, []int{orders.Days[0].Orders, orders.Days[30].Orders})
	require.Equal(t, []int{1, 2, 1}, []int{len(orders.Causes), orders.Causes[0].Orders, orders.Resolved})
	require.InDelta(t, 3600, orders.MedianResolveSeconds, 120)
	require.Nil(t, report.Tally)
	require.Contains(t, f.hire("Vy", "viewer", "hoa").get("/report?month=2025-03").text, "Not known")

	rebuilt, err := index.Open(t.TempDir())
	require.NoError(t, err)
	following, stop := context.WithCancel(t.Context())
	followed := make(chan error)
	go func() { followed <- rebuilt.Follow(following, f.Bus, f.Options.Log) }()
	require.NoError(t, rebuilt.CatchUp(t.Context()))
	want, _ := f.Index.OrderRuns(t.Context(), "hoa", report.From, report.To)
	got, _ := rebuilt.OrderRuns(t.Context(), "hoa", report.From, report.To)
	hours, _ := rebuilt.Hours(t.Context(), []string{"hoa"}, march)
	stop()
	require.NoError(t, <-followed)
	require.NoError(t, rebuilt.Close())
	describe := func(runs []index.OrderRun) (lines []string) {
		for _, r := range runs {
			lines = append(lines, fmt.Sprint(r.OrderID, r.FirstAt, r.Flow, r.State, r.StopClass, r.StopReason.Key(), r.ResolvedIn))
		}
		return lines
	}
	require.Len(t, got, 8)
	require.ElementsMatch(t, describe(want), describe(got))
	require.Equal(t, []int{3, 2}, []int{hours[0].Orders, hours[0].ManualOrders})
	require.Zero(t, hours[1].Orders, "the invoices are no new orders")

	_, err = f.Bus.MarkTrimmed(t.Context(), func(mark *pb.Trimmed) bool { mark.Reach = timestamppb.New(march); return true })
	require.NoError(t, err)
	require.Nil(t, f.report("2025-03").Orders)
	_, err = f.MonthlyReport(t.Context(), "hoa", api.MonthQuery{Month: "3/2025"})
	requireRefusal(t, err, http.StatusUnprocessableEntity, "2027-03")
}

func TestAReportHasTheMonthsPartOfTheTallies(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	shop := f.Config.Get().Shops["hoa"]
	now := time.Now().In(shop.Timezone.Location)
	first := time.Date(now.Year(), now.Month()-1, 1, 0, 0, 0, 0, now.Location())
	month := first.Format("2006-01")
	require.NoError(t, f.Stores.Alerts.Update(t.Context(), alertstore.TallyKey(shop), func(m *pb.Memo) bool {
		m.Tally = &pb.Tally{
			Since:   timestamppb.New(first.Add(-24 * time.Hour)),
			Costs:   map[string]*pb.Costs{"kho": {Months: []*pb.Spending{{Day: month, Calls: 3, Money: 600}}}},
			Outages: []*pb.Outage{{Destination: "kho", Since: timestamppb.New(first.Add(-time.Hour)), Until: timestamppb.New(first.Add(time.Minute))}},
		}
		return true
	}))
	var copies bus.CopyCounter
	for _, at := range []time.Time{first.Add(-time.Second), first, first} {
		copies.Count(shop, at)
	}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	copies.Keep(stopped, f.Bus, f.Options.Log)

	report := f.report(month)
	require.Zero(t, report.CountedSince)
	require.Equal(t, []api.MonthCost{{Destination: "kho", Name: "kho", Calls: 3, Money: 600}}, report.Tally.Costs)
	require.Equal(t, []int{2, 60}, []int{report.Tally.Copies, int(report.Tally.Outages[0].Seconds)})
	require.NotZero(t, f.report(first.AddDate(0, -1, 0).Format("2006-01")).CountedSince)
}

func TestAnExportKeepsTextAsTextAndHasItsFilters(t *testing.T) {
	t.Parallel()
	f := setUp(t, "label: .name", "label: .name\n    show: [.name]")
	for key, label := range []string{"=1+1", "0901", "other"} {
		id := f.deliver("hoa", fmt.Sprintf(`{"id": %d, "name": %q, "total": 435000, "customer": {"phone": "0912345678"}}`, key, label))
		if label != "other" {
			f.call(f.call(id, run.Reply{Outcome: run.OK, Result: `{"code":"000123"}`}), written)
		}
	}
	f.call(f.call(f.sell("mai", 1), written), written)
	vy := f.hire("Vy", "viewer", "hoa")
	book, err := excelize.OpenReader(strings.NewReader(vy.get("/runs/export.xlsx?state=done").text))
	require.NoError(t, err)
	defer book.Close()
	rows, err := book.GetRows("Sheet1")
	require.NoError(t, err)
	require.Len(t, rows, 3)
	require.Equal(t, []string{"Slip numbers", "0901", "=1+1", "435000", "000123"}, []string{rows[0][8], rows[1][2], rows[2][2], rows[1][6], rows[1][8]})
	require.Equal(t, f.list(api.RunQuery{Key: "0"}).Runs[0].CreatedAt.In(f.Config.Get().Shops["hoa"].Timezone.Location).Format("2006-01-02 15"), rows[2][4][:13])
	formula, err := book.GetCellFormula("Sheet1", "C3")
	require.NoError(t, err)
	require.Empty(t, formula)

	for who, lines := range map[*api.Client]int{&f.Client: 5, new(vy.client()): 1} { // a viewer cannot search by buyer
		var file bytes.Buffer
		require.NoError(t, who.Export(t.Context(), api.ExportQuery{RunQuery: api.RunQuery{Q: "0912345678"}}, func(r io.Reader) error {
			_, err := file.ReadFrom(r)
			return err
		}))
		require.Equal(t, lines, strings.Count(file.String(), "\r\n"))
		require.NotContains(t, file.String(), "912345678")
	}
}
