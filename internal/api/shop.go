package api

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// The kinds of Trouble, besides those of Shut.
const (
	TroubleAuth     = "auth"
	TroubleRejected = "rejected"
	TroubleAlert    = "alert"
	TroublePaused   = "shop_pause"
)

// troubleKinds is in order, the worst first: what loses orders or stops them until a person acts, then what may pass.
var troubleKinds = []string{TroubleAuth, TroubleRejected, "breaker", "hold", "budget", TroubleAlert, TroublePaused, "pause"}

// A Trouble is something wrong that is more than one run's.
type Trouble struct {
	Kind    string    `json:"kind" enum:"auth,rejected,breaker,hold,budget,alert,shop_pause,pause" doc:"Refused credentials, rejected requests, a shut destination, an alert, or a paused shop"`
	Shop    string    `json:"shop" doc:"Empty when the whole installation is concerned"`
	About   string    `json:"about,omitempty" doc:"The source, destination or flow"`
	Title   string    `json:"title" doc:"What is wrong, in words"`
	Advice  string    `json:"advice,omitempty" doc:"An alert's"`
	Count   int       `json:"count,omitempty" doc:"The runs or requests that wait"`
	Since   time.Time `json:"since,omitzero"`
	Until   time.Time `json:"until,omitzero"`
	By      string    `json:"by,omitempty"`
	Note    string    `json:"note,omitempty"`
	Channel bool      `json:"channel,omitempty" doc:"The destination is one that all shops share"`
}

// Rank is lower for what is worse.
func (t Trouble) Rank() int { return slices.Index(troubleKinds, t.Kind) }

// Healthy reports whether the shop has been heard from, and nothing of it is wrong or needs a person.
func (s ShopStatus) Healthy() bool {
	return len(s.Troubles) == 0 && s.AwaitingPerson == 0 && (!s.LastHeard.IsZero() || s.Removed)
}

func (s ShopStatus) rank() int {
	if len(s.Troubles) == 0 {
		return len(troubleKinds)
	}
	return s.Troubles[0].Rank()
}

// Triage parts the shops that are not Healthy, worst first, from the others. It leaves out a healthy one that is removed.
func (s Status) Triage() (troubled, healthy []ShopStatus) {
	for _, shop := range s.Shops {
		if !shop.Healthy() {
			troubled = append(troubled, shop)
		} else if !shop.Removed {
			healthy = append(healthy, shop)
		}
	}
	slices.SortStableFunc(troubled, func(a, b ShopStatus) int {
		return cmp.Or(a.rank()-b.rank(), b.AwaitingPerson-a.AwaitingPerson, b.Waiting-a.Waiting)
	})
	return troubled, healthy
}

// ShopDetail is a shop's state, with how it is connected.
type ShopDetail struct {
	ShopStatus
	Sources []ShopSource `json:"sources" nullable:"false"`
	Flows   []ShopFlow   `json:"flows" nullable:"false"`
	Freshness
}

// A ShopSource is one source of a shop.
type ShopSource struct {
	Heard
	URL         string `json:"url,omitempty" doc:"For the platform's webhook. SECRET stands for the source's secret"`
	Rejected    int    `json:"rejected" doc:"Requests that failed verification, and are kept"`
	LastRefusal *Event `json:"last_refusal,omitempty" doc:"The newest of those"`
}

// A ShopFlow is one flow of a shop.
type ShopFlow struct {
	Flow   string   `json:"flow"`
	Title  string   `json:"title" doc:"What people call it"`
	Source string   `json:"source"`
	Events []string `json:"events,omitempty"`
	Calls  []string `json:"calls,omitempty" doc:"The destinations of its steps"`
}

// Discarded is the answer to DiscardRejected.
type Discarded struct {
	Discarded int `json:"discarded"`
}

// Shop reads one shop.
func (c Client) Shop(ctx context.Context, shop string) (ShopDetail, error) {
	return get[ShopDetail](ctx, c, pathOf("shops", shop))
}

// PauseShop asks for all of a shop's calls to stop.
type PauseShop struct {
	Remark
	Moving string `json:"moving,omitempty" enum:"in,out" doc:"The shop is being moved into or out of this installation, so it cannot be resumed. For admins"`
}

// The values of PauseShop.Moving.
const (
	MovingIn  = "in"
	MovingOut = "out"
)

// PauseShop stops all of a shop's calls.
func (c Client) PauseShop(ctx context.Context, shop string, p PauseShop) (ShopStatus, error) {
	return post[ShopStatus](ctx, c, pathOf("shops", shop, "pause"), p)
}

// ResumeShop asks for a shop's pauses to end.
type ResumeShop struct {
	Remark
	NotMoved bool `json:"not_moved,omitempty" doc:"The shop will not be moved after all, in or out. For admins"`
}

// ResumeShop ends every pause of a shop.
func (c Client) ResumeShop(ctx context.Context, shop string, request ResumeShop) (ShopStatus, error) {
	return post[ShopStatus](ctx, c, pathOf("shops", shop, "resume"), request)
}

// DiscardRejected removes a source's rejected requests for good.
func (c Client) DiscardRejected(ctx context.Context, shop, source string) (Discarded, error) {
	return post[Discarded](ctx, c, pathOf("shops", shop, "sources", source, "discard"), Remark{})
}
