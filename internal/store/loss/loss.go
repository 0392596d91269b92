// Package loss words what the store has lost, for the log, the notice and `motlan doctor`.
package loss

import (
	"cmp"
	"time"

	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/bus"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// topics names the texts that say what a stream's loss means, and what to do.
var topics = map[string]string{
	bus.Events: "events", bus.Runs.Stream(): "runs", bus.Gates.Stream(): "gates", bus.Meta.Stream(): "meta",
	bus.Users.Stream(): "users", bus.Sessions.Stream(): "sessions", bus.Tokens.Stream(): "tokens",
	bus.Notices: "notices", bus.DeadLetters: "notices", bus.Alerts.Stream(): "notices",
}

// IsHarmless reports whether nothing that was in use is gone. d may be nil.
func IsHarmless(d *pb.Damage) bool { return d == nil || d.Exact && d.Records == 0 }

// Describe says what a stream has lost, from when to when, and what follows from that.
func Describe(d *pb.Damage, language phrase.Language, zone *time.Location) string {
	if IsHarmless(d) {
		return language.Text("loss.harmless", "Stream", d.Stream)
	}
	amount := language.Text("loss.some")
	if d.Exact {
		amount = language.Text("loss.counted", "Count", int(d.Records))
	}
	// The span is shown to the minute, and must still cover what is lost.
	to := language.Time(d.To.AsTime().Add(time.Minute-1).In(zone), phrase.InSentence)
	span := language.Text("loss.until", "To", to)
	if d.From != nil {
		span = language.Text("loss.between", "From", language.Time(d.From.AsTime().In(zone), phrase.InSentence), "To", to)
	}
	result := language.Text("loss.of." + cmp.Or(topics[d.Stream], "history"))
	return language.Text("loss.damage", "Stream", d.Stream, "Amount", amount, "Span", span, "Result", result)
}
