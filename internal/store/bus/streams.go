package bus

import (
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// The streams.
const (
	Events      = "EVENTS"
	Verdicts    = "VERDICTS"
	Jobs        = "JOBS"
	DeadLetters = "DEAD_LETTERS"
	Trials      = "TRIALS"
	// Rejected holds the requests that failed verification.
	Rejected = "REJECTED"
	// History says who did what.
	History = "HISTORY"
	// Restoring is empty, and exists from the first change of a restore to its last.
	Restoring = "RESTORING"
)

// RejectedSubject is where a source's rejected requests are stored.
func RejectedSubject(shop, source string) string { return "motlan.rejected." + shop + "." + source }

// KeptHistory is how many entries History keeps of each kind for each shop.
const KeptHistory = 1000

// HistorySubject is where a shop's entries of one kind are stored.
func HistorySubject(shop, kind string) string { return "motlan.history." + shop + "." + kind }

// Streams lists what each stream needs, without the settings that WithDefaults adds. The buckets come last.
func (b *Bus) Streams() []jetstream.StreamConfig {
	streams := []jetstream.StreamConfig{
		// No MaxAge: only the watchdog trims, and only what has been classified.
		{Name: Events, Subjects: []string{"motlan.events.*.*"}, Duplicates: b.Settings.DedupWindow.Duration},
		{Name: Verdicts, Subjects: []string{"motlan.verdicts.*.*"}},
		{Name: Jobs, Subjects: []string{"motlan.jobs.*.*.*"}, Retention: jetstream.WorkQueuePolicy},
		{Name: DeadLetters, Subjects: []string{"motlan.dead.*.*", advisorySubjects}},
		noticesStream(),
		{Name: Rejected, Subjects: []string{RejectedSubject("*", "*")}, MaxMsgsPerSubject: 10_000, MaxAge: 7 * 24 * time.Hour},
		{Name: History, Subjects: []string{HistorySubject("*", "*")}, MaxMsgsPerSubject: KeptHistory},
		{Name: Trials, Subjects: []string{"motlan.trials.*"}, MaxAge: 7 * 24 * time.Hour},
	}
	for _, bucket := range buckets {
		streams = append(streams, bucket.streamConfig())
	}
	return streams
}
