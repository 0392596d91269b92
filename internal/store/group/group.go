// Package group lets the concurrent writes to a stream share their syncs, as atomic batches. On the embedded server,
// the ledger's batches also go to a redo log.
package group

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/rs/zerolog"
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

	// A cluster's round that takes longer than this has probably been lost with a leader.
	overdue = 250 * time.Millisecond
	// restAfterRefusal is how long a cluster's writes go alone once a batch has been refused. Nothing there says
	// which writes will conflict, and one that goes alone costs little more.
	restAfterRefusal = time.Second
)

// A Group lets the concurrent writes to one stream share their syncs. A single server syncs each message by
// itself, and a cluster a few at a time, but both sync an atomic batch as a whole. No write is answered before it is synced, either way.
//
// Writes leave in rounds, and those that come during one round make up the next. Under a light load a round
// is one write, which waits for nothing.
type Group struct {
	stage  stager
	writes chan *write
	closed <-chan struct{}
	recent recent
	redo   *redoLog // only the embedded server's ledger has one
	// Only on a cluster may rounds overlap. refused is when the last batch was, or nil.
	onCluster bool
	refused   atomic.Pointer[time.Time]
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

// Start starts the group of one of the embedded server's streams. It runs until ctx ends.
func Start(ctx context.Context, client Client) *Group {
	return (&Group{stage: client.stage}).start(ctx)
}

// StartForLedger is Start with a redo log, for the bucket whose subjects begin with prefix.
func StartForLedger(ctx context.Context, client Client, prefix, dataDir string, log zerolog.Logger) *Group {
	redo := &redoLog{path: redoPath(dataDir), prefix: prefix, log: log}
	return (&Group{stage: redo.around(client.stage), redo: redo}).start(ctx)
}

// StartOnCluster is Start for a replicated stream, whose own log stands in for a redo log.
func StartOnCluster(ctx context.Context, client Client) *Group {
	return (&Group{stage: client.stage, onCluster: true}).start(ctx)
}

func (g *Group) start(ctx context.Context) *Group {
	g.writes, g.closed = make(chan *write, MaxBatch), ctx.Done()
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
		expected = g.await(func() int { return g.storeRound(together, twins, len(round)) })
		until = time.Now().Add(time.Duration(min(len(round), maxAwaited)) * lingerPerWrite)
	}
}

// await returns what a round does. On a cluster it gives up waiting, so that one lost reply holds up no later write.
func (g *Group) await(round func() (expected int)) int {
	if !g.onCluster {
		return round()
	}
	ended := make(chan int, 1)
	go func() { ended <- round() }()
	select {
	case expected := <-ended:
		return expected
	case <-time.After(overdue):
		return 0
	}
}

// storeRound returns how many writes the next round should wait for. Without that wait, a few senders would
// split into two rounds that are each too small for a batch.
func (g *Group) storeRound(together, twins []*write, senders int) (expected int) {
	if len(together) >= minBatch && !g.rests() && g.batch(together) {
		expected = min(len(g.writes)+senders, maxAwaited)
		for _, w := range together {
			close(w.done)
		}
	} else {
		storeEachAlone(together)
	}
	if g.redo != nil && slices.ContainsFunc(together, func(w *write) bool { return w.err == nil }) {
		g.redo.clear()
	}
	go storeEachAlone(slices.DeleteFunc(twins, (*write).answerAsCopy)) // last, so that each finds its twin stored
	return expected
}

func (g *Group) rests() bool {
	refused := g.refused.Load()
	return g.onCluster && refused != nil && time.Since(*refused) < restAfterRefusal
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
		g.refused.Store(new(time.Now()))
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
