package ledger

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// The ledger lists the last maxPages × pageSize runs that retention has removed, by a fingerprint of each one's id.
// With a full list, a new order matches one by chance about once in 10^13.
const (
	fingerprintSize = 8
	pageSize        = 4096
)

// maxPages is a variable for the tests.
var maxPages uint64 = 512

func pageKey(number uint64) string { return fmt.Sprint(bus.TrimmedKey, ".", number) }

func fingerprint(id string) uint64 {
	sum := sha256.Sum256([]byte(id))
	return binary.BigEndian.Uint64(sum[:])
}

func unpack(page *pb.TrimmedPage) []uint64 {
	fingerprints := make([]uint64, len(page.Fingerprints)/fingerprintSize)
	for i := range fingerprints {
		fingerprints[i] = binary.BigEndian.Uint64(page.Fingerprints[i*fingerprintSize:])
	}
	return fingerprints
}

func pack(fingerprints []uint64) (packed []byte) {
	for _, p := range fingerprints {
		packed = binary.BigEndian.AppendUint64(packed, p)
	}
	return packed
}

// readPages reads the pages that may have changed since the last snapshot. Runs are added only to the last page.
func (h *history) readPages(ctx context.Context, mark *pb.Trimmed, last *snapshot) (map[uint64][]uint64, error) {
	pages := map[uint64][]uint64{}
	for number := mark.FirstPage; number <= mark.LastPage; number++ {
		if known, ok := last.pages[number]; ok && len(known) == pageSize {
			pages[number] = known
			continue
		}
		page, _, err := h.pages.Get(ctx, pageKey(number))
		if err != nil && !errors.Is(err, kv.ErrNotFound) {
			return nil, err
		}
		pages[number] = unpack(page)
	}
	return pages, nil
}

func (s *snapshot) hasTrimmed(id string) bool { return s.lists(fingerprint(id)) }

func (s *snapshot) lists(wanted uint64) bool {
	for _, page := range s.pages {
		if _, found := slices.BinarySearch(page, wanted); found {
			return true
		}
	}
	return false
}

// trimming looks for each form of the record's key.
func (s *snapshot) trimming(a run.Arrival) (t run.Trimming) {
	unlisted, reach, move := run.UnlistedReach(s.mark), s.mark.GetReach(), s.moves.GetShops()[a.Shop]
	if forgotten := move.GetForgottenUntil(); forgotten != nil {
		unlisted = Later(unlisted, forgotten.AsTime())
	}
	if trimmed := move.GetTrimmedUntil(); trimmed != nil {
		reach = Later(reach, trimmed.AsTime())
	}
	if unlisted != nil {
		t.UnlistedReach = unlisted.AsTime()
	}
	if reach == nil {
		return t
	}
	t.Reach = reach.AsTime()
	t.Listed = len(s.pages) > 0 && slices.ContainsFunc(a.RunIDs(), func(id string) bool {
		own := fingerprint(id)
		return s.lists(own) || slices.ContainsFunc(move.GetTrimmedSalts(), func(salt uint64) bool { return s.lists(own ^ salt) })
	})
	return t
}

// AddTrimmed stores the ids of runs that are about to be removed. reach is when the newest of them last changed.
// Once it returns, no process opens another run for their orders.
func (l *Ledger) AddTrimmed(ctx context.Context, ids []string, reach time.Time) error {
	s, err := l.history.read(ctx)
	if err != nil {
		return err
	}
	var fingerprints []uint64
	for _, id := range ids {
		if !s.hasTrimmed(id) { // else a pass that failed, or another watchdog, has listed it
			fingerprints = append(fingerprints, fingerprint(id))
		}
	}
	if err := l.history.list(ctx, fingerprints, reach, true); err != nil {
		return err
	}
	return waitForSnapshots(ctx)
}

// TrimmedSalt gives a list of trimmed runs its salt, from its first page. So the shops that come from one installation
// mostly share one copy of its list.
func TrimmedSalt(first *pb.TrimmedPage) uint64 { return fingerprint(string(first.Fingerprints)) | 1 }

