package outside

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"
)

// Shopee stands in for Shopee's partner API. Each call is signed, and a refresh token works once.
// Unconfirmed: the status of an error. Here it is 200.
type Shopee struct {
	*Server
	orders map[string]Object
}

// NewShopee starts a shop with no orders.
func NewShopee(tb testing.TB) *Shopee {
	s := &Shopee{NewServer(tb), map[string]Object{}}
	s.Login(http.MethodPost, "/api/v2/auth/access_token/get", s.refresh)
	s.Read("GET /api/v2/order/get_order_detail", s.detail)
	return s
}

// AddOrder stores an order that is ready to ship.
func (s *Shopee) AddOrder(id string) {
	s.Do(func() { s.orders[id] = Object{"order_sn": id, "order_status": "READY_TO_SHIP"} })
}

func shopeeError(name, message string) Reply { return OK(Object{"error": name, "message": message}) }

// isRecent reports whether a signed call's time is within five minutes of now.
func (c Call) isRecent() bool {
	return time.Since(time.Unix(int64(c.number("timestamp", 0)), 0)).Abs() < 5*time.Minute
}

func (s *Shopee) signed(c Call, rest string) bool {
	return c.Query.Get("partner_id") == AppID && c.isRecent() &&
		c.Query.Get("sign") == hexHMAC(s.Secret, AppID+c.URL.Path+c.Query.Get("timestamp")+rest)
}

func (s *Shopee) refresh(c Call) Reply {
	var request Object
	if !s.signed(c, "") {
		return shopeeError("error_sign", "Wrong sign.")
	}
	if !c.Decode(&request) || request["partner_id"] != json.Number(AppID) || request["shop_id"] != json.Number(ShopID) {
		return shopeeError("error_param", "partner_id and shop_id must be this shop's, as numbers.")
	}
	next, ok := s.spend(text(request, "refresh_token"))
	if !ok {
		return shopeeError("error_auth", "Invalid refresh_token.")
	}
	return OK(Object{"error": "", "message": "", "access_token": s.Issue(), "refresh_token": next, "expire_in": 14400})
}

func (s *Shopee) detail(c Call) Reply {
	token := c.Query.Get("access_token")
	if c.Query.Get("shop_id") != ShopID || !s.signed(c, token+ShopID) {
		return shopeeError("error_sign", "Wrong sign.")
	}
	if !s.Accepts(token) {
		return shopeeError("error_auth", "Invalid access_token.")
	}
	// Unconfirmed: what an unknown order answers. Here it is left out of a success.
	orders := []Object{}
	for id := range strings.SplitSeq(c.Query.Get("order_sn_list"), ",") {
		if s.orders[id] != nil {
			orders = append(orders, s.orders[id])
		}
	}
	return OK(Object{"error": "", "message": "", "response": Object{"order_list": orders}})
}
