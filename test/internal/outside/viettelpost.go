package outside

import (
	"fmt"
	"net/http"
	"testing"
)

// ViettelPost stands in for Viettel Post. It has no lookup, and tells its errors apart only by their message.
type ViettelPost struct{ carrier }

// NewViettelPost starts a carrier with no shipments.
func NewViettelPost(tb testing.TB) *ViettelPost {
	v := &ViettelPost{carrier{Server: NewServer(tb)}}
	v.Login(http.MethodPost, "/v2/user/LoginVTP", v.login)
	v.Write("POST /v2/order/createOrderNlp", v.guard(v.create))
	return v
}

func viettelPostData(data Object) Reply {
	return OK(Object{"status": 200, "error": false, "message": "OK", "data": data})
}

func viettelPostError(message string) Reply {
	return OK(Object{"status": 201, "error": true, "message": message, "data": nil})
}

func (v *ViettelPost) login(c Call) Reply {
	var request Object
	if !c.Decode(&request) || request["token"] != v.Token {
		return viettelPostError("Token invalid")
	}
	return viettelPostData(Object{"token": v.Issue()})
}

func (v *ViettelPost) guard(next func(request Object) Reply) Handler {
	return func(c Call) Reply {
		if !v.Accepts(c.Header.Get("Token")) {
			return viettelPostError("Token invalid")
		}
		var request Object
		c.Decode(&request) // a broken body lacks every field
		return next(request)
	}
}

func (v *ViettelPost) create(request Object) Reply {
	if absent := missing(request, "SENDER_FULLNAME", "SENDER_PHONE", "SENDER_ADDRESS",
		"RECEIVER_FULLNAME", "RECEIVER_PHONE", "RECEIVER_ADDRESS", "ORDER_PAYMENT", "ORDER_SERVICE"); absent != "" {
		return viettelPostError("Incorrect data: " + absent)
	}
	if !vietnamesePhone.MatchString(text(request, "RECEIVER_PHONE")) {
		return viettelPostError("Incorrect data: RECEIVER_PHONE")
	}
	for field := range request {
		if len(text(request, field)) > 150 {
			return viettelPostError("Incorrect data: " + field)
		}
	}
	reference := text(request, "ORDER_NUMBER")
	if request["CHECK_UNIQUE"] == true && v.byReference(reference) != nil {
		// Unconfirmed: what a duplicate answers. Here it does not say that it is one.
		return viettelPostError("System error")
	}
	made := v.add(Shipment{Code: fmt.Sprint(15878180000 + int64(len(v.shipments))), Reference: reference, Request: request})
	return viettelPostData(Object{"ORDER_NUMBER": made.Code, "MONEY_TOTAL": 16500})
}
