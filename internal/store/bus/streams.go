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
)

func (b *Bus) streams() []jetstream.StreamConfig {
	streams := []jetstream.StreamConfig{
		// No MaxAge: only the watchdog trims, and only what has been classified.
		{Name: Events, Subjects: []string{"motlan.events.*.*"}, Duplicates: b.Settings.DedupWindow.Duration},
		{Name: Verdicts, Subjects: []string{"motlan.verdicts.*.*"}},
		{Name: Jobs, Subjects: []string{"motlan.jobs.*.*.*"}, Retention: jetstream.WorkQueuePolicy},
		{Name: DeadLetters, Subjects: []string{"motlan.dead.*.*", advisorySubjects}},
		noticesStream(),
		rejectedStream(),
		{Name: Trials, Subjects: []string{"motlan.trials.*"}, MaxAge: 7 * 24 * time.Hour},
	}
	for _, bucket := range buckets {
		streams = append(streams, bucket.streamConfig())
	}
	return streams
}