// IsTrimmedPage reports whether a key of META holds a page of the list of trimmed runs.
func IsTrimmedPage(key string) bool { return strings.HasPrefix(key, bus.TrimmedKey+".") }

// AddMovedTrimmed adds another installation's list to the one here, and returns once every process has read it.
func (l *Ledger) AddMovedTrimmed(ctx context.Context, pages iter.Seq2[*pb.TrimmedPage, error], salt uint64) error {
	s, err := l.history.read(ctx)
	if err != nil {
		return err
	}
	here := slices.Concat(slices.Collect(maps.Values(s.pages))...)
	slices.Sort(here)
	for page, err := range pages {
		if err != nil {
			return err
		}
		var fingerprints []uint64
		for _, old := range unpack(page) {
			if _, listed := slices.BinarySearch(here, old^salt); !listed {
				fingerprints = append(fingerprints, old^salt)
			}
		}
		if err := l.history.list(ctx, fingerprints, page.Reach.AsTime(), false); err != nil {
			return err
		}
	}
	return waitForSnapshots(ctx)
}

// list adds fingerprints, and drops the oldest pages. removedHere says that they are of this installation's runs.
func (h *history) list(ctx context.Context, fingerprints []uint64, reach time.Time, removedHere bool) error {
	mark, _, err := h.marks.Change(ctx, bus.TrimmedKey, func(mark *pb.Trimmed) bool {
		if mark.LastPage == 0 {
			mark.FirstPage, mark.LastPage, mark.UnlistedReach = 1, 1, mark.Reach
		}
		if removedHere {
			mark.Reach = Later(mark.Reach, reach)
		}
		return true
	})
	for first := true; err == nil && (first || len(fingerprints) > 0); first = false {
		number := mark.LastPage
		if fingerprints, err = h.fill(ctx, number, fingerprints, reach); err != nil {
			return err
		}
		mark, _, err = h.marks.Change(ctx, bus.TrimmedKey, func(mark *pb.Trimmed) bool {
			if mark.Additions++; len(fingerprints) > 0 && mark.LastPage == number {
				mark.LastPage++
			}
			return true
		})
	}
	for err == nil && mark.LastPage-mark.FirstPage >= maxPages {
		mark, err = h.dropPage(ctx, mark.FirstPage)
	}
	return err
}

// fill adds fingerprints to a page, and returns those for which it had no room.
func (h *history) fill(ctx context.Context, number uint64, fingerprints []uint64, reach time.Time) (rest []uint64, err error) {
	_, _, err = h.pages.Change(ctx, pageKey(number), func(page *pb.TrimmedPage) bool {
		held := unpack(page)
		fits := min(len(fingerprints), pageSize-len(held))
		held, rest = append(held, fingerprints[:fits]...), fingerprints[fits:]
		slices.Sort(held)
		page.Fingerprints, page.Reach = pack(held), Later(page.Reach, reach)
		return fits > 0
	})
	return rest, err
}

// dropPage forgets the oldest page. From then on only its orders' creation times show that they may have had a run.
func (h *history) dropPage(ctx context.Context, number uint64) (*pb.Trimmed, error) {
	page, revision, err := h.pages.Get(ctx, pageKey(number))
	if err != nil && !errors.Is(err, kv.ErrNotFound) {
		return nil, err
	}
	mark, _, err := h.marks.Change(ctx, bus.TrimmedKey, func(mark *pb.Trimmed) bool {
		if mark.FirstPage != number {
			return false
		}
		mark.FirstPage, mark.UnlistedReach = number+1, Later(mark.UnlistedReach, page.Reach.AsTime())
		mark.Additions++
		return true
	})
	if err != nil || revision == 0 {
		return mark, err
	}
	return mark, h.bus.DeleteRevision(ctx, bus.Meta, pageKey(number), revision)
}

// Later moves a time in a mark of trimmed runs forward to t, and never back.
func Later(stored *timestamppb.Timestamp, t time.Time) *timestamppb.Timestamp {
	if stored.AsTime().After(t) {
		return stored
	}
	return timestamppb.New(t)
}
