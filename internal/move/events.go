package move

import (
	"context"
	"encoding/json"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func (m *mover) scanEvents(ctx context.Context, visit func(*jetstream.RawStreamMsg) error) error {
	return m.scan(ctx, bus.Events, bus.EventSubject(m.shop.ID(), "*"), visit)
}

// addEvents stores the events that an earlier try has not, and counts them all. One that was kept for a dead letter
// goes to EVENTS too, where retention will keep it again.
func (m *mover) addEvents(ctx context.Context) (count int, _ error) {
	err := m.scanEvents(ctx, func(msg *jetstream.RawStreamMsg) error {
		if old := bus.OldSequence(msg); old != 0 {
			count++
			return m.sequences.set(old, msg.Sequence)
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	add := func(e bus.Event) error {
		here, err := m.sequences.get(e.Sequence)
		if err != nil || here != 0 {
			return err
		}
		if here, err = m.bus.PublishMoved(ctx, e); err != nil {
			return err
		}
		count++
		return m.sequences.set(e.Sequence, here)
	}
	for record, err := range m.entries(bus.Meta) {
		var e bus.Event
		if err == nil && isKeptEvent(record.Key) {
			if err = json.Unmarshal(record.Value, &e); err == nil {
				err = add(e)
			}
		}
		if err != nil {
			return 0, err
		}
	}
	for msg, err := range m.archive.Messages(m.part, bus.Events) {
		if err == nil {
			err = add(bus.EventOf(msg))
		}
		if err != nil {
			return 0, err
		}
	}
	return count, nil
}

// addVerdicts may store one twice, of which the index keeps the last.
func (m *mover) addVerdicts(ctx context.Context) error {
	for msg, err := range m.archive.Messages(m.part, bus.Verdicts) {
		if err == nil {
			err = m.addVerdict(ctx, msg)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *mover) addVerdict(ctx context.Context, msg *jetstream.RawStreamMsg) (err error) {
	var v pb.Verdict
	if err := kv.Unmarshal(msg.Data, &v); err != nil {
		return err
	}
	e := bus.EventOf(msg) // for its shop and source
	e.ID = v.EventId
	if e.Sequence, err = m.sequences.get(v.EventSequence); err != nil || e.Sequence == 0 {
		return err
	}
	for _, f := range v.Findings {
		if v.Format < run.MaskedFormat {
			f.Key, f.Label = mask.UnjudgedKey(f.Key), mask.UnjudgedLabel(f.Label)
		}
	}
	return m.bus.PublishVerdict(ctx, e, v.Findings)
}
