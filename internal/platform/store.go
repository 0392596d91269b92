package platform

import (
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/phrase"
)

// checkStore fails unless a verified request is for the source's `store`, where it has one.
func (p platform) checkStore(s *config.Source, r Request) error {
	if s.Store == "" {
		return nil
	}
	own := func(name string) bool { return storeID(name) == storeID(s.Store) }
	if p.storeHeader != "" && own(r.Header.Get(p.storeHeader)) || p.fromStore != nil && p.fromStore(r.decoded(), own) {
		return nil
	}
	return phrase.New("body.other_store", "Store", s.Store, "Place", config.StorePlaces[s.Platform])
}

// storeID drops what differs between the ways to write one store's address.
func storeID(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	if _, address, isURL := strings.Cut(name, "://"); isURL {
		name = address
	}
	return strings.TrimSuffix(name, "/")
}

// storeAt is a fromStore for a body that names its store under any of these paths, whose fields have dots between them.
func storeAt(paths ...string) func(any, func(string) bool) bool {
	return func(body any, own func(string) bool) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return own(textAt(body, strings.Split(path, ".")...)) })
	}
}
