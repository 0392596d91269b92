package api

// The size of a page of a list.
const (
	DefaultLimit = 50
	MaxLimit     = 1000
)

// A Page says which part of a list is wanted.
type Page struct {
	Limit  int    `query:"limit" minimum:"0" doc:"50 by default; more than 1000 counts as 1000"`
	Cursor string `query:"cursor" maxLength:"1000" doc:"The next of the page before"`
}

// Freshness goes with every answer that comes from the index.
type Freshness struct {
	Stale bool `json:"stale,omitempty" doc:"The index is behind, so recent changes may be missing"`
}
