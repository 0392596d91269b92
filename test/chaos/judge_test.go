//go:build chaos

package chaos

import (
	"context"
	"maps"
	"net/http"
	"path"
	"slices"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/sandbox"
)

// judge reads the books once events have stopped, and again after a person has seen to the dead letters.
func (w *world) judge() verdict {
	if w.nodes == nil {
		w.js = w.site.JetStream() // that of an earlier process has ended with it
	}
	inbox := w.compareBooks()
	w.checkEvents()
	w.checkNotices(inbox)
	w.checkRefused()
	w.noteInbox(inbox)

	w.books.mended.Store(true)
	for pass := 1; len(deadIn(inbox)) > 0; pass++ { // a busy machine can put an unguarded write in doubt once more
		require.LessOrEqual(w.t, pass, 3, "runs that keep dying: %+v", deadIn(inbox))
		for _, r := range deadIn(inbox) {
			w.attend(r)
		}
		inbox = w.compareBooks()
	}
	w.noteWrites()
	for _, f := range flaws {
		w.note("%d %s", len(w.verdict[f]), f)
	}
	return w.verdict
}

func deadIn(inbox map[string]run) []run {
	return slices.DeleteFunc(slices.Collect(maps.Values(inbox)), func(r run) bool { return r.State != "dead" })
}

func (w *world) compareBooks() (inbox map[string]run) {
	w.drain("the runs to come to rest", w.atRest)
	inbox = w.inbox()
	w.verdict.compare(w.market.orders, w.books.pages(), inbox)
	return inbox
}

// atRest reports whether each run has ended, is dead, or waits for a payment that will not come.
func (w *world) atRest() bool {
	if !sandbox.Idle(w.t.Context(), w.js) {
		return false
	}
	waiting, complete := w.list("/runs?state=waiting")
	var status struct{ Runs map[string]int }
	return complete && !slices.ContainsFunc(waiting.Runs, func(r run) bool { return r.WaitsFor != "event" }) &&
		w.read("/status", &status) && status.Runs["new"]+status.Runs["running"]+status.Runs["waiting"] == len(waiting.Runs) &&
		sandbox.Idle(w.t.Context(), w.js)
}

// checkEvents finds a lost event even if a later version has put the books right.
func (w *world) checkEvents() {
	unlisted, outcomes := maps.Clone(w.load.acknowledged), map[string]int{}
	for _, e := range w.awaitList("/events?rejected=false").Events {
		if unlisted[e.ID] && e.Outcome != "pending" {
			outcomes[e.Outcome]++
			delete(unlisted, e.ID)
		}
	}
	for id := range unlisted {
		w.verdict.add(lost, "event %s", id)
	}
	w.note("the events, by outcome: %v", outcomes)
}

// checkNotices demands a notice of each changed run, and one for each shop with dead letters, which are told in groups.
// It waits for as long as notices come.
func (w *world) checkNotices(inbox map[string]run) {
	unheard := func() []run {
		told := map[[2]string]bool{}
		for _, n := range w.site.Channel.Notices("") {
			told[[2]string{n.Kind, n.Shop}], told[[2]string{n.Kind, path.Base(n.Link)}] = true, true
		}
		return slices.DeleteFunc(slices.Collect(maps.Values(inbox)), func(r run) bool {
			return r.State == "dead" && told[[2]string{"dead_letter", r.Shop}] || r.State != "dead" && told[[2]string{"changed", r.ID}]
		})
	}
	left := unheard()
	for len(left) > 0 && w.comes(func() bool { return len(unheard()) < len(left) }) {
		left = unheard()
	}
	for _, r := range left {
		w.verdict.add(untold, "%s, %s", r.ID, r.cause())
	}
}

// comes reports whether something holds within the world's patience.
func (w *world) comes(holds func() bool) bool {
	ctx, cancel := context.WithTimeout(w.t.Context(), w.patience)
	defer cancel()
	return sandbox.Until(ctx, holds)
}

// checkRefused demands that no refused slip was sent again once it was in the inbox. Nobody has replayed one yet.
func (w *world) checkRefused() {
	w.clerk.mu.Lock()
	defer w.clerk.mu.Unlock()
	for _, r := range w.site.Warehouse.Requests() {
		if at, dead := w.clerk.refusedAt[r.Order]; dead && r.Writes() && r.At.After(at) {
			w.verdict.add(restarted, "order %s", r.Order)
		}
	}
}

func (w *world) noteInbox(inbox map[string]run) {
	causes := map[string]int{}
	for _, r := range inbox {
		causes[r.cause()]++
	}
	w.note("%d of %d orders needed a person; besides, %s", len(inbox), len(w.market.orders), w.clerk.summary())
	for _, cause := range slices.Sorted(maps.Keys(causes)) {
		w.note("%6d %s", causes[cause], cause)
	}
}

// noteWrites also fails a run that shows nothing, since Motlan has left every correction to a person.
func (w *world) noteWrites() {
	requests := map[string]int{}
	for _, r := range w.site.Warehouse.Requests() {
		requests[r.Method]++
	}
	sales, takenBack := w.books.database.Count("sales"), w.books.database.Count("sales where quantity < 0")
	w.note("the warehouse's requests: %v; the database's rows: %d, of which %d take something back", requests, sales, takenBack)
	assert.NotZero(w.t, requests[http.MethodPut], "nothing was amended")
}
