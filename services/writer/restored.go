package writer

import (
	"cmp"
	"context"
	"time"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A restored run waits up to maxCheckWait for a watchdog to check it, and is read again at growing intervals.
const (
	maxCheckWait   = time.Hour
	firstCheckPoll = 100 * time.Millisecond
	lastCheckPoll  = 10 * time.Second
)

// awaitCheck keeps a restored run from any call until the platform's list has been read.
func (t *task) awaitCheck(ctx context.Context) error {
	if t.awaitedCheck >= maxCheckWait {
		run.FailCheck(t.entry.Run, phrase.New("restore.not_checked"), t.Ledger.Now())
		return t.save(ctx)
	}
	wait := min(max(t.awaitedCheck/4, firstCheckPoll), lastCheckPoll)
	return t.park(ctx, wait, func() { t.awaitedCheck += wait })
}

// doubtUnseen puts a write in doubt that may have happened without the ledger knowing.
// If that was long enough ago, the lookup need not wait for it to settle.
func (t *task) doubtUnseen(ctx context.Context, write *pb.Intent) error {
	r := t.entry.Run
	if run.DoubtUnseen(r, write); run.MayLandFor(r, t.Ledger.Now()) == 0 {
		t.settledAfter = run.FindStep(r, t.step.ID()).Made
	}
	return cmp.Or(t.save(ctx), errAgain)
}
