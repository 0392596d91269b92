package direct

import (
	"sync"
	"time"

	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/monitor/notice"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// An Alarm is an alert of the whole installation whose state is in memory. It fires once and resolves once, and
// the API never lists it.
type Alarm struct {
	outbox *Outbox
	kind   alert.Kind

	mu     sync.Mutex
	firing *pb.Alert
}

// Alarm returns an alert of this kind for the technical channels.
func (o *Outbox) Alarm(kind string) *Alarm {
	return &Alarm{outbox: o, kind: alert.Kind{Name: kind, Audience: alert.Technical}}
}

// Fire tells people unless they have been told, and reports whether it did. detail must hold nothing secret.
func (a *Alarm) Fire(since time.Time, detail phrase.Phrase) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.firing != nil {
		return false
	}
	author := notice.For(a.outbox.config.Get(), nil)
	a.firing = author.Alert(alert.Finding{Topic: alert.Topic{Kind: a.kind}, Since: since, Detail: detail}, since)
	a.outbox.Post(author.Firing(a.kind, a.firing))
	return true
}

// Resolve tells people of the end if they were told of the beginning, and reports whether it did.
func (a *Alarm) Resolve(at time.Time) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.firing == nil {
		return false
	}
	a.outbox.Post(notice.For(a.outbox.config.Get(), nil).Resolved(a.kind, a.firing, at))
	a.firing = nil
	return true
}
