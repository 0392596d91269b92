package api

import (
	"context"
	"time"
)

// A HistoryQuery picks entries. An empty field picks all.
type HistoryQuery struct {
	Shop   string `query:"shop"`
	Kind   string `query:"kind" enum:"reload,pause,decision,search,user"`
	Config string `query:"config" maxLength:"100" doc:"Only the reloads and starts that put the config with this id in force"`
	Page
}

// History lists who did what, newest first.
type History struct {
	Entries []HistoryEntry `json:"entries" nullable:"false"`
	Next    string         `json:"next" doc:"The cursor of the older ones"`
}

// A HistoryEntry is one thing that was done.
type HistoryEntry struct {
	At     time.Time `json:"at"`
	Kind   string    `json:"kind" enum:"reload,pause,decision,search,user"`
	Action string    `json:"action" example:"pause_shop"`
	By     string    `json:"by,omitempty" doc:"Left out for a start and a SIGHUP"`
	Shop   string    `json:"shop,omitempty" doc:"Left out if it is no one shop's"`
	About  string    `json:"about,omitempty" doc:"The destination, source or user, or the label of the run"`
	Text   string    `json:"text" doc:"Who did what, in the caller's language"`
	Note   string    `json:"note,omitempty"`
	Run    string    `json:"run,omitempty" doc:"Left out once the run is no longer kept"`
	Count  int       `json:"count,omitempty" doc:"The runs found, or the requests admitted or discarded"`

	Config  string         `json:"config,omitempty" doc:"The id of the config that was put in force"`
	Changes []ConfigChange `json:"changes,omitempty" doc:"Those that concern the shops which are listed. A start has none"`
	Partial bool           `json:"partial,omitempty" doc:"More keys changed than are kept"`
}

// History lists reloads, pauses, decisions, searches by buyer and changes to users.
func (c Client) History(ctx context.Context, q HistoryQuery) (History, error) {
	return get[History](ctx, c, "/history"+queryOf(q))
}
