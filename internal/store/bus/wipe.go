package bus

import (
	"context"
	"fmt"
	"slices"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/store/integrity"
)

// Wipe takes all that has been removed or replaced out of a stopped embedded server's files. Only the server knows
// what that is, so it is started to be asked.
func Wipe(ctx context.Context, c *config.Config, log zerolog.Logger) error {
	held, err := listSequences(ctx, c, log)
	if err != nil {
		return err
	}
	for stream, s := range held {
		if err := integrity.Wipe(ctx, c.Server.DataDir, stream, s.lacks); err != nil {
			return err
		}
	}
	return nil
}

// sequences lists a stream's messages, in order, up to last.
type sequences struct {
	held []uint64
	last uint64
}

func (s sequences) lacks(sequence uint64) bool {
	_, found := slices.BinarySearch(s.held, sequence)
	return !found && sequence <= s.last
}

func listSequences(ctx context.Context, c *config.Config, log zerolog.Logger) (map[string]sequences, error) {
	b, err := Open(ctx, c, log)
	if err != nil {
		return nil, err
	}
	defer b.Close()
	before, err := b.FindStreams(ctx)
	if err != nil {
		return nil, err
	}
	delete(before, Jobs)
	streams := map[string]sequences{}
	for name, info := range before {
		s := sequences{last: info.State.LastSeq}
		err := b.walk(ctx, name, 0, true, func(m *jetstream.RawStreamMsg) error { s.held = append(s.held, m.Sequence); return nil })
		if err != nil {
			return nil, err
		}
		stream, err := b.JS.Stream(ctx, name)
		if err != nil {
			return nil, err
		}
		// A message that the walk missed would be destroyed. Another process may have added some meanwhile.
		if now := stream.CachedInfo().State; uint64(len(s.held))+now.LastSeq-s.last < now.Msgs {
			return nil, fmt.Errorf("%s has %d messages, but only %d were listed", name, now.Msgs, len(s.held))
		}
		streams[name] = s
	}
	return streams, nil
}
