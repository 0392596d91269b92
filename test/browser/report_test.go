//go:build browser

package browser

import (
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// The screens take turns, since there is one group: the phone corrects the half that the desktop has left.
func TestClearingSixtyDeadLetters(t *testing.T) {
	t.Parallel()
	for nth, s := range screens {
		b := atAgency(t, "operator", shopRenamed)
		b.do(chromedp.EmulateViewport(s.width, s.height))
		if nth == 0 {
			b.visit("/inbox")
			link := func(to string) string {
				return evaluate[string](b, `document.querySelector("a[href^='`+to+`']").getAttribute("href")`)
			}
			b.look("group", map[string]string{"inbox": "/inbox", "correct": link("/inbox/correct"), "replay": link("/inbox/replay")})
			b.visit("/language/vi")
			b.do(chromedp.EmulateViewport(s.width, s.height))
		}
		b.clicks, b.heights = 0, nil
		b.visit("/inbox")
		require.ElementsMatch(t, []string{"Nơi nhận báo: “Không có mã hàng " + discontinued + "”", "Nơi nhận báo: “Hết hàng: " + soldOut + "”"},
			b.texts(".cause .why"))
		b.press([]string{"Sửa cả 60 đơn", "Sửa cả 30 đơn"}[nth])
		require.Equal(t, discontinued, evaluate[string](b, `document.querySelector("[name=from]").value`))
		b.fill("[name=to]", "BANH-MOI")
		b.press("Xem trước")
		require.Empty(t, evaluate[[]string](b, flaws))
		b.requireInView(".replacement")
		b.requireInView(".save button")
		b.photograph("group-preview-vi-" + s.name)
		evaluate[bool](b, `[...document.querySelectorAll("[name=run]")].slice(30).every(box => !(box.checked = false))`)
		b.press("Sửa và chạy lại")
		b.sees("Đã sửa và cho chạy lại 30 đơn.")
		t.Logf("at %d px: %d clicks; pages: %s", s.width, b.clicks, strings.Join(b.heights, ", "))

		result := evaluate[string](b, "location.pathname + location.search")
		b.site.AwaitRuns("flow=stock-slip&state=done&q=BANH-MOI", 30*(nth+1))
		b.visit(result)
		require.Equal(t, []string{"30", "0", "0"}, b.texts(".tile strong"))
		if nth == 1 {
			b.look("group", map[string]string{"result": result})
		}
	}
	for _, o := range ordersOf(shopRenamed)[15:75] {
		require.Len(t, agency.For(t).Warehouse.Slips(o.Shop+"/slips", o.Key()), 1)
	}
}

func TestTheMonthlyReport(t *testing.T) {
	doJob(t, func(b *tab, nth int) {
		const shop = shopKeyGone
		b.visit("/report")
		b.press("Cà phê Ban Mê")
		figures := b.texts(".tile strong")
		require.Equal(b, []string{"15", "15"}, []string{figures[0], figures[3]}, "15 orders in two flows")
		b.sees("API key đã hết hạn")
		b.sees("Phiếu xuất kho")
		export := evaluate[string](b, `document.querySelector(".downloads a").search`)
		require.Contains(b, export, "shop="+shop)
		if nth == 1 {
			return
		}
		clicks, heights := b.clicks, b.heights
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
		require.NoError(b, err)
		require.NotContains(b, evaluate[string](b, "document.body.innerText"), "Tháng trước")
		_, err = chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{})
		require.NoError(b, err)
		b.look("month", map[string]string{"shops": "/report", "report": "/report?shop=" + shop, "down": "/report?shop=" + shopDown, "orders": "/runs?shop=" + shop + "&flow=invoice"})
		b.clicks, b.heights = clicks, heights
	})
}

func TestReadingAnAlertInEitherLanguage(t *testing.T) {
	doJob(t, func(b *tab, nth int) {
		b.site.Await("the shop's alert", func() bool { return strings.Contains(b.site.MustRun("alerts"), "motlan runs --shop "+shopKeyGone) })
		b.visit("/language/" + []string{"en", "vi"}[nth])
		b.heights = nil
		b.visit("/inbox?shop=" + shopKeyGone)
		text := evaluate[string](b, "document.body.textContent")
		require.Contains(b, text, []string{"open “Inbox”", "mở mục “Cần xử lý”"}[nth])
		require.NotContains(b, text, "motlan runs")
	})
}
