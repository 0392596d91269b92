package bus

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/retry"
	"github.com/motlan/motlan/internal/store/datadir"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// An outside server's files cannot be checked. But a stream's last sequence never falls, so one that has fallen shows
// that the server has lost its newest messages, as when it was put back from a copy.

// sequencesFile is in data_dir.
const sequencesFile = "sequences.json"

// followedStreams are those whose loss calls for more than a notice.
var followedStreams = []string{Runs.Stream(), Gates.Stream(), Events, Meta.Stream(), Users.Stream(), Sessions.Stream(), Tokens.Stream()}

// Sequences say how far an outside server's streams had got at a time.
type Sequences struct {
	At time.Time `json:"at"`
	// Ledger is when the installation began, which tells it from another.
	Ledger time.Time         `json:"ledger"`
	Last   map[string]uint64 `json:"last"`
}

// LoadSequences returns those that were last saved, or blank ones if they cannot be read.
func LoadSequences(dataDir string) (s Sequences) {
	if data, err := os.ReadFile(filepath.Join(dataDir, sequencesFile)); err != nil || json.Unmarshal(data, &s) != nil {
		return Sequences{}
	}
	return s
}

// Save replaces the file, unless it says the same.
func (s Sequences) Save(dataDir string) error {
	if old := LoadSequences(dataDir); old.Ledger.Equal(s.Ledger) && maps.Equal(old.Last, s.Last) {
		return nil
	}
	data, _ := json.Marshal(s) // times and numbers cannot fail
	return datadir.Replace(filepath.Join(dataDir, sequencesFile), data)
}

// MayBeSetBack is a quicker CompareSequences. It asks only the two streams without which nothing is written anyway.
func (b *Bus) MayBeSetBack(ctx context.Context, known Sequences) (bool, error) {
	_, fallen, err := b.readSequences(ctx, known, followedStreams[:2])
	return len(fallen) > 0, err
}

// CompareSequences reads how far the streams have got. It also returns what they have lost since known, or nil.
func (b *Bus) CompareSequences(ctx context.Context, known Sequences) (Sequences, *pb.Loss, error) {
	now, fallen, err := b.readSequences(ctx, known, followedStreams)
	if err == nil && len(fallen) > 0 && b.Settings.Replicas > 1 {
		// A leader that has just been cut off answers with an old state, until it notices.
		retry.Sleep(ctx, 2*isolatedAfter)
		now, fallen, err = b.readSequences(ctx, known, followedStreams)
	}
	if err != nil {
		return now, nil, err
	}
	began, err := readMeta[*pb.NewLedger](ctx, b, newLedgerKey)
	if now.Ledger = began.GetAt().AsTime(); err != nil || len(fallen) == 0 || !now.Ledger.Equal(known.Ledger) {
		return now, nil, err
	}
	return now, &pb.Loss{FoundAt: timestamppb.New(b.Now()), Streams: fallen}, nil
}

func (b *Bus) readSequences(ctx context.Context, known Sequences, streams []string) (now Sequences, fallen []*pb.Damage, _ error) {
	now = Sequences{At: b.Now(), Last: map[string]uint64{}}
	for _, name := range streams {
		stream, err := b.JS.Stream(ctx, name)
		if err != nil {
			return now, nil, fmt.Errorf("cannot read the stream %s: %w", name, err)
		}
		info := stream.CachedInfo()
		if now.Last[name] = info.State.LastSeq; info.State.LastSeq >= known.Last[name] {
			continue
		}
		if b.Settings.Replicas > 1 && !hasQuorum(info.Cluster) {
			return now, nil, ErrReplicasBehind
		}
		d := &pb.Damage{Stream: name, Records: known.Last[name] - info.State.LastSeq, To: timestamppb.New(b.Now())}
		if info.State.Msgs > 0 {
			d.From = timestamppb.New(info.State.LastTime)
		}
		fallen = append(fallen, d)
	}
	return now, fallen, nil
}

// RecordSetback stores a loss that CompareSequences has found, but for the streams whose loss another process has
// recorded since.
func (b *Bus) RecordSetback(ctx context.Context, loss *pb.Loss, since time.Time) error {
	recorded, err := b.Losses(ctx)
	if err != nil {
		return err
	}
	untold := slices.Clone(loss.Streams)
	for _, other := range recorded {
		for _, d := range other.Streams {
			if d.To.AsTime().After(since) {
				untold = slices.DeleteFunc(untold, func(own *pb.Damage) bool { return own.Stream == d.Stream })
			}
		}
	}
	if len(untold) == 0 {
		return nil
	}
	return b.recordLoss(ctx, &pb.Loss{FoundAt: loss.FoundAt, Streams: untold})
}
