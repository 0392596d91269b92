package outside

import (
	"net/http"
	"slices"
	"strings"
)

// A storefront is what Haravan and Sapo share: orders with tags.
type storefront struct {
	*Server
	tags map[string][]string // by the order's id
}

func newStorefront(s *Server) storefront {
	s.throttled.RetryAfter = "2.0"
	return storefront{s, map[string][]string{}}
}

// AddOrder stores an order that has these tags.
func (s storefront) AddOrder(id string, tags ...string) {
	s.Do(func() { s.tags[id] = append([]string{}, tags...) })
}

// Tags returns an order's tags.
func (s storefront) Tags(id string) (tags []string) {
	s.Do(func() { tags = slices.Clone(s.tags[id]) })
	return tags
}

var (
	storefrontNotFound     = JSON(http.StatusNotFound, Object{"errors": "Not Found"})
	storefrontUnauthorized = JSON(http.StatusUnauthorized, Object{"errors": "Unauthorized"})
)

func unprocessable(message string) Reply {
	return JSON(http.StatusUnprocessableEntity, Object{"errors": message})
}

// withTags adds those in a list with commas that are not there yet.
func withTags(tags []string, list string) []string {
	for tag := range strings.SplitSeq(list, ",") {
		if tag = strings.TrimSpace(tag); tag != "" && !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
	}
	return tags
}
