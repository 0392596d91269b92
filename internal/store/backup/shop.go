package backup

import (
	"context"
	"io"
	"iter"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
)

// A Shop says what of an installation is one shop's. A nil Shop stands for all of it.
type Shop struct {
	ID string
	// Part returns the shop's part of a message, or nothing if it has none.
	Part func(subject string, data []byte) (part []byte, found bool, _ error)
}

// WriteShop streams a backup that holds one shop.
func WriteShop(ctx context.Context, b *bus.Bus, shop Shop, w io.Writer) (Receipt, error) {
	return write(ctx, b, &shop, w)
}

func (s *Shop) head(takenAt time.Time) *head {
	if s == nil {
		return &head{Version: version, Format: kv.Format, TakenAt: takenAt}
	}
	return &head{Version: shopVersion, Format: kv.Format, TakenAt: takenAt, Shop: s.ID}
}

// cursors leaves a shop the classifier's, since others may name other shops.
func (s *Shop) cursors(all []cursor) []cursor {
	return slices.DeleteFunc(all, func(c cursor) bool { return s != nil && c.Config.Durable != bus.Classifier })
}

func (s *Shop) narrow(m *message) (kept bool, err error) {
	if s == nil {
		return true, nil
	}
	m.Data, kept, err = s.Part(m.Subject, m.Data)
	return kept, err
}

// An Archive is a backup that has been read to its checksum, and that one shop is taken from.
type Archive struct {
	file  io.ReadSeeker
	saved contents
}

// OpenArchive checks a whole backup, or one shop's.
func OpenArchive(file io.ReadSeeker) (*Archive, error) {
	saved, err := verify(file)
	return &Archive{file, saved}, err
}

// TakenAt is when the backup began.
func (a *Archive) TakenAt() time.Time { return a.saved.TakenAt }

// ShopID is empty for a whole backup.
func (a *Archive) ShopID() string { return a.saved.Shop }

// Fits says why an installation cannot take the backup, or returns nil.
func (a *Archive) Fits(b *bus.Bus) error { return a.saved.fits(b) }

// Classified is the sequence up to which the backup's ledger has had every event.
func (a *Archive) Classified() uint64 {
	for _, info := range a.saved.infos {
		for _, c := range info.Cursors {
			if info.Name == bus.Events && c.Config.Durable == bus.Classifier {
				return c.Floor
			}
		}
	}
	return 0
}

// Messages reads a shop's part of a stream, oldest first. A bucket's key may come twice. One reading must end before the next begins.
func (a *Archive) Messages(shop Shop, stream string) iter.Seq2[*jetstream.RawStreamMsg, error] {
	return func(yield func(*jetstream.RawStreamMsg, error) bool) {
		if !slices.ContainsFunc(a.saved.infos, func(info streamInfo) bool { return info.Name == stream }) {
			return // it came with a later release
		}
		lines, err := readerAt(a.file, stream)
		if err != nil {
			yield(nil, err)
			return
		}
		for m, err := range lines.messages() {
			var kept bool
			var header nats.Header
			if err == nil {
				kept, err = shop.narrow(&m)
			}
			if err == nil && kept && len(m.Header) > 0 {
				header, err = nats.DecodeHeadersMsg(m.Header)
			}
			stored := &jetstream.RawStreamMsg{Subject: m.Subject, Sequence: m.Sequence, Header: header, Data: m.Data, Time: m.Time}
			if (kept || err != nil) && !yield(stored, err) {
				return
			}
		}
	}
}
