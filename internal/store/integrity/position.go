package integrity

import (
	"bytes"
	"encoding/binary"
)

// replayable is the stream whose messages can come twice at no cost, and must never be passed over.
const replayable = "EVENTS"

// stateToUse chooses between a consumer's file and its copy, which is older by a second at most unless it is the same.
//
// A flipped bit cannot be told from progress in that second. So where it matters the copy is used, though not twice
// in a row: else the deliveries of an event that crashes Motlan at once would never be counted.
func stateToUse(file []byte, saved fileSet, distrust bool, last uint64) []byte {
	at, sound := parsePosition(file)
	savedAt, hasCopy := parsePosition(saved.State)
	state := file
	switch {
	case hasCopy && (!sound || at.floor < savedAt.floor || at.delivered > last || distrust && !saved.PutBack):
		state, at = saved.State, savedAt
	case !sound:
		return nil // from the start
	}
	if at.delivered > last { // a batch is delivered before it is synced, and the consumer would pass over what takes its place
		return position{floor: min(at.floor, last)}.state()
	}
	return state
}

// A position is how far a consumer has got in its stream.
type position struct{ floor, delivered uint64 }

// stateHead is the server's magic number and version.
const stateHead = "\x16\x02"

// parsePosition reads a consumer's state: varints for two floors and two deliveries, and then two counted lists.
func parsePosition(state []byte) (at position, sound bool) {
	rest, sound := bytes.CutPrefix(state, []byte(stateHead))
	next := func() uint64 {
		value, n := binary.Uvarint(rest)
		rest, sound = rest[max(n, 0):], sound && n > 0
		return value
	}
	skip := func(count, fields uint64) {
		for i := uint64(0); sound && i < min(count, uint64(len(state)))*fields; i++ {
			next()
		}
	}
	_, at.floor, _, at.delivered = next(), next(), next(), next()
	if pending := next(); pending > 0 {
		next() // their base time
		skip(pending, 3)
	}
	skip(next(), 2)
	return at, sound && len(rest) == 0 && at.floor <= at.delivered
}

// state is that of a consumer which has nothing pending after its floor.
func (p position) state() []byte {
	state := []byte(stateHead)
	for _, value := range []uint64{p.floor, p.floor, p.floor, p.floor, 0, 0} {
		state = binary.AppendUvarint(state, value)
	}
	return state
}
