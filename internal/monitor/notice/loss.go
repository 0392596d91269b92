package notice

import (
	"fmt"

	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/store/loss"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const kindDamage = "damage"

// Loss tells what the store has lost. Every watchdog gives the notice the same id.
func (a Author) Loss(found *pb.Loss) *pb.Notice {
	var lines []string
	for _, d := range found.Streams {
		lines = append(lines, loss.Describe(d, a.language, a.zone))
	}
	v := values{Time: a.time(found.FoundAt.AsTime())}
	n := a.notice(kindDamage, alert.Technical, a.overviewLink(), a.text("damage.title", v), append(lines, a.text("damage.text", v))...)
	n.Id = fmt.Sprint("damage.", found.FoundAt.AsTime().UnixNano())
	return n
}
