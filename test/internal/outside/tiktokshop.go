package outside

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
)

// TikTokShop stands in for TikTok Shop's API. Each call is signed. Unconfirmed: whether a refresh token survives
// its use, and the status of an error. Here it does not, and that is 200.
type TikTokShop struct {
	*Server
	orders map[string]Object
}

// NewTikTokShop starts a shop with no orders. Its cipher is ShopID.
func NewTikTokShop(tb testing.TB) *TikTokShop {
	s := &TikTokShop{NewServer(tb), map[string]Object{}}
	s.throttled = tikTokError(36009002, "Too many requests")
	s.Login(http.MethodGet, "/api/v2/token/refresh", s.refresh)
	s.Read("GET /order/202507/orders", s.detail)
	return s
}

// AddOrder stores an order that is ready to ship.
func (s *TikTokShop) AddOrder(id string) {
	s.Do(func() { s.orders[id] = Object{"id": id, "status": "AWAITING_SHIPMENT"} })
}

func tikTokError(code int, message string) Reply {
	return OK(Object{"code": code, "message": message, "data": nil})
}

func tikTokData(data Object) Reply { return OK(Object{"code": 0, "message": "Success", "data": data}) }

func (s *TikTokShop) refresh(c Call) Reply {
	if c.Query.Get("app_key") != AppID || c.Query.Get("app_secret") != s.Secret || c.Query.Get("grant_type") != "refresh_token" {
		return tikTokError(36004003, "invalid client_secret")
	}
	next, ok := s.spend(c.Query.Get("refresh_token"))
	if !ok {
		return tikTokError(36004005, "can not find related auth record")
	}
	// Despite its name, the last field is a Unix time.
	return tikTokData(Object{"access_token": s.Issue(), "refresh_token": next, "access_token_expire_in": time.Now().AddDate(0, 0, 7).Unix()})
}

func tikTokSignature(secret string, c Call) string {
	signed := []string{secret, c.URL.Path}
	for _, name := range slices.Sorted(maps.Keys(c.Query)) {
		if name != "sign" && name != "access_token" {
			signed = append(signed, name, c.Query.Get(name))
		}
	}
	return hexHMAC(secret, strings.Join(append(signed, string(c.Text), secret), ""))
}

func (s *TikTokShop) detail(c Call) Reply {
	if c.Query.Get("app_key") != AppID || c.Query.Get("shop_cipher") != ShopID || !c.isRecent() ||
		c.Query.Get("sign") != tikTokSignature(s.Secret, c) {
		return tikTokError(106001, "Invalid credentials. The sign query parameter is invalid.")
	}
	if !s.Accepts(c.Header.Get("x-tts-access-token")) {
		return tikTokError(105002, "Expired credentials. The access_token has expired.")
	}
	// Unconfirmed: what an unknown order answers. Here it is left out of a success.
	orders := []Object{}
	for id := range strings.SplitSeq(c.Query.Get("ids"), ",") {
		if s.orders[id] != nil {
			orders = append(orders, s.orders[id])
		}
	}
	return tikTokData(Object{"orders": orders})
}
