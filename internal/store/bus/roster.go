package bus

import (
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	rosterSubject = "motlan.control.process"
	// AnnounceEvery is how often a process says that it is there. One that has missed three times is forgotten.
	AnnounceEvery = 5 * time.Second
)

// A Presence is what a process says of itself.
type Presence struct {
	// Name is for people.
	Name string `json:"name"`
	// Reload is the revision of the newest request whose config it has in force.
	Reload uint64 `json:"reload"`
	// Refused is the revision of a request for which it kept its old config.
	Refused uint64 `json:"refused,omitempty"`
	Leaving bool   `json:"leaving,omitempty"`
}

type announcement struct {
	ID string `json:"id"`
	Presence
	heard time.Time
}

// Announce tells the rosters of this process. One that is lost is made up for by the next.
func (b *Bus) Announce(p Presence) {
	data, _ := json.Marshal(announcement{ID: b.id, Presence: p}) // text and numbers cannot fail
	_ = b.Conn.Publish(rosterSubject, data)
}

// A Roster knows the processes that have announced themselves lately, and so also one that is cut off just now.
type Roster struct {
	mu        sync.Mutex
	processes map[string]announcement
}

// Roster listens until the Bus is closed.
func (b *Bus) Roster() (*Roster, error) {
	r := &Roster{processes: map[string]announcement{}}
	_, err := b.Conn.Subscribe(rosterSubject, func(msg *nats.Msg) {
		a := announcement{heard: time.Now()}
		if json.Unmarshal(msg.Data, &a) == nil && a.ID != b.id {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.processes[a.ID] = a
			maps.DeleteFunc(r.processes, func(_ string, a announcement) bool { return a.gone() })
		}
	})
	if err != nil {
		return nil, err
	}
	return r, b.SignalReload()
}

func (a announcement) gone() bool { return a.Leaving || time.Since(a.heard) > 3*AnnounceEvery }

// Lagging names the other processes that do not have a reload in force, and reports whether all of those have refused it.
func (r *Roster) Lagging(reload Reload) (names []string, final bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	final = true
	for _, a := range r.processes {
		if !a.gone() && a.Reload < reload.Revision {
			names, final = append(names, a.Name), final && a.Refused >= reload.Revision
		}
	}
	slices.Sort(names)
	return names, final
}
