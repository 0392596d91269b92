//go:build chaos

package chaos

import (
	"encoding/json"
	"net/http"
	"net/url"

	"github.com/motlan/motlan/test/internal/rig"
)

// A run is what the API says of one.
type run struct {
	rig.Run
	Step, Correction string
	Deaths           int
	// Differences are not in a list.
	Differences []struct{ Step, Cause, Why string }
}

// A listing is one page of runs or events.
type listing struct {
	Runs   []run
	Events []struct{ ID, Outcome string }
	Next   string
}

// read reports whether a GET has had an answer that is up to date. Any goroutine may call it.
func (w *world) read(path string, into any) bool {
	answer := w.site.Call(http.MethodGet, path, "")
	var index struct{ Stale bool }
	return answer.Status == http.StatusOK && json.Unmarshal([]byte(answer.Body), &index) == nil && !index.Stale &&
		json.Unmarshal([]byte(answer.Body), into) == nil
}

// list reads every page of a list, whose path has a query. It reports whether it could. Any goroutine may call it.
func (w *world) list(path string) (all listing, complete bool) {
	for cursor := ""; ; {
		var page listing
		if !w.read(path+"&limit=1000"+cursor, &page) {
			return all, false
		}
		if all.Runs, all.Events = append(all.Runs, page.Runs...), append(all.Events, page.Events...); page.Next == "" {
			return all, true
		}
		cursor = "&cursor=" + url.QueryEscape(page.Next)
	}
}

func (w *world) awaitList(path string) (all listing) {
	w.await(path, func() (complete bool) {
		all, complete = w.list(path)
		return complete
	})
	return all
}

// inbox gives the runs that are dead or changed, by their orders.
func (w *world) inbox() map[string]run {
	runs := map[string]run{}
	for _, listed := range append(w.awaitList("/runs?state=dead").Runs, w.awaitList("/runs?class=changed").Runs...) {
		var r run
		w.await("the run "+listed.ID, func() bool { return w.read("/runs/"+listed.ID, &r) })
		runs[r.Key] = r
	}
	return runs
}

// command repeats a POST until it succeeds.
func (w *world) command(path string) {
	w.await(path, func() bool { return w.site.Call(http.MethodPost, path, "{}").Status/100 == 2 })
}
