package api

import (
	"context"
	"time"
)

// LossList holds what the store was found to have lost, oldest first. The last ten checks that found any are kept.
type LossList struct {
	Losses []Loss `json:"losses" nullable:"false"`
}

// Loss is the damage that one check found in one stream.
type Loss struct {
	Stream  string     `json:"stream"`
	FoundAt time.Time  `json:"found_at"`
	Records uint64     `json:"records" doc:"At least this many are gone"`
	From    *time.Time `json:"from,omitempty" doc:"What is gone was stored no earlier; absent if it may go back to the first start"`
	To      time.Time  `json:"to" doc:"And no later"`
	Message string     `json:"message" doc:"What is gone, what Motlan has done about it, and what is left to do"`
}

// Losses lists what the store has lost.
func (c Client) Losses(ctx context.Context) (LossList, error) {
	return get[LossList](ctx, c, "/losses")
}
