package platform

import (
	"strings"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/phrase"
)

// A storeField is where a platform's requests name the store that they are for.
type storeField struct {
	// name is how messages refer to the field.
	name string
	// header is set if the field is a header.
	header string
	// matches reports whether the request names a store for which own is true.
	matches func(r Request, own func(store string) bool) bool
}

func storeInHeader(name string) storeField {
	return storeField{name, name, func(r Request, own func(string) bool) bool { return own(r.Header.Get(name)) }}
}

// storeInBody is for a body that names its store under any of these dotted paths.
func storeInBody(paths ...string) storeField {
	return storeField{name: paths[0], matches: func(r Request, own func(string) bool) bool {
		return anyTextAt(r.decoded(), paths, own)
	}}
}

// check fails unless a verified request is for the source's `store`, where the source has one.
func (f storeField) check(s *config.Source, r Request) error {
	own := func(name string) bool { return storeID(name) == storeID(s.Store) }
	if s.Store == "" || f.matches != nil && f.matches(r, own) {
		return nil
	}
	return f.mismatch(s)
}

func (f storeField) mismatch(s *config.Source) phrase.Phrase {
	return phrase.New("body.other_store", "Store", s.Store, "Place", f.name)
}

// storeID drops what differs between the ways to write one store's address.
func storeID(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	if _, address, isURL := strings.Cut(name, "://"); isURL {
		name = address
	}
	return strings.TrimSuffix(name, "/")
}
