//go:build browser

package browser

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

func TestTrustingTheInbox(t *testing.T) {
	doJob(t, func(b *tab, _ int) {
		for shop, text := range map[string]string{shopDown: "12 đơn đang chờ", shopOldSecret: "Đang giữ 12 yêu cầu"} {
			b.visit("/inbox?shop=" + shop)
			b.sees(text)
			require.NotContains(b, evaluate[string](b, "document.body.innerText"), "Xong hết rồi")
		}
		b.visit("/inbox?shop=" + shopOldSecret)
		b.press("Kiểm tra lại")
		b.sees("Đang giữ 12 yêu cầu") // the secret is still the wrong one
		b.visit("/inbox?shop=sach-hay")
		b.sees("Xong hết rồi")
	})
}

func TestTheRoundOfThirtyShops(t *testing.T) {
	doJob(t, func(b *tab, _ int) {
		b.visit("/")
		worst := evaluate[[]string](b, `[...document.querySelectorAll(".round > a")].slice(0, 3).map(a => a.pathname)`)
		require.Subset(b, []string{"/shops/" + shopKeyGone, "/shops/" + shopOldSecret, "/shops/" + shopDown}, worst)
		require.True(b, evaluate[bool](b, `document.querySelectorAll(".round > a")[4].getBoundingClientRect().bottom < innerHeight - 60`),
			"five troubled shops fit above the navigation")
		b.sees("cửa hàng đang ổn")
		number := func(selector string) float64 {
			return evaluate[float64](b, `parseFloat(document.querySelector("`+selector+`").textContent.replace(",", "."))`)
		}
		require.InDelta(b, 100*number(".legend .manual")/number(".legend .all"), number("div.figure strong"), 0.06, "the figure and the chart")
		b.clicks++
		b.load(chromedp.Click(chromedp.CSS(`.round > a[href$="` + shopDown + `"]`)))
		b.sees("“Kho hàng” yêu cầu chờ")
		b.sees("/hooks/" + shopDown + "/web")
	})
}

func TestGivingAClientALoginAndTakingItBack(t *testing.T) {
	doJobAs(t, "admin", func(b *tab, nth int) {
		name := fmt.Sprint("Khách ", nth)
		b.visit("/users")
		b.unfold("Thêm người dùng")
		b.fill("[name=name]", name)
		b.clicks++
		b.do(chromedp.Click(chromedp.CSS(`[name=shops][value=giay-xinh]`)))
		b.press("Thêm và tạo đường dẫn")
		_, code, _ := strings.Cut(evaluate[string](b, `document.querySelector(".copy").innerText`), "/welcome/")
		client := newTab(t, b.site)
		client.visit("/welcome/" + code)
		client.sees("Đặt mật khẩu")

		b.clicks++
		b.load(chromedp.Click(chromedp.CSS(`form[aria-label="` + name + `"] .danger`)))
		b.sees("Đã khoá " + name)
		client.visit("/welcome/" + code)
		require.NotContains(b, evaluate[string](client, "document.body.innerText"), "Đặt mật khẩu")
	})
}

func TestFindingWhichConfigAnOrderUsed(t *testing.T) {
	doJob(t, func(b *tab, _ int) {
		b.visit(b.pageOf(newOrder("sach-hay", firstOrder), "stock-slip"))
		b.clicks++
		b.load(chromedp.Click(chromedp.CSS(`a[href*="config="]`)))
		b.sees("Motlan khởi động với cấu hình mới")
	})
}

func TestHoldingAClientWhoLeaves(t *testing.T) {
	doJob(t, func(b *tab, nth int) {
		b.visit("/shops/" + []string{"xe-dap", "van-phong"}[nth])
		b.unfold("Dừng cả cửa hàng")
		b.fill("[name=note]", "hết hợp đồng")
		b.press("Dừng tất cả")
		b.sees("Cả cửa hàng đang tạm dừng")
		b.press("Chạy tiếp")
		b.load(chromedp.Click(chromedp.CSS(`main a[href^="/history"]`)))
		b.sees("hết hợp đồng")
		b.sees("cho cả cửa hàng chạy tiếp")
	})
}

func TestTheRoundsPagesFitBothScreens(t *testing.T) {
	t.Parallel()
	b := atAgency(t, "admin", "*")
	b.site.Post("/reload", "")
	b.look("agency", map[string]string{
		"overview": "/", "troubles": "/inbox?shop=" + shopKeyGone, "shop": "/shops/" + shopOldSecret, "history": "/history", "users": "/users",
	})
}
