package outside

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

// Sapo stands in for Sapo's API. Unconfirmed: whether an order's new tags replace the old ones. Here they do.
type Sapo struct{ storefront }

// NewSapo starts a store with no orders.
func NewSapo(tb testing.TB) *Sapo {
	s := &Sapo{newStorefront(NewServer(tb))}
	s.Read("GET /admin/orders/{file}", s.withOrder(func(_ Call, id string) Reply { return s.order(id) }))
	s.Write("PUT /admin/orders/{file}", s.withOrder(s.update))
	return s
}

// withOrder takes an app's token, or a private app's key and secret.
func (s *Sapo) withOrder(next func(c Call, id string) Reply) Handler {
	return func(c Call) Reply {
		key, secret, _ := c.BasicAuth()
		isPrivateApp := key == AppID && secret == s.Secret && !s.tokens.revoked
		if !isPrivateApp && !s.AcceptsLasting(c.Header.Get("X-Sapo-Access-Token")) {
			return storefrontUnauthorized
		}
		id, isJSON := strings.CutSuffix(c.PathValue("file"), ".json")
		if !isJSON || s.tags[id] == nil {
			return storefrontNotFound
		}
		return next(c, id)
	}
}

func (s *Sapo) order(id string) Reply {
	return OK(Object{"order": Object{"id": json.Number(id), "tags": strings.Join(s.tags[id], ", ")}})
}

func (s *Sapo) update(c Call, id string) Reply {
	var request struct{ Order struct{ Tags string } }
	if !c.Decode(&request) {
		return unprocessable("Dữ liệu không hợp lệ")
	}
	tags := withTags([]string{}, request.Order.Tags)
	for _, tag := range tags {
		if utf8.RuneCountInString(tag) > 40 {
			return unprocessable("Tag không được vượt quá 40 ký tự")
		}
	}
	s.tags[id] = tags
	return s.order(id)
}
