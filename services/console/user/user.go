// Package user keeps the people who may use the console, and checks their passwords, tokens, links and sessions.
package user

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	pb "github.com/motlan/motlan/proto/motlan/v1"

	"github.com/motlan/motlan/internal/phrase"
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
type Refusal struct{ phrase.Phrase }

// The refusals that callers tell apart.
var (
	ErrNoUser   = Refusal{phrase.New("user.no_user")}
	ErrExists   = Refusal{phrase.New("user.exists")}
	ErrDisabled = Refusal{phrase.New("user.disabled")}
	// ErrDenied is the one answer to every invalid credential, so that no answer reveals which users exist.
	ErrDenied    = Refusal{phrase.New("user.denied")}
	ErrThrottled = Refusal{phrase.New("user.throttled")}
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
		return Refusal{phrase.New("user.no_role")}
	case g.Role == Admin && !g.SeesAll():
		return Refusal{phrase.New("user.admin_has_every_shop")}
	case len(g.Shops) == 0:
		return Refusal{phrase.New("user.no_shops")}
	}
	return nil
}

var namePattern = regexp.MustCompile(`^[\pL\pN][\pL\pN ._@+-]*$`)

const maxName = 64

func validName(name string) bool {
	return utf8.RuneCountInString(name) <= maxName && namePattern.MatchString(name)
}

func normalize(name string) string { return norm.NFC.String(strings.Join(strings.Fields(name), " ")) }

// ID is the key of a name. A phone's keyboard may change its case, add a space or compose its accents otherwise.
func ID(name string) string { return digest(strings.ToLower(normalize(name)))[:idLength] }

const idLength = 16

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// Among reports whether a user is one of names, which are matched as at sign-in. An empty list names everybody.
func Among(name string, names []string) bool {
	return len(names) == 0 || slices.ContainsFunc(names, func(other string) bool { return ID(other) == ID(name) })
}
