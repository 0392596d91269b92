package embedded

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	// minBatch is the smallest batch that saves time: a batch of any size costs about six syncs.
	minBatch = 8
	// MaxBatch also bounds how many messages a reader may have seen that a power cut then loses,
	// since a batch is delivered before it is synced.
	MaxBatch = 500
	// maxBatched is the largest message that joins a batch. A batch is written twice, staged and then stored.
	maxBatched = 64 << 10
	// After a batch, the next round waits this long for each of its senders to come back.
	lingerPerWrite = 400 * time.Microsecond
	// maxAwaited writes are worth their syncs. Waiting for more would leave the cores idle during each commit:
	// two rounds that take turns keep both them and the disk busy.
	maxAwaited = 80
)

// A Group lets the concurrent writes to one stream share their syncs. A single server syncs each message by
// itself, but an atomic batch as a whole. No write is answered before it is synced, either way.
//
// Writes leave in rounds, and those that come during one round make up the next. Under a light load a round
// is one write, which waits for nothing.
type Group struct {
	stage stager
	// stored is called after each round that stored something.
	stored func()
	writes chan *write
	closed <-chan struct{}
	recent recent
	redo   *redoLog // only the ledger has one
}

// A write is one message, and the function that stores it outside a batch.
type write struct {
	msg   *nats.Msg
	key   string
	alone func() (Ack, error)
	twin  *write // the one before it in its round with the same key

	abandoned <-chan struct{}
	done      chan struct{}
	ack       Ack
	err       error
}

// An Ack says where a stream has stored a message, and whether it had the message already.
type Ack struct {
	Sequence  uint64
	Duplicate bool
}

// NewGroup starts the group of one stream. It runs until the server stops.
func (e *Server) NewGroup(client Client) *Group { return e.startGroup(client.stage, func() {}) }

// NewLedgerGroup is NewGroup with a redo log, for the bucket whose subjects begin with prefix.
func (e *Server) NewLedgerGroup(client Client, prefix string) *Group {
	redo := &redoLog{path: e.redoPath(), prefix: prefix, log: e.log}
	g := e.startGroup(redo.around(client.stage), redo.clear)
	g.redo = redo
	return g
}

func (e *Server) startGroup(stage stager, stored func()) *Group {
	g := &Group{stage: stage, stored: stored, writes: make(chan *write, MaxBatch), closed: e.stopped}
	go g.run()
	return g
}

// Store stores msg, either in a batch or by calling alone, with the same result. A nil Group always calls alone.
// key names what the stream accepts only once: a message id, or the replacement of one revision.
func (g *Group) Store(ctx context.Context, msg *nats.Msg, key string, alone func() (Ack, error)) (Ack, error) {
	if g == nil || len(msg.Data) > maxBatched {
		return alone()
	}
	w := &write{msg: msg, key: key, alone: alone, abandoned: ctx.Done(), done: make(chan struct{})}
	for queue := g.writes; ; queue = nil {
		select {
		case queue <- w:
		case <-w.done:
			return w.ack, w.err
		case <-ctx.Done():
			return Ack{}, ctx.Err()
		case <-g.closed:
			return Ack{}, nats.ErrConnectionClosed
		}
	}
}

func (g *Group) run() {
	expected, until := 0, time.Time{}
	for {
		round := g.gather(expected, until)
		if round == nil {
			return
		}
		together, twins, repeats := g.split(round)
		go storeEachAlone(repeats)
		if len(together) >= minBatch && g.batch(together) {
			// Without a wait, a few senders would split into two rounds that are each too small.
			expected = min(len(g.writes)+len(round), maxAwaited)
			until = time.Now().Add(time.Duration(min(len(round), maxAwaited)) * lingerPerWrite)
			for _, w := range together {
				close(w.done)
			}
		} else {
			expected = 0
			storeEachAlone(together)
		}
		if slices.ContainsFunc(together, func(w *write) bool { return w.err == nil }) {
			g.stored()
		}
		go storeEachAlone(slices.DeleteFunc(twins, (*write).answerAsCopy)) // last, so that each finds its twin stored
	}
}

// gather returns the next round, which waits a while for as many writes as expected. It is nil after the close.
func (g *Group) gather(expected int, until time.Time) (round []*write) {
	select {
	case w := <-g.writes:
		round = append(round, w)
	case <-g.closed:
		return nil
	}
	deadline := time.After(time.Until(until))
	for len(round) < MaxBatch && (len(round) < expected || len(g.writes) > 0) {
		select {
		case w := <-g.writes:
			round = append(round, w)
		case <-deadline:
			expected = 0
		}
	}
	return round
}

// split separates the writes that the stream will probably refuse, since one refusal fails a whole batch: those with a
// twin in this round, and those that repeat an earlier round's.
func (g *Group) split(round []*write) (together, twins, repeats []*write) {
	for _, w := range round {
		select {
		case <-w.abandoned:
			continue
		default:
		}
		if !g.recent.repeats(w.key) {
			together = append(together, w)
		} else if i := slices.IndexFunc(together, func(other *write) bool { return other.key == w.key }); i >= 0 {
			w.twin, twins = together[i], append(twins, w)
		} else {
			repeats = append(repeats, w)
		}
	}
	return together, twins, repeats
}

// answerAsCopy gives the answer that the stream would, if it has just stored the twin under the same message id.
func (w *write) answerAsCopy() (answered bool) {
	if w.twin.err != nil || w.msg.Header.Get(nats.MsgIdHdr) == "" {
		return false
	}
	w.ack = Ack{Sequence: w.twin.ack.Sequence, Duplicate: true}
	close(w.done)
	return true
}

// batch fills in the writes' answers, unless the stream refused the batch and stored none of them.
func (g *Group) batch(writes []*write) (answered bool) {
	msgs := make([]*nats.Msg, len(writes))
	for i, w := range writes {
		msgs[i] = w.msg
	}
	last, err := g.stage(msgs)()
	if refusedWhole(err) {
		return false
	}
	for i, w := range writes {
		if w.err = err; err == nil {
			w.ack.Sequence = last - uint64(len(writes)-1-i)
		}
	}
	return true
}

func storeEachAlone(writes []*write) {
	var sending sync.WaitGroup
	for _, w := range writes {
		sending.Go(func() {
			w.ack, w.err = w.alone()
			close(w.done)
		})
	}
	sending.Wait()
}
