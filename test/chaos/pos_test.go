//go:build chaos

package chaos

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/motlan/motlan/test/internal/rig"
)

// A pos is a point of sale with no webhooks. It lists the orders that have changed since a time.
type pos struct {
	mu      sync.Mutex
	orders  map[string]savedOrder
	changes int
}

type savedOrder struct {
	version
	at time.Time
}

func openPOS(t *testing.T, site *rig.Site) *pos {
	p := &pos{orders: map[string]savedOrder{}}
	server := httptest.NewServer(p)
	t.Cleanup(server.Close)
	site.Env = append(site.Env, "POS="+server.URL)
	return p
}

// save keeps a version unless it has a later one.
func (p *pos) save(v version) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if v.UpdatedAt > p.orders[v.Key()].UpdatedAt {
		p.orders[v.Key()] = savedOrder{v, time.Now()}
		p.changes++
	}
}

func (p *pos) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	since, err := time.Parse(time.RFC3339, r.FormValue("since"))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	_ = json.NewEncoder(w).Encode(map[string][]version{"orders": p.changedSince(since)}) // the caller may have been killed
}

func (p *pos) changedSince(since time.Time) []version {
	p.mu.Lock()
	defer p.mu.Unlock()
	changed := []version{}
	for _, o := range p.orders {
		if !o.at.Before(since) {
			changed = append(changed, o.version)
		}
	}
	return changed
}
