package bus

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/store/kv"
)

// refusalsKey is where META keeps the recent refusals of signed requests.
const refusalsKey = "refusals"

// refusalLife is how long a SignedRefusal is kept.
const refusalLife = time.Hour

// Why a signed request was refused.
const (
	RefusedTooLarge = "too_large"
	RefusedWrongURL = "wrong_url"
)

// A SignedRefusal says when a request that a source's secret had signed was last turned away, for one reason.
type SignedRefusal struct {
	// Shop is the shop's stored name.
	Shop   string    `json:"shop"`
	Source string    `json:"source"`
	Why    string    `json:"why"`
	At     time.Time `json:"at"`
}

// NoteSignedRefusal stores a refusal, in place of the source's last one for that reason.
func (b *Bus) NoteSignedRefusal(ctx context.Context, shop, source, why string) error {
	meta, err := b.Store(ctx, Meta)
	if err != nil {
		return err
	}
	_, err = kv.Change(ctx, meta, refusalsKey, func(entry kv.Entry) ([]byte, error) {
		refusals, err := b.recentRefusals(entry)
		if err != nil {
			return nil, err
		}
		refusals = slices.DeleteFunc(refusals, func(r SignedRefusal) bool { return r.Shop == shop && r.Source == source && r.Why == why })
		return json.Marshal(append(refusals, SignedRefusal{shop, source, why, b.Now()}))
	})
	return err
}

// SignedRefusals lists those of the last hour.
func (b *Bus) SignedRefusals(ctx context.Context) ([]SignedRefusal, error) {
	meta, err := b.Store(ctx, Meta)
	if err != nil {
		return nil, err
	}
	entry, err := meta.Get(ctx, refusalsKey)
	if err != nil {
		return nil, kv.IgnoreNotFound(err)
	}
	return b.recentRefusals(entry)
}

func (b *Bus) recentRefusals(entry kv.Entry) (refusals []SignedRefusal, err error) {
	if entry.Revision != 0 {
		err = json.Unmarshal(entry.Value, &refusals)
	}
	expired := func(r SignedRefusal) bool { return b.Now().Sub(r.At) > refusalLife }
	return slices.DeleteFunc(refusals, expired), err
}
