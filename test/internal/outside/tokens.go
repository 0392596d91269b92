package outside

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
)

type tokens struct {
	valid   []string
	issued  int
	refresh string // the only refresh token that works
	revoked bool   // the lasting token, Server.Token
}

// Issue makes an access token. It is for handlers.
func (s *Server) Issue() string {
	s.tokens.issued++
	s.tokens.valid = append(s.tokens.valid, rand.Text())
	return s.tokens.valid[len(s.tokens.valid)-1]
}

// Accepts reports whether an access token is good. It is for handlers.
func (s *Server) Accepts(token string) bool { return slices.Contains(s.tokens.valid, token) }

// AcceptsLasting is Accepts for a service that takes Token with each call.
func (s *Server) AcceptsLasting(token string) bool { return token == s.Token && !s.tokens.revoked }

// spend uses up a refresh token, and returns the next one.
func (s *Server) spend(refresh string) (next string, ok bool) {
	if refresh != s.tokens.refresh {
		return "", false
	}
	s.tokens.refresh = rand.Text()
	return s.tokens.refresh, true
}

// ExpireTokens ends the access tokens. Where Token is sent with each call, it is refused until RestoreToken.
func (s *Server) ExpireTokens() { s.Do(func() { s.tokens.valid, s.tokens.revoked = nil, true }) }

// RestoreToken makes Token good again, as a person would on the service's website.
func (s *Server) RestoreToken() { s.Do(func() { s.tokens.revoked = false }) }

// Logins counts the access tokens that were issued.
func (s *Server) Logins() (n int) {
	s.Do(func() { n = s.tokens.issued })
	return n
}

// Bearer returns the call's bearer token, or "".
func (c Call) Bearer() string {
	if token, found := strings.CutPrefix(c.Header.Get("Authorization"), "Bearer "); found {
		return token
	}
	return ""
}

func hexHMAC(secret, text string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}
