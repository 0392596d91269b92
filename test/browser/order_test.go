//go:build browser

package browser

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// search types into the box on the list of orders, and presses Enter.
func (b *tab) search(text string) {
	b.Helper()
	b.clicks++
	b.do(chromedp.Clear(chromedp.CSS("[name=q]")))
	b.load(chromedp.SendKeys(chromedp.CSS("[name=q]"), text+"\r"))
}

func (b *tab) texts(selector string) []string {
	b.Helper()
	return evaluate[[]string](b, fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.innerText)`, selector))
}

// requireInView requires that nothing hides an element, with no scrolling.
func (b *tab) requireInView(selector string) {
	b.Helper()
	require.True(b, evaluate[bool](b, fmt.Sprintf(`(e => {
		const r = e.getBoundingClientRect()
		return scrollY == 0 && [r.top + 3, r.bottom - 3].every(y => e.contains(document.elementFromPoint(r.left + r.width / 2, y)))
	})(document.querySelector(%q))`, selector)), "%s is not on the first screen", selector)
}

// dong is a total as a Vietnamese page writes it.
func dong(o order) string { return fmt.Sprintf("%d.%03d\u00a0₫", o.Total()/1000, o.Total()%1000) }

func TestSeeingWhatWasSentAndWhatCameBack(t *testing.T) {
	doJob(t, func(b *tab, nth int) {
		o := newOrder("giay-xinh", 1036+nth)
		slip := b.site.Warehouse.Slips(o.Shop+"/slips", o.Key())[0].ID
		b.visit(b.pageOf(o, "stock-slip"))
		exchange := b.texts("#timeline .exchange")[0]
		require.Regexp(b, `POST /slips → 201 · [\d,]+.m?s`, exchange)
		require.Contains(b, exchange, o.Lines[1].SKU)
		require.Contains(b, exchange, slip)
		require.NotContains(b, evaluate[string](b, "document.documentElement.outerHTML"), o.Phone)

		b.press("Xem thông tin cá nhân")
		require.Contains(b, b.texts("#timeline .exchange")[0], o.Phone)
	})
}

func TestFixingOneSKU(t *testing.T) {
	doJob(t, func(b *tab, nth int) {
		o := newOrder(shopWrongSKU, 1043+nth)
		b.visit(b.pageOf(o, "stock-slip"))
		b.press("Sửa rồi chạy lại")
		require.Greater(b, evaluate[int](b, `document.querySelectorAll("form.correction input:not([type=hidden])").length`), 140)
		const first = "form.correction input:not([type=hidden])"
		require.Equal(b, mistyped, evaluate[string](b, `document.querySelector("`+first+`").value`))
		b.requireInView(first)
		b.requireInView(".save button")

		b.do(chromedp.SetValue(chromedp.CSS(".suspects input"), "KEM-0"))
		b.fill(".suspects input", "2")
		b.press("Lưu và chạy lại")
		require.Equal(b, b.pageOf(o, "stock-slip"), evaluate[string](b, "location.pathname"))
		require.Equal(b, []string{"Hàng › 2 › Mã hàng\t" + mistyped + "\tKEM-02"}, b.texts(".edits tbody tr"))
		b.site.AwaitRuns("flow=stock-slip&state=done&key="+o.Key(), 1)
		slips := b.site.Warehouse.Slips(o.Shop+"/slips", o.Key())
		require.Len(b, slips, 1)
		require.Equal(b, "KEM-02", slips[0].Items[1].SKU)
		if !strings.Contains(b.texts(".flash")[0], "ghi xong") { // the machine was too busy to write it at once
			b.visit(b.pageOf(o, "stock-slip"))
		}
		summary := b.texts("#order")[0]
		require.Contains(b, summary, slips[0].ID)
		require.Contains(b, summary, "KEM-02")
		require.NotContains(b, summary, mistyped)
		b.photograph("job-corrected-" + screens[nth].name)
	})
}

func TestFindingAnOrder(t *testing.T) {
	doJob(t, func(b *tab, _ int) {
		o := newOrder(shopDown, 1041)
		b.visit("/runs")
		b.search("+84 " + o.Phone[1:])
		require.NotContains(b, evaluate[string](b, "location.href"), o.Phone[4:])
		rows := b.texts("a.listed")
		require.Len(b, rows, 2, "a run in each flow")
		for _, row := range rows {
			require.Contains(b, row, dong(o))
			require.Contains(b, row, "***"+o.Phone[7:])
			require.NotContains(b, row, o.FirstName)
		}
		b.press("Phiếu xuất kho")
		b.sees("Đơn đang chờ vì “Kho hàng” bảo Motlan chờ")
		b.sees("Motlan sẽ tự thử lại lúc")
		b.Logf("from a phone number to why the order waits: %d clicks", b.clicks)
		b.press("Hóa đơn")
		slip := b.site.Warehouse.Slips(o.Shop+"/invoices", o.Key())[0].ID
		b.sees(slip)

		b.press("Đơn hàng")
		b.search(strings.ToLower(slip))
		require.Len(b, b.texts("a.listed"), 1)
		b.search(soldOut)
		require.Len(b, b.texts("a.listed"), 3+1, "one of the three has an invoice")
		b.unfold("Lọc theo ngày")
		b.do(chromedp.SetValue(chromedp.CSS("[name=flow]"), "invoice"),
			chromedp.SetValue(chromedp.CSS("[name=from]"), time.Now().AddDate(0, 0, -2).Format(time.DateOnly)))
		b.press("Lọc")
		require.Len(b, b.texts("a.listed"), 1)
	})
}

func TestSayingWhetherItIsInTheBooks(t *testing.T) {
	doJob(t, func(b *tab, nth int) {
		absent, present := newOrder(shopInDoubt, 1032+3*nth), newOrder(shopInDoubt, 1038+3*nth)
		invoices := func(o order) int { return len(b.site.Warehouse.Slips(o.Shop+"/invoices", o.Key())) }
		b.visit(b.pageOf(present, "invoice"))
		require.Equal(b, []string{dong(present)}, b.texts(".total"))
		b.requireInView(".total")
		b.requireInView("#order .items")
		require.Contains(b, b.texts(".decide .exchange")[0], fmt.Sprint(present.Total()))
		require.GreaterOrEqual(b, evaluate[float64](b, `document.querySelector(".risky").getBoundingClientRect().top -
			document.querySelector("[value=confirm]").getBoundingClientRect().bottom`), 40.0)
		b.press("Chưa có, gửi lại") // by mistake
		b.sees("“Kế toán” sẽ có hai phiếu")
		b.press("Quay lại, không gửi")
		b.press("Có rồi")
		b.site.AwaitRuns("flow=invoice&state=done&key="+present.Key(), 1)
		require.Equal(b, 1, invoices(present))

		b.visit(b.pageOf(absent, "invoice"))
		b.press("Chưa có, gửi lại")
		require.Zero(b, invoices(absent))
		b.press("Tôi đã kiểm tra. Gửi lại")
		b.site.Await("the invoice", func() bool { return invoices(absent) == 1 })
	})
}

func TestAnOrdersPagesFitBothScreensInBothLanguages(t *testing.T) {
	t.Parallel()
	b := atAgency(t, "operator", "*")
	refused, doubted := b.pageOf(newOrder(shopRenamed, 1107), "stock-slip"), b.pageOf(newOrder(shopInDoubt, 1044), "invoice")
	b.look("order", map[string]string{
		"found": "/runs?q=1042&flow=stock-slip", "none": "/events?q=9999", "refused": refused, "correct": refused + "/correct",
		"doubted": doubted, "resend": doubted + "/resend", "inbox": "/inbox?shop=" + shopInDoubt,
		"done": b.pageOf(newOrder("sach-hay", 1041), "stock-slip"), "waiting": b.pageOf(newOrder(shopDown, 1032), "stock-slip"),
	})
}
