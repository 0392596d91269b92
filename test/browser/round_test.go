//go:build browser

package browser

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
)

func TestTheMorningRound(t *testing.T) {
	t.Parallel()
	for _, s := range screens {
		t.Run(s.name, func(t *testing.T) {
			b := openTab(t)
			b.do(chromedp.EmulateViewport(s.width, s.height))
			b.haveANight()
			b.choosePassword()
			b.do(chromedp.Click(chromedp.CSS(".account summary")))
			b.press("Đăng xuất")

			b.visit("/runs") // by keyboard, and on to where she was going
			b.fill("[name=name]", "lan")
			b.load(chromedp.KeyEvent("\t" + password + "\r"))
			b.load(chromedp.SendKeys(chromedp.CSS("[name=q]"), "1001\r"))
			b.press("#1001")
			b.sees("Số lượng phải lớn hơn 0")
			b.press("Sửa rồi chạy lại")
			b.do(chromedp.SetValue(chromedp.Search(`//label[contains(., "Số lượng")]/input`), "3"))
			b.unfold("Thêm ghi chú")
			b.fill("[name=note]", "khách đặt 3")
			b.press("Lưu và chạy lại")
			b.sees("Lan sửa đơn và cho chạy lại")
			b.site.AwaitState("1001", "done")
			require.JSONEq(t, `{"order": 1001, "items": [{"sku": "SON-01", "quantity": 3}], "phone": "0901234567"}`,
				b.site.Warehouse.Requests()[1].Body)

			b.press("Cần xử lý")
			b.sees("Phiếu của đơn #1002 đã có trong “kho” chưa?")
			b.press("Có rồi")
			b.sees("Xong hết rồi")

			b.press("Tổng quan")
			b.load(chromedp.Click(chromedp.CSS("a.shop")))
			b.press("Tạm dừng")
			b.site.Send(standin.NewOrder(1003).Created())
			b.site.AwaitRuns("key=1003", 1)
			b.press("Cần xử lý")
			b.sees("1 đơn đang chờ")
			require.Empty(t, b.site.Warehouse.Slips("slips", "1003"))
			b.press("Chạy tiếp")
			b.site.RequireOnce(1001, 1003)
		})
	}
}
