package httpapi

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/expr"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

var credentialWords = []string{"auth", "token", "key", "secret", "password", "cookie", "sign", "session"}

// isCredential goes by a header's name. A credential is often replaced while a write is in doubt, though the write
// still goes to the same place.
func isCredential(header string) bool {
	header = strings.ToLower(header)
	return slices.ContainsFunc(credentialWords, func(word string) bool { return strings.Contains(header, word) })
}

// Target hashes where the write of a lookup goes, and what the lookup asks.
func (r *Call) Target() *pb.Target {
	write := r.write
	path, _, _ := strings.Cut(write.URL, "?")
	address := []string{string(write.To.URL), path}
	if grant := write.To.OAuth2; grant != nil {
		address = append(address, grant.ClientID)
	}
	var credentials []string
	if write.To.Username != "" {
		credentials = append(credentials, write.To.Username, string(write.To.Password))
	}
	if login := write.To.Login; login != nil {
		credentials = append(credentials, string(login.URL), expr.Encode(login.Body.Value))
	}
	if write.To.Refreshes() {
		credentials = append(credentials, string(write.To.OAuth2.RefreshToken))
	}
	if sign := write.To.Sign; sign != nil {
		credentials = append(credentials, string(sign.Secret))
	}
	for _, name := range slices.Sorted(maps.Keys(write.To.Headers)) {
		if isCredential(name) {
			credentials = append(credentials, string(write.To.Headers[name]))
		} else {
			address = append(address, strings.ToLower(name), string(write.To.Headers[name]))
		}
	}
	asked := r.content()
	for _, read := range r.lookup.VarReads { // `found` and `match` may read them too
		value, _ := read.In(r.scope.Vars)
		asked = append(asked, expr.Encode(value))
	}
	return &pb.Target{
		Address: hashOf(address...), Lookup: hashOf(asked...), Destination: write.To.Name, Credentials: hashOf(credentials...),
		Values: hashOf(append(write.content(), expr.Encode(write.scope.Vars), expr.Text(write.scope.Shop))...),
	}
}

// content is what r sends, without its credentials.
func (r *Call) content() []string {
	parts := []string{r.URL, string(r.Body)}
	for _, name := range slices.Sorted(maps.Keys(r.Header)) {
		if !isCredential(name) {
			parts = append(parts, name, r.Header.Get(name))
		}
	}
	return parts
}

func hashOf(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(h, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(h.Sum(nil)[:8])
}
