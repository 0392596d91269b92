package destination

import (
	"context"
	"errors"
	"io"

	"github.com/motlan/motlan/internal/fair"
)

const (
	// smallReply needs no room, since `concurrency` bounds such replies.
	smallReply = 64 << 10
	// replyGrowth is what a reply takes while it is decoded and judged, for each of its bytes.
	replyGrowth = 12
)

// replySizes are those past which a reply needs one more place. Its length is seldom known before its end.
var replySizes = [...]int{smallReply, 1 << 20}

// replyBudgets bound the large replies that a Client holds. Destinations take turns at each. A reply claims them
// in this order and waits for no earlier one, so replies cannot wait for each other.
type replyBudgets struct {
	places  [len(replySizes)]*fair.Budget
	decoded *fair.Budget
}

func newReplyBudgets() *replyBudgets {
	return &replyBudgets{
		places: [...]*fair.Budget{
			fair.NewBudget(fair.Limits{Shared: 16, Reserve: 16, Little: 1}),
			fair.NewBudget(fair.Limits{Shared: 2, Reserve: 3, Little: 1}),
		},
		decoded: fair.NewBudget(fair.Limits{Shared: 48 << 20, Reserve: 24 << 20, Little: 12 << 20}),
	}
}

// A Room is the memory that one reply has been granted. The zero Room holds none.
type Room struct {
	budgets     *replyBudgets
	destination string
	size        int
	places      [len(replySizes)]*fair.Claim
	decoded     *fair.Claim
}

// Room returns an empty Room for a reply from the destination with this id. Release must follow.
func (c *Client) Room(id string) *Room { return &Room{budgets: c.replies, destination: id} }

// Add counts bytes that have arrived, and waits until more may. It fails only if ctx ends first.
func (r *Room) Add(ctx context.Context, n int) (err error) {
	r.size += n
	for i, size := range replySizes {
		if r.size > size && r.places[i] == nil {
			if r.places[i], err = r.budgets.places[i].Acquire(ctx, r.destination, 1); err != nil {
				return err
			}
		}
	}
	return nil
}

// Reading returns a body that is read no faster than there is room, and that ends once there is room to decode it.
func (r *Room) Reading(ctx context.Context, body io.Reader) io.Reader {
	return &roomReader{ctx, r, body}
}

// awaitDecoding has no deadline: the reply is whole by now, and those ahead of it wait for no network.
func (r *Room) awaitDecoding(ctx context.Context) {
	if r.size > smallReply && r.decoded == nil {
		r.decoded, _ = r.budgets.decoded.Acquire(context.WithoutCancel(ctx), r.destination, replyGrowth*r.size)
	}
}

// Release frees the room. It does nothing to one that is nil or has been released.
func (r *Room) Release() {
	if r == nil {
		return
	}
	r.decoded.Release()
	for _, place := range r.places {
		place.Release()
	}
}

type roomReader struct {
	ctx  context.Context
	room *Room
	body io.Reader
}

func (r *roomReader) Read(into []byte) (int, error) {
	n, err := r.body.Read(into[:min(len(into), smallReply)])
	if errors.Is(err, io.EOF) {
		r.room.size += n
		r.room.awaitDecoding(r.ctx)
	} else if err == nil {
		err = r.room.Add(r.ctx, n)
	}
	return n, err
}
