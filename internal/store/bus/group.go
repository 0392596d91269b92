package bus

import (
	"context"
	"hash/maphash"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/rs/zerolog"
)

const (
	// minBatch is where a batch, which costs some six syncs whatever its size, begins to pay.
	minBatch = 8
	// MaxBatch is also how far past a power cut a reader of the stream can have seen: a batch is delivered unsynced.
	MaxBatch = 500
	// maxBatched is the largest message that joins a batch. A batch is written twice, staged and then stored.
	maxBatched = 64 << 10
	// After a batch, the next round waits this long for each of its senders to come back, up to maxLinger.
	lingerPerWrite = 400 * time.Microsecond
	maxLinger      = 40 * time.Millisecond
)

// A group lets the concurrent writes to one stream share their syncs. A lone server syncs each message by
// itself, but an atomic batch as a whole. No write is answered before it is synced, either way.
//
// Writes leave in rounds, and those that come during one round make up the next. Under a light load a round
// is one write, which waits for nothing.
type group struct {
	stage stager
	// stored is called after each round that stored something.
	stored func()
	writes chan *write
	closed <-chan struct{}
	recent recent
}

// A write is one message, and the way to store it without company.
type write struct {
	msg *nats.Msg
	// claim is what the stream grants only once: a message id, or the right to replace a revision.
	claim string
	alone func() (stored, error)

	abandoned <-chan struct{}
	done      chan struct{}
	stored    stored
	err       error
}

type stored struct {
	sequence  uint64
	duplicate bool
}

// startGroups gives each busy stream a group, until the bus is closed.
func (b *Bus) startGroups(log zerolog.Logger) {
	open, stop := context.WithCancel(context.Background())
	b.groups, b.stop = map[string]*group{}, stop
	start := func(stream string, stage stager, stored func()) {
		b.groups[stream] = &group{stage: stage, stored: stored, writes: make(chan *write, MaxBatch), closed: open.Done()}
		go b.groups[stream].run()
	}
	redo := &redoLog{path: b.embedded.redoPath(), log: log}
	start(Events, b.stageBatch, func() {})
	start(Verdicts, b.stageBatch, func() {})
	start(Runs.Stream(), redo.around(b.stageBatch), redo.clear)
}

// publishInGroup is publish, in the company of others if the stream has a group.
func (b *Bus) publishInGroup(ctx context.Context, stream, claim string, msg *nats.Msg) (stored, error) {
	return b.groups[stream].store(ctx, &write{msg: msg, claim: claim, alone: func() (stored, error) {
		ack, err := b.publish(ctx, msg)
		if err != nil {
			return stored{}, err
		}
		return stored{ack.Sequence, ack.Duplicate}, nil
	}})
}

// store gives what w.alone would. A nil group has no batches.
func (g *group) store(ctx context.Context, w *write) (stored, error) {
	if g == nil || len(w.msg.Data) > maxBatched {
		return w.alone()
	}
	w.abandoned, w.done = ctx.Done(), make(chan struct{})
	for queue := g.writes; ; queue = nil {
		select {
		case queue <- w:
		case <-w.done:
			return w.stored, w.err
		case <-ctx.Done():
			return stored{}, ctx.Err()
		case <-g.closed:
			return stored{}, nats.ErrConnectionClosed
		}
	}
}

func (g *group) run() {
	expected, until := 0, time.Time{}
	for {
		round := g.gather(expected, until)
		if round == nil {
			return
		}
		together, apart := g.sort(round)
		if len(together) >= minBatch && g.batch(together) {
			// A round that left at once would split the senders into two crowds, which would then take turns.
			expected = len(g.writes) + len(round)
			until = time.Now().Add(min(time.Duration(len(round))*lingerPerWrite, maxLinger))
			for _, w := range together {
				close(w.done)
			}
		} else {
			expected = 0
			singly(together)
		}
		if slices.ContainsFunc(together, func(w *write) bool { return w.err == nil }) {
			g.stored()
		}
		go singly(apart) // last, so that each finds its twin stored
	}
}

// gather returns the next round, which waits a while for as many writes as expected. It is nil after the close.
func (g *group) gather(expected int, until time.Time) (round []*write) {
	select {
	case w := <-g.writes:
		round = append(round, w)
	case <-g.closed:
		return nil
	}
	patience := time.After(time.Until(until))
	for len(round) < MaxBatch && (len(round) < expected || len(g.writes) > 0) {
		select {
		case w := <-g.writes:
			round = append(round, w)
		case <-patience:
			expected = 0
		}
	}
	return round
}

// sort sets apart the writes that the stream will probably refuse, since one refusal fails a whole batch.
func (g *group) sort(round []*write) (together, apart []*write) {
	for _, w := range round {
		select {
		case <-w.abandoned:
			continue
		default:
		}
		if g.recent.repeats(w.claim) {
			apart = append(apart, w)
		} else {
			together = append(together, w)
		}
	}
	return together, apart
}

// batch fills in the writes' answers, unless the stream refused the batch and stored none of them.
func (g *group) batch(writes []*write) (answered bool) {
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
			w.stored.sequence = last - uint64(len(writes)-1-i)
		}
	}
	return true
}

func singly(writes []*write) {
	var sending sync.WaitGroup
	for _, w := range writes {
		sending.Go(func() {
			w.stored, w.err = w.alone()
			close(w.done)
		})
	}
	sending.Wait()
}

// recent remembers the last tens of thousands of claims, roughly. A wrong answer costs only speed.
type recent [1 << 15]uint64

var recentSeed = maphash.MakeSeed()

// repeats notes a claim, and reports whether it was noted before.
func (r *recent) repeats(claim string) bool {
	hash := maphash.String(recentSeed, claim)
	slot := &r[hash%uint64(len(r))]
	seen := *slot == hash
	*slot = hash
	return seen
}
