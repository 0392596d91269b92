package bus

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/store/group"
	"github.com/motlan/motlan/internal/store/integrity"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// This file tells package integrity of all that the embedded server stores and removes.

// Fingerprint is how a Damage lists a key.
func (n Bucket) Fingerprint(key string) uint64 { return integrity.Fingerprint(n.Subject(key)) }

// storeIn describes the embedded server's files. JOBS has none.
func (b *Bus) storeIn(dataDir string) (integrity.Store, error) {
	store := integrity.Store{DataDir: dataDir, Redone: map[uint64]uint64{}}
	for _, c := range b.Streams() {
		stream := integrity.Stream{Name: c.Name}
		switch {
		case c.Name == Jobs:
			continue
		case c.MaxAge == 0 && isBucket(c.Name):
			stream.Kind = integrity.Keyed
		case c.MaxAge != 0, c.MaxMsgsPerSubject != 0, c.MaxMsgs != 0, c.MaxBytes != 0, c.Retention != jetstream.LimitsPolicy:
			stream.Kind = integrity.Expiring
		}
		if c.Name == Runs.Stream() {
			stream.Unkeyed = Runs.Subject(PartsPrefix)
		}
		store.Streams = append(store.Streams, stream)
	}
	redone, err := group.Redone(dataDir)
	for key, revision := range redone {
		store.Redone[Runs.Fingerprint(key)] = revision
	}
	return store, err
}

// Examine returns what the files of a stopped embedded server have lost, or nil. It changes nothing.
func Examine(ctx context.Context, c *config.Config) (*pb.Loss, error) {
	store, err := (&Bus{Settings: c.NATS}).storeIn(c.Server.DataDir)
	if err != nil {
		return nil, err
	}
	return store.Examine(ctx)
}

func (b *Bus) checkStore(dataDir string, log zerolog.Logger) error {
	store, err := b.storeIn(dataDir)
	if err != nil {
		return err
	}
	marks, err := store.Check(context.Background(), log)
	b.marks.Store(marks)
	b.closeMarks = marks.Close
	return err
}

// HasPendingLoss reports whether the check at this Bus's start has found a loss that META does not have yet.
func (b *Bus) HasPendingLoss() bool { return b.marks.Load().Pending() != nil }

// ForgetMarks is for a restore, which replaces all that they describe.
func (b *Bus) ForgetMarks() error {
	if marks := b.marks.Load(); marks != nil {
		return integrity.Forget(marks.Store().DataDir)
	}
	return nil
}

// followStore moves the pending loss to META, and then takes what the streams hold as what they must keep.
func (b *Bus) followStore(ctx context.Context) error {
	marks := b.marks.Load()
	if loss := marks.Pending(); loss != nil {
		if err := b.recordLoss(ctx, loss); err != nil {
			return err
		}
	}
	for _, prefix := range []string{purgePrefix, deletePrefix} { // for other processes, and the nats CLI
		if _, err := b.Conn.Subscribe(prefix+"*", func(m *nats.Msg) { b.noteRemoval(m.Subject, m.Data) }); err != nil {
			return err
		}
	}
	found, err := b.FindStreams(ctx)
	if err != nil {
		return err
	}
	streams := map[string]integrity.Census{}
	for name, info := range found {
		streams[name] = integrity.Census{
			First: info.State.FirstSeq, Last: info.State.LastSeq, Messages: info.State.Msgs, Oldest: info.State.FirstTime,
			Subjects: func(after uint64, visit func(string, uint64)) error {
				return b.walk(ctx, name, after, true, func(m *jetstream.RawStreamMsg) error { visit(m.Subject, m.Sequence); return nil })
			},
		}
	}
	return marks.Follow(streams)
}

// The subjects of the requests that remove messages end in the stream's name.
var (
	purgePrefix  = fmt.Sprintf(server.JSApiStreamPurgeT, "")
	deletePrefix = fmt.Sprintf(server.JSApiMsgDeleteT, "")
)

// noteRemoval sees each of this Bus's requests before it is sent, so no caller can forget to.
func (b *Bus) noteRemoval(subject string, request []byte) {
	var removal integrity.Removal
	stream, removes := strings.CutPrefix(subject, deletePrefix)
	if !removes {
		if stream, removes = strings.CutPrefix(subject, purgePrefix); !removes {
			return
		}
		var purge server.JSApiStreamPurgeRequest
		_ = json.Unmarshal(request, &purge) // with no body, it removes everything
		removal = integrity.Removal{Subject: purge.Subject, Before: purge.Sequence}
	}
	b.groups[stream].Settle()
	b.marks.Load().Removing(stream, removal)
}

// errLedgerLost counts as Unavailable, so work waits for the restart.
var errLedgerLost = fmt.Errorf("the ledger is damaged, and takes no writes until it is mended: %w", nats.ErrConnectionClosed)

// noteSwap marks a stored revision. If the ledger took it in place of an older one than it had acknowledged, the
// server has dropped a damaged block, and the caller would write an order again.
func (s store) noteSwap(subject string, replaced, stored uint64) error {
	marks := s.bus.marks.Load()
	if known := marks.Stored(s.stream, subject, stored); s.name != Runs || known <= replaced || known >= stored {
		return nil
	}
	s.bus.ledgerLost.Store(true)
	return errors.Join(errLedgerLost, marks.Report(s.stream, integrity.Fingerprint(subject)))
}

// AwaitDamage checks the embedded server's files now and then. It names a damaged stream, or returns "" once ctx has ended.
func (b *Bus) AwaitDamage(ctx context.Context, every func() time.Duration) string {
	return b.marks.Load().AwaitDamage(ctx, every)
}

// Scrub checks the embedded server's files now, and names a damaged stream if there is one. AwaitDamage then does too.
func (b *Bus) Scrub(ctx context.Context) (stream string, err error) {
	marks := b.marks.Load()
	if stream, err = marks.Scrub(ctx); stream != "" {
		marks.Suspect()
	}
	return stream, err
}
