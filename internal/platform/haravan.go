package platform

import (
	"net/http"
	"slices"

	"github.com/motlan/motlan/internal/config"
)

var haravan = storefront{
	signature: "X-Haravan-Hmacsha256", topic: "X-Haravan-Topic", store: "X-Haravan-Org-Id", test: "X-Haravan-Test",
	handshake: haravanHandshake,
}.platform()

func haravanHandshake(s *config.Source, r Request) (HandshakeReply, bool) {
	if r.Method != http.MethodGet || !r.Query.Has("hub.challenge") {
		return HandshakeReply{}, false
	}
	if !knowsVerifyToken(s, r.Query.Get("hub.verify_token")) {
		return plain(http.StatusUnauthorized, "hub.verify_token is not the source's verify_token"), true
	}
	return plain(http.StatusOK, r.Query.Get("hub.challenge")), true
}

// knowsVerifyToken compares with verify_token or, where the source has none, with its secrets.
func knowsVerifyToken(s *config.Source, offered string) bool {
	tokens := s.Secrets
	if s.VerifyToken != "" {
		tokens = []config.Secret{s.VerifyToken}
	}
	return slices.ContainsFunc(tokens, func(token config.Secret) bool { return same(offered, string(token)) })
}
