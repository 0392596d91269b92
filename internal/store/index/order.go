package index

import (
	"context"
	"hash/fnv"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/core/run"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// orderID is the same for a shop's runs that have one key from one source. A run's id ends with a hash of its key.
func orderID(r *pb.Run) int64 {
	hash := fnv.New64a()
	hash.Write([]byte(r.Shop + " " + run.Origin(r).GetSource() + r.Id[max(strings.LastIndex(r.Id, "_"), 0):]))
	return int64(hash.Sum64())
}

// An OrderRun is what a report needs of one run of an order.
type OrderRun struct {
	OrderID int64
	// FirstAt is when the order's first run was opened.
	FirstAt     Time
	Flow, Needs string
	State       pb.State
	// These are what run.FirstStop says.
	StopClass  string
	StopReason Phrase
	ResolvedIn time.Duration
}

// OrderRuns lists every run of the orders whose first run a shop opened from from, up to but not including to.
func (x *Index) OrderRuns(ctx context.Context, shop string, from, to time.Time) ([]OrderRun, error) {
	const ofPeriod = `FROM runs INDEXED BY runs_by_shop CROSS JOIN orders ON orders.id = order_id
		WHERE runs.shop = ?1 AND first_at >= ?2 AND first_at < ?3 AND created_at >= ?2`
	return collect[OrderRun](ctx, x, `
		SELECT order_id, first_at, flow, needs, state, stop_class, stop_reason, resolved_in `+ofPeriod+`
			AND created_at <= (SELECT max(last_at) `+ofPeriod+` AND created_at < ?3)`, shop, nanos(from), nanos(to))
}

// An OrderCount counts orders, and those of them that needed a person in any flow.
type OrderCount struct{ Orders, Manual int }

// CountOrders counts the orders that OrderRuns covers.
func (x *Index) CountOrders(ctx context.Context, shop string, from, to time.Time) (OrderCount, error) {
	return first[OrderCount](ctx, x, `
		SELECT count(*) AS orders, count(*) FILTER (WHERE manual_runs > 0) AS manual FROM orders
		WHERE first_at >= ?2 AND id IN (
			SELECT order_id FROM runs INDEXED BY runs_by_shop WHERE shop = ?1 AND created_at >= ?2 AND created_at < ?3)`,
		shop, nanos(from), nanos(to))
}
