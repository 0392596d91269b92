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
	// Restoring is empty, and exists from the first change of a restore to its last.
	Restoring = "RESTORING"
)

// RejectedSubject is where a source's rejected requests are stored.
func RejectedSubject(shop, source string) string { return "motlan.rejected." + shop + "." + source }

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
		{Name: Trials, Subjects: []string{"motlan.trials.*"}, MaxAge: 7 * 24 * time.Hour},
	}
	for _, bucket := range buckets {
		streams = append(streams, bucket.streamConfig())
	}
	return streams
}
