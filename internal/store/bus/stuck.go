package bus

import (
	"context"
	"errors"
)

// WaitingConsumers lists the consumers of EVENTS and JOBS that have messages, room for them and someone who pulls,
// each with its count of deliveries. Such a consumer delivers at once, so one whose count stands still is stuck.
func (b *Bus) WaitingConsumers(ctx context.Context) (map[string]uint64, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	waiting := map[string]uint64{}
	for _, name := range []string{Events, Jobs} {
		stream, err := b.JS.Stream(ctx, name)
		if err != nil {
			return nil, err
		}
		if stream.CachedInfo().State.Msgs == 0 {
			continue
		}
		consumers := stream.ListConsumers(ctx)
		for c := range consumers.Info() {
			if c.Config.Durable != "" && c.NumPending > 0 && c.NumWaiting > 0 && c.NumAckPending < c.Config.MaxAckPending {
				waiting[c.Name] = c.Delivered.Consumer
			}
		}
		if err := consumers.Err(); err != nil {
			return nil, err
		}
	}
	return waiting, nil
}

// RepairConsumer ends the pause of one that WaitingConsumers lists, and has it go on from its oldest unanswered
// message. Its count of deliveries is then 0. What follows that message may come twice, which is always harmless.
func (b *Bus) RepairConsumer(ctx context.Context, name string) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	stream := Jobs
	if name == Classifier { // a lane's name has two parts
		stream = Events
	}
	_, notReset := b.JS.ResetConsumer(ctx, stream, name)
	_, notResumed := b.JS.ResumeConsumer(ctx, stream, name)
	return errors.Join(notReset, notResumed)
}
