package bus

import (
	"context"
	"slices"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/store/integrity"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	lossesKey  = "losses"
	keptLosses = 10
)

// firstStreams are those that every release has created, all before it accepted anything.
var firstStreams = []string{
	Events, Verdicts, DeadLetters, Notices, Rejected, Trials,
	Runs.Stream(), Gates.Stream(), Tokens.Stream(), Alerts.Stream(), Meta.Stream(), Users.Stream(), Sessions.Stream(),
}

// recordAbsences runs before missing streams are created, so that a crash in between does not hide them.
// In a store that has been used, they are lost. In any other, a missing ledger is new.
func (b *Bus) recordAbsences(ctx context.Context, found map[string]*jetstream.StreamInfo) error {
	used := slices.ContainsFunc([]string{Events, Runs.Stream()}, func(name string) bool {
		return found[name] != nil && found[name].State.LastSeq > 0
	})
	loss := &pb.Loss{FoundAt: timestamppb.New(b.Now())}
	for _, name := range firstStreams {
		if used && found[name] == nil {
			loss.Streams = append(loss.Streams, &pb.Damage{Stream: name, To: loss.FoundAt})
		}
	}
	if len(loss.Streams) == 0 && found[Runs.Stream()] != nil {
		return nil
	}
	if err := b.createIfAbsent(ctx, found, Meta.streamConfig()); err != nil {
		return err
	}
	if len(loss.Streams) == 0 {
		return b.recordNewLedger(ctx)
	}
	if err := b.recordLoss(ctx, loss); err != nil {
		return err
	}
	if marks := b.marks.Load(); marks != nil && marks.Store().HasFolder(Events) {
		return nil // the server goes on after what is left there
	}
	// Runs name events by their sequences, and take a higher one for newer. No stream has reached the microseconds since 1970.
	events := b.Streams()[slices.IndexFunc(b.Streams(), func(c jetstream.StreamConfig) bool { return c.Name == Events })]
	events.FirstSeq = uint64(b.Now().UnixMicro())
	return b.createIfAbsent(ctx, found, events)
}

func (b *Bus) createIfAbsent(ctx context.Context, found map[string]*jetstream.StreamInfo, wanted jetstream.StreamConfig) error {
	if found[wanted.Name] != nil {
		return nil
	}
	stream, err := b.JS.CreateStream(ctx, b.WithDefaults(wanted))
	if err != nil {
		return b.cannotSetUp(wanted.Name, err)
	}
	found[wanted.Name] = stream.CachedInfo()
	return nil
}

// recordLoss adds to the newest loss, unless that has been recovered from. So a crash does not make two of one.
func (b *Bus) recordLoss(ctx context.Context, loss *pb.Loss) error {
	_, err := changeMeta(ctx, b, lossesKey, func(all *pb.Losses) bool {
		if n := len(all.Losses); n == 0 || all.Losses[n-1].Recovered {
			all.Losses = append(all.Losses[max(n+1-keptLosses, 0):], &pb.Loss{FoundAt: loss.FoundAt})
		}
		for _, d := range loss.Streams {
			integrity.Merge(all.Losses[len(all.Losses)-1], proto.CloneOf(d))
		}
		return true
	})
	return err
}

// Losses lists the last that were found, oldest first.
func (b *Bus) Losses(ctx context.Context) ([]*pb.Loss, error) {
	all, err := readMeta[*pb.Losses](ctx, b, lossesKey)
	return all.GetLosses(), err
}

// ChangeLoss edits a stored loss, unless it has changed since it was read.
func (b *Bus) ChangeLoss(ctx context.Context, read *pb.Loss, edit func(*pb.Loss)) error {
	_, err := changeMeta(ctx, b, lossesKey, func(all *pb.Losses) bool {
		i := slices.IndexFunc(all.Losses, func(loss *pb.Loss) bool { return proto.Equal(loss, read) })
		if i >= 0 {
			edit(all.Losses[i])
		}
		return i >= 0
	})
	return err
}

// ClassifyAgain sends the classifier back to the oldest event.
func (b *Bus) ClassifyAgain(ctx context.Context) error {
	if _, err := b.Feed(ctx); err != nil { // if it had to be created, it may have found its old state
		return err
	}
	if _, err := b.JS.ResetConsumerToSequence(ctx, Events, Classifier, 1); err != nil {
		return err
	}
	return b.marks.Load().ConsumerSentBack()
}
