package outside

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

// GHTK stands in for Giao Hàng Tiết Kiệm. It refuses a repeated order.id inside a 200, and names the first label.
type GHTK struct{ carrier }

// NewGHTK starts a carrier with no shipments.
func NewGHTK(tb testing.TB) *GHTK {
	g := &GHTK{carrier{Server: NewServer(tb)}}
	g.Write("POST /services/shipment/order/{$}", g.guard(g.create))
	g.Read("GET /services/shipment/v2/{name}", g.guard(g.status))
	return g
}

func ghtkRefusal(message string) Reply { return OK(Object{"success": false, "message": message}) }

func (g *GHTK) guard(next Handler) Handler {
	return func(c Call) Reply {
		if !g.AcceptsLasting(c.Header.Get("Token")) || c.Header.Get("X-Client-Source") != ShopID {
			return JSON(http.StatusUnauthorized, Object{"success": false, "message": "Token không hợp lệ"})
		}
		return next(c)
	}
}

func (g *GHTK) create(c Call) Reply {
	var request struct {
		Products []Object
		Order    Object
	}
	if !c.Decode(&request) || len(request.Products) == 0 || c.Query.Get("ver") != "1.5" {
		return ghtkRefusal("Vui lòng nhập thông tin hàng hóa")
	}
	// Unconfirmed: whether a two-level address may leave the district out. Here it may not.
	absent := missing(request.Order, "id", "pick_name", "pick_tel", "pick_address", "pick_province", "pick_district",
		"name", "tel", "address", "province", "district", "ward", "hamlet", "pick_money", "value")
	if absent != "" {
		return ghtkRefusal("Vui lòng nhập " + absent)
	}
	if !vietnamesePhone.MatchString(text(request.Order, "tel")) {
		return ghtkRefusal("Số điện thoại người nhận không hợp lệ")
	}
	reference := fmt.Sprint(request.Order["id"])
	if first := g.byReference(reference); first != nil {
		return OK(Object{"success": false, "message": "Mã đơn hàng của bạn đã tồn tại trên hệ thống GHTK", "error": Object{
			"code": "ORDER_ID_EXIST", "partner_id": reference, "ghtk_label": first.Code,
		}})
	}
	made := g.add(Shipment{
		Code: fmt.Sprint("S1.A1.", 1000+len(g.shipments)), Reference: reference,
		Request: Object{"products": request.Products, "order": request.Order},
	})
	return OK(Object{"success": true, "message": "", "order": Object{"partner_id": reference, "label": made.Code, "fee": 30400}})
}

func (g *GHTK) status(c Call) Reply {
	reference, _ := strings.CutPrefix(c.PathValue("name"), "partner_id:")
	s := g.byReference(reference)
	if s == nil || !g.listed(s.made) {
		// Unconfirmed: what "not found" looks like. Here it looks like any other refusal.
		return ghtkRefusal("Đã có lỗi xảy ra")
	}
	return OK(Object{"success": true, "message": "", "order": Object{"label_id": s.Code, "partner_id": s.Reference, "status": "1"}})
}
