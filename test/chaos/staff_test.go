//go:build chaos

package chaos

import (
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
)

const clerkRound = 500 * time.Millisecond

// A clerk watches the inbox through all the faults, and answers the approvals.
type clerk struct {
	mu      sync.Mutex
	answers map[string]int
	// refusedAt is when each order was first seen as a dead letter that the warehouse has refused.
	refusedAt map[string]time.Time
}

func startClerk(w *world) *clerk {
	c := &clerk{answers: map[string]int{}, refusedAt: map[string]time.Time{}}
	var working sync.WaitGroup
	w.t.Cleanup(working.Wait)
	working.Go(func() {
		for ; w.t.Context().Err() == nil; time.Sleep(clerkRound) {
			c.answerApprovals(w)
			c.noteRefusals(w)
		}
	})
	return c
}

// answerApprovals leaves what fails to the next round.
func (c *clerk) answerApprovals(w *world) {
	asked, _ := w.list("/runs?class=approval")
	for _, r := range asked.Runs {
		answer := "approve"
		if isRejected(r.Key) {
			answer = "reject"
		}
		if w.site.Call(http.MethodPost, "/runs/"+r.ID+"/"+answer, "{}").Status == http.StatusOK {
			c.mu.Lock()
			c.answers[answer]++
			c.mu.Unlock()
		}
	}
}

func (c *clerk) noteRefusals(w *world) {
	refused, _ := w.list("/runs?class=business")
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range refused.Runs {
		if c.refusedAt[r.Key].IsZero() {
			c.refusedAt[r.Key] = time.Now()
		}
	}
}

func (c *clerk) summary() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return fmt.Sprintf("%d approvals were given and %d refused", c.answers["approve"], c.answers["reject"])
}

// attend does what a person would about a dead letter: replay it, or if Motlan asks, look in the book first.
func (w *world) attend(r run) {
	explained := r.Class == "unknown" || r.Class == "exhausted" || r.Class == "business" && r.Step == "slip" && isRefused(r.Key)
	assert.True(w.t, explained, "no fault explains %+v", r)
	decide := func(decision, body string) int {
		return w.site.Call(http.MethodPost, "/runs/"+r.ID+"/"+decision, body).Status
	}
	w.await("a decision on "+r.ID, func() bool {
		var now run
		if known := w.read("/runs/"+r.ID, &now); !known || now.State != "dead" || now.Deaths != r.Deaths {
			return known // a decision that got 503 may have been stored
		}
		status := decide("replay", `{"note": "the destination works again"}`)
		if slips := w.site.Warehouse.Slips(r.Step+"s", r.Key); status == http.StatusConflict && len(slips) > 0 && r.Correction == "" {
			status = decide("confirm", fmt.Sprintf(`{"note": "seen in the book", "result": {"id": %q}}`, slips[0].ID))
		} else if status == http.StatusConflict {
			status = decide("replay", `{"note": "not in the book", "not_done": true}`)
		}
		return status == http.StatusOK
	})
}
