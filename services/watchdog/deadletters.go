package watchdog

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/motlan/motlan/internal/fair"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	// maxTelling is how many shops' dead letters are dealt with at once.
	maxTelling = 8
	// loneLookAhead is how many entries are in hand where there is no neighbour to look for.
	loneLookAhead = 16
)

// errUnreadable marks an entry that another delivery would not help.
var errUnreadable = errors.New("an entry of DEAD_LETTERS cannot be read; the sweep makes up for it")

// readDeadLetters pulls ahead into a line for each shop, until ctx ends.
func (w *watchdog) readDeadLetters(ctx context.Context) {
	var lines fair.Lines
	defer lines.Wait()
	hand, places := w.Bus.NewHand(), fair.NewBudget(fair.Limits{Shared: maxTelling})
	room := func() (int, error) {
		if len(w.Config.Get().Shops) == 1 {
			return hand.Room(ctx, loneLookAhead)
		}
		return hand.Room(ctx, w.Bus.Ahead())
	}
	enqueue := func(letter bus.Letter) {
		letGo := hand.Take(letter.Place, letter.Receipt)
		if letGo == nil {
			return
		}
		handle := w.handlerOf(letter)
		letter.Data = nil
		lines.Add(letter.Shop, func() {
			place, err := places.Acquire(ctx, letter.Shop, 1)
			if err == nil {
				err = handle(ctx)
			}
			place.Release()
			letGo()
			w.answer(ctx, letter, err)
		})
	}
	w.keepReading(ctx, "read the dead letters", func(ctx context.Context) error { return w.Bus.TakeDeadLetters(ctx, room, enqueue) })
}

// answer ignores failures: an answer that is lost only means another delivery.
func (w *watchdog) answer(ctx context.Context, letter bus.Letter, err error) {
	switch {
	case err == nil:
		_ = letter.Ack()
	case errors.Is(err, errUnreadable):
		w.Log.Error().Err(err).Str("shop", letter.Shop).Send()
		_ = letter.Ack()
	case ctx.Err() != nil:
		bus.GiveBack(letter)
	default:
		w.Log.Warn().Err(err).Str("shop", letter.Shop).Msg("cannot deal with a dead letter yet")
		_ = letter.NakWithDelay(w.Bus.Settings.AckWait.Duration)
	}
}

// handlerOf keeps of an entry only what is needed to deal with it.
func (w *watchdog) handlerOf(letter bus.Letter) func(context.Context) error {
	var (
		dead      pb.DeadLetter
		exhausted struct { // the server's message that a job ran out of deliveries
			Sequence uint64    `json:"stream_seq"`
			At       time.Time `json:"timestamp"`
		}
	)
	switch {
	case letter.Advisory && json.Unmarshal(letter.Data, &exhausted) == nil && exhausted.Sequence != 0:
		return func(ctx context.Context) error { return w.sweeper.JobExhausted(ctx, exhausted.Sequence, exhausted.At) }
	case !letter.Advisory && kv.Unmarshal(letter.Data, &dead) == nil:
		id, death := dead.Run, dead.Death
		return func(ctx context.Context) error {
			return w.notifier.DeadLetter(ctx, &pb.DeadLetter{Run: id, Death: death})
		}
	}
	return func(context.Context) error { return errUnreadable }
}
