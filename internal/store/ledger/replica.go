package ledger

import (
	"context"
	"strings"

	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A Replica reads runs from the records of another ledger, which come in the order in which they were stored.
// It keeps only parts, of which a ledger has few.
type Replica struct {
	kv.Store // only Get is called
	records  map[string]kv.Entry
}

// Get implements kv.Store.
func (c *Replica) Get(_ context.Context, key string) (kv.Entry, error) {
	if entry, ok := c.records[key]; ok {
		return entry, nil
	}
	return kv.Entry{}, kv.ErrNotFound
}

// Read returns the whole run that a record holds or heads, or nil for a part.
func (c *Replica) Read(ctx context.Context, record kv.Entry) (*pb.Run, error) {
	if c.records == nil {
		c.records = map[string]kv.Entry{}
	}
	if c.records[record.Key] = record; strings.HasPrefix(record.Key, bus.PartsPrefix) {
		return nil, nil
	}
	defer delete(c.records, record.Key)
	e, err := New(c, nil, nil).read(ctx, strings.ReplaceAll(record.Key, ".", "_"))
	return e.Run, err
}
