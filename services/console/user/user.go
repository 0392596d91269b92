// Package user keeps the people who may use the console, and checks their passwords, tokens, links and sessions.
package user

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// The roles. Each may do all that those before it may.
const (
	Viewer   = pb.Role_ROLE_VIEWER
	Operator = pb.Role_ROLE_OPERATOR
	Admin    = pb.Role_ROLE_ADMIN
)

// EveryShop stands, in a list of shops, for all of them, present and future.
const EveryShop = "*"

// A Refusal says why something cannot be done. Any other error is the store's.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// The refusals that callers tell apart.
const (
	ErrNoUser   Refusal = "there is no such user; see `motlan user list`"
	ErrExists   Refusal = "that user exists; use `motlan user set` to change the role, or `motlan user link` for a password"
	ErrDisabled Refusal = "that user is disabled; run `motlan user enable` first"
	// ErrDenied is the one answer to every invalid credential, so that no answer reveals which users exist.
	ErrDenied    Refusal = "the credentials are wrong, used up or out of date"
	ErrThrottled Refusal = "too many wrong passwords; try again in a minute"
)

// A Grant is what a user may do, and where. Shops holds stored names.
type Grant struct {
	Role  pb.Role
	Shops []string
}

// Everything is an admin's grant.
func Everything() Grant { return Grant{Admin, []string{EveryShop}} }

// SeesAll reports whether the grant covers every shop, and so what belongs to no one shop.
func (g Grant) SeesAll() bool { return slices.Contains(g.Shops, EveryShop) }

// Sees reports whether the grant covers a shop.
func (g Grant) Sees(shopID string) bool { return g.SeesAll() || slices.Contains(g.Shops, shopID) }

func (g Grant) check() error {
	switch {
	case g.Role < Viewer || g.Role > Admin:
		return Refusal("give a role: viewer, operator or admin")
	case g.Role == Admin && !g.SeesAll():
		return Refusal("an admin manages users and so has every shop; leave out the shops, or choose operator")
	case len(g.Shops) == 0:
		return Refusal("name the user's shops, as in --shops hoa-my, or give '*' for all of them")
	}
	return nil
}

var validName = regexp.MustCompile(`^[\pL\pN][\pL\pN ._@+-]{0,63}$`)

func normalize(name string) string { return norm.NFC.String(strings.Join(strings.Fields(name), " ")) }

// ID is the key of a name. A phone's keyboard may change its case, add a space or compose its accents otherwise.
func ID(name string) string { return digest(strings.ToLower(normalize(name)))[:idLength] }

const idLength = 16

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}
