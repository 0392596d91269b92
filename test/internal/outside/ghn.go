package outside

import (
	"fmt"
	"net/http"
	"testing"
)

// GHN stands in for Giao Hàng Nhanh. A repeated client_order_code gives the first shipment.
type GHN struct{ carrier }

// NewGHN starts a carrier with no shipments.
func NewGHN(tb testing.TB) *GHN {
	g := &GHN{carrier{Server: NewServer(tb)}}
	const base = "POST /shiip/public-api/v2"
	g.Write(base+"/shipping-order/create", g.guard(g.create))
	g.Read(base+"/shipping-order/detail-by-client-code", g.guard(g.detail))
	g.Write(base+"/switch-status/cancel", g.guard(g.cancel))
	return g
}

// Callback returns what GHN posts to the shop when a shipment reaches a status, such as "picked".
func (g *GHN) Callback(s Shipment, status string) string {
	return encode(Object{
		"OrderCode": s.Code, "ClientOrderCode": s.Reference, "Type": "switch_status", "Status": status,
		"Time": s.made.UTC().Format("2006-01-02T15:04:05.000Z"), "CODAmount": s.Request["cod_amount"],
	})
}

func ghnData(data any) Reply { return OK(Object{"code": 200, "message": "Success", "data": data}) }

func ghnError(status int, code, message string) Reply {
	return JSON(status, Object{"code": status, "code_message": code, "message": message, "data": nil})
}

func (g *GHN) guard(next Handler) Handler {
	return func(c Call) Reply {
		if !g.AcceptsLasting(c.Header.Get("Token")) || c.Header.Get("ShopId") != ShopID {
			return ghnError(http.StatusUnauthorized, "", "Token is not valid")
		}
		return next(c)
	}
}

func (g *GHN) create(c Call) Reply {
	var request Object
	c.Decode(&request) // a broken body lacks every field
	absent := missing(request, "to_name", "to_phone", "to_address", "to_ward_name", "to_province_name",
		"weight", "length", "width", "height", "service_type_id", "payment_type_id", "required_note")
	if absent == "" && request["items"] == nil {
		absent = missing(request, "content")
	}
	if absent == "" && request["is_new_to_address"] != true {
		absent = missing(request, "to_district_name")
	}
	reference := text(request, "client_order_code")
	switch {
	case absent != "":
		return ghnError(http.StatusBadRequest, "USER_ERR_COMMON", "Thiếu thông tin "+absent)
	case !vietnamesePhone.MatchString(text(request, "to_phone")):
		return ghnError(http.StatusBadRequest, "PHONE_INVALID", "Số điện thoại không đúng")
	case len(reference) > 50 || reference == "" && request["client_order_code"] != nil:
		return ghnError(http.StatusBadRequest, "USER_ERR_COMMON", "Sai thông tin client_order_code")
	}
	// Unconfirmed: two calls at once, and a code that was cancelled. Here each makes a second shipment.
	shipment := g.byReference(reference)
	if shipment == nil || shipment.Cancelled || shipment.made.After(c.Arrived) {
		shipment = new(g.add(Shipment{Code: fmt.Sprintf("GHN%05d", len(g.shipments)+1), Reference: reference, Request: request}))
	}
	return ghnData(Object{"order_code": shipment.Code, "total_fee": 22000})
}

func (g *GHN) detail(c Call) Reply {
	var request Object
	c.Decode(&request) // a broken body finds nothing
	s := g.byReference(text(request, "client_order_code"))
	if s == nil || !g.listed(s.made) {
		// Unconfirmed: what "not found" looks like. Here it looks like any other refusal.
		return ghnError(http.StatusBadRequest, "USER_ERR_COMMON", "Lỗi gọi API")
	}
	status := "ready_to_pick"
	if s.Cancelled {
		status = "cancel"
	} else if s.PickedUp {
		status = "picked"
	}
	// The documentation has a list here, and integrations an object.
	detail := Object{"order_code": s.Code, "client_order_code": s.Reference, "status": status}
	if len(g.shipments)%2 == 1 {
		return ghnData([]Object{detail})
	}
	return ghnData(detail)
}

// Unconfirmed: what a second cancellation answers. Here it is refused.
func (g *GHN) cancel(c Call) Reply {
	var request struct {
		Codes []string `json:"order_codes"`
	}
	if !c.Decode(&request) || len(request.Codes) == 0 {
		return ghnError(http.StatusBadRequest, "USER_ERR_COMMON", "Thiếu thông tin order_codes")
	}
	var results []Object
	for _, code := range request.Codes {
		result := Object{"order_code": code, "result": false, "message": "Trạng thái đơn hàng không hợp lệ"}
		if s := g.byCode(code); s != nil && !s.PickedUp && !s.Cancelled {
			s.Cancelled, result["result"], result["message"] = true, true, "OK"
		}
		results = append(results, result)
	}
	return ghnData(results)
}
