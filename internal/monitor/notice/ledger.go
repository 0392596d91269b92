package notice

import (
	"fmt"
	"time"

	"github.com/motlan/motlan/internal/core/alert"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// NewLedger tells that the ledger was created empty at a time. Every watchdog gives the notice the same id.
func (a Author) NewLedger(at time.Time) *pb.Notice {
	w := words{Time: a.time(at)}
	n := a.notice(alert.Ledger, alert.Technical, a.overviewLink(), a.say("ledger.title", w), a.say("ledger.text", w))
	n.Id = fmt.Sprint("ledger.", at.UnixNano())
	return n
}
