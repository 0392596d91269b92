package api

import "context"

// Erase says whose data to remove from a shop.
type Erase struct {
	Match  string `json:"match,omitempty" doc:"A buyer's phone number in any spelling, a whole email address, or whole words. It is not stored or logged"`
	All    bool   `json:"all,omitempty" doc:"Every buyer, in place of match"`
	DryRun bool   `json:"dry_run,omitempty" doc:"Only count"`
}

// Erased is what an erasure took, or would take.
type Erased struct {
	Shop       string   `json:"shop"`
	DryRun     bool     `json:"dry_run"`
	Runs       int      `json:"runs"`
	Unfinished int      `json:"unfinished" doc:"Those of the runs that are closed with their steps unmade"`
	Events     int      `json:"events"`
	Batches    int      `json:"batches" doc:"Those of the events whose other records stay"`
	Refused    int      `json:"refused" doc:"Requests whose signature failed"`
	Messages   int      `json:"messages" doc:"Dead letters and notices"`
	Unreached  []string `json:"unreached" doc:"Where the data may still be"`
	Wipe
}

// Wipe says whether the embedded store's files still hold erased data.
type Wipe struct {
	Wiping bool `json:"wiping" doc:"The store restarts to rewrite its files; GET /wipe says when that is done"`
}

// Erase removes a buyer's or a shop's data.
func (c Client) Erase(ctx context.Context, shop string, request Erase) (Erased, error) {
	return post[Erased](ctx, c, pathOf("shops", shop, "erase"), request)
}

// Wipe asks whether the files have been rewritten since the last erasure.
func (c Client) Wipe(ctx context.Context) (Wipe, error) { return get[Wipe](ctx, c, "/wipe") }
