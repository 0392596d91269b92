package run

import (
	"cmp"
	"math/big"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// MaxVersions bounds the newer records that one run takes between replays.
const MaxVersions = 10_000

// keptReplaced is how many replaced records a late resend is known among.
const keptReplaced = 200

// A rank says where a record stands against the run's newest.
type rank int

const (
	isCopy rank = iota
	isOlder
	isNewer
	// isRepeat is a record that came before, from a sender that cannot say whether it is a resend or an edit back.
	isRepeat
)

// Newest returns the newest record that the run has.
func Newest(r *pb.Run) *pb.Input { return cmp.Or(r.Later, r.Input) }

// Origin returns the event that started the run. Its record may be gone.
func Origin(r *pb.Run) *pb.Input { return cmp.Or(r.Origin, r.Input) }

func rankOf(r *pb.Run, in *pb.Input) rank {
	newest := Newest(r)
	order, versioned := compareVersions(in.Version, newest.Version)
	seen := slices.Contains(r.Replaced, identity(in))
	switch {
	case r.State == Held && newest.Record == "": // it holds only a callback
		return isNewer
	case sameEvent(in, newest):
		return isCopy
	case newest.EventSequence == 0 && in.EventSequence != 0 && order >= 0 && (!versioned || !in.Created || in.Hash == newest.Hash):
		return isNewer // than what the platform's list showed
	case in.Hash != "" && in.Hash == newest.Hash && (in.ByPreset || !newest.ByPreset): // the flow's own update opens more
		return isCopy
	case order > 0:
		return isNewer
	case in.EventSequence == 0: // read from the platform's list, so it did not arrive later
		return isCopy
	case order < 0, versioned && in.Created && !newest.Created:
		return isOlder
	case versioned && newest.Created && !in.Created:
		return isNewer
	case compareArrivals(in, newest) < 0:
		return isOlder
	case seen && (versioned || in.Delivery != ""):
		return isCopy
	case seen:
		return isRepeat
	}
	return isNewer
}

// compareArrivals orders two records by when they came. A moved event is stored after events that came later.
func compareArrivals(a, b *pb.Input) (order int) {
	if a.Moved || b.Moved {
		order = a.ReceivedAt.AsTime().Compare(b.ReceivedAt.AsTime())
	}
	return cmp.Or(order, cmp.Compare(a.EventSequence, b.EventSequence), cmp.Compare(a.Position, b.Position))
}

// compareVersions orders two versions. It gives 0 and false unless both records have one.
func compareVersions(a, b string) (order int, both bool) {
	x, hasA := new(big.Rat).SetString(a)
	y, hasB := new(big.Rat).SetString(b)
	if !hasA || !hasB {
		return 0, false
	}
	return x.Cmp(y), true
}

// IsLater reports whether version a is later than b. It is false unless both records have one.
func IsLater(a, b string) bool {
	order, _ := compareVersions(a, b)
	return order > 0
}

func sameEvent(a, b *pb.Input) bool {
	return a.EventSequence != 0 && a.EventSequence == b.EventSequence && a.Position == b.Position
}

func identity(in *pb.Input) string { return Fingerprint(in.Hash + "\x00" + in.Delivery) }

// eventOf returns where a record came from.
func eventOf(in *pb.Input) *pb.Input {
	return &pb.Input{
		Source: in.Source, EventId: in.EventId, EventType: in.EventType, EventSequence: in.EventSequence,
		Position: in.Position, ReceivedAt: in.ReceivedAt, Moved: in.Moved,
	}
}

// keep makes a record the run's newest.
func keep(r *pb.Run, a Arrival, repeats bool) {
	in, old := proto.CloneOf(a.Input), Newest(r)
	if IsLater(in.Version, old.Version) {
		r.Replaced = nil // their versions show them to be older
	} else if old.Hash != "" {
		r.Replaced = keepLast(append(r.Replaced, identity(old)), keptReplaced)
	}
	r.Later, r.Label, r.MaskedKey = in, a.Label, a.maskedKey()
	r.Summary = cmp.Or(a.Summary, r.Summary) // a cancellation may only name its order
	r.Revision++
	switch r.Versions++; {
	case r.Versions > MaxVersions && !in.Polled: // a sync has no end
		in.Refusal, in.Unreadable = Refusal{ClassBusiness, phrase.New("run.too_many_versions", "Limit", MaxVersions)}.Stored(), true
	case repeats:
		in.Refusal, in.Repeats = Refusal{ClassBusiness, phrase.New("run.repeated_record")}.Stored(), true
	}
}

// judgeCancellation applies what a record says of the order's cancellation, before it is kept. Only a strictly later
// version that shows the order to stand lifts one, in whichever order the two come. Polls are in order, so a later
// poll counts as that.
func judgeCancellation(r *pb.Run, a Arrival, place rank, now time.Time) (changed bool) {
	newest := Newest(r)
	overtaken := IsLater(newest.Version, a.Input.Version) || a.Input.Polled && place == isOlder && !newest.Unreadable
	later := IsLater(a.Input.Version, r.CancelledVersion) || a.Input.Polled && !a.Input.Unreadable
	switch {
	case a.Cancels && !r.Cancelled && !newest.MayBeCancelled && overtaken:
	case a.Cancels:
		if !r.Cancelled || IsLater(a.Input.Version, r.CancelledVersion) {
			r.CancelledVersion, changed = a.Input.Version, true
		}
		cancel(r, now)
	case r.Cancelled && place == isNewer && !a.Input.MayBeCancelled && later:
		r.Cancelled, r.Reopened, changed = false, !r.Rejected && !r.Dismissed, true
	}
	return changed
}

// cancel marks the run. If it may have written more than it knows, a person must look.
func cancel(r *pb.Run, now time.Time) {
	if r.Cancelled {
		return
	}
	r.Cancelled, r.Reopened, r.Difference = true, false, nil
	if r.Revision++; r.UnseenSince != nil && !r.Complete {
		askWhatWasWritten(r, now)
	}
}

func askWhatWasWritten(r *pb.Run, now time.Time) {
	r.Difference = &pb.Difference{}
	walk{Run: r, now: now}.leaveToPerson(r.Difference, pb.Mismatch_MISMATCH_CANCELLED, pb.Manual_MANUAL_UNKNOWN)
}
