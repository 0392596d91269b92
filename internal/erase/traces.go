package erase

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination/token"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// This file erases what was said about runs. It is masked, but a mask can miss a name.

var runIDs = regexp.MustCompile(`[a-z0-9-]+_[a-z0-9-]+_[0-9a-f]{32}`)

func (e *erasure) takesRun(id string) bool { return e.runs[id] || e.All && run.ShopOf(id) == e.Shop }

func (e *erasure) eraseDeadLetters(ctx context.Context) error {
	n, err := e.removeOwn(ctx, bus.DeadLetters, func(m *jetstream.RawStreamMsg) (bool, error) {
		letter := new(pb.DeadLetter)
		return kv.Unmarshal(m.Data, letter) == nil && e.runs[letter.Run], nil
	})
	e.Messages += n
	return err
}

func (e *erasure) takesNotice(n *pb.Notice) bool {
	var texts []string
	for _, value := range n.ProtoReflect().Range {
		if text, isText := value.Interface().(string); isText {
			texts = append(texts, text)
		}
	}
	if slices.ContainsFunc(runIDs.FindAllString(strings.Join(texts, " "), -1), e.takesRun) {
		return true
	}
	own := n.Shop == e.Shop
	if shop := e.Config.ShopByID(e.Shop); shop != nil {
		own = own || n.Shop == shop.Slug
	}
	return own && (e.All || slices.ContainsFunc(texts, e.Buyer.In))
}

func (e *erasure) eraseNotices(ctx context.Context) error {
	n, err := e.removeWhere(ctx, bus.Notices, func(m *jetstream.RawStreamMsg) (bool, error) {
		notice := new(pb.Notice)
		return kv.Unmarshal(m.Data, notice) == nil && e.takesNotice(notice), nil
	})
	e.Messages += n
	return err
}

// changeEach edits the records of a bucket whose keys match a pattern. edit reports whether it changed one.
func changeEach[R kv.Record](ctx context.Context, e *erasure, bucket bus.Bucket, pattern string, edit func(R) bool) error {
	if e.DryRun {
		return nil
	}
	store, err := e.Bus.Store(ctx, bucket)
	if err != nil {
		return err
	}
	keys, err := e.Bus.Keys(ctx, bucket, pattern)
	for i := 0; err == nil && i < len(keys); i++ {
		_, _, err = kv.Table[R]{Store: store}.Change(ctx, keys[i], edit)
	}
	return err
}

// drop removes the items that taken picks, and sets changed if there were any.
func drop[Item any](items *[]Item, taken func(Item) bool, changed *bool) {
	if slices.ContainsFunc(*items, taken) {
		*items, *changed = slices.DeleteFunc(*items, taken), true
	}
}

func (e *erasure) eraseMemos(ctx context.Context) error {
	return changeEach(ctx, e, bus.Alerts, ">", func(memo *pb.Memo) (changed bool) {
		drop(&memo.Owed, e.takesNotice, &changed)
		for _, cause := range memo.Causes {
			before := len(cause.Mentions)
			drop(&cause.Mentions, func(m *pb.Mention) bool { return e.takesRun(m.Run) }, &changed)
			cause.Untold -= min(cause.Untold, uint32(before-len(cause.Mentions)))
			if len(cause.Mentions) == 0 { // a message is made from them
				cause.Untold = 0
			}
			if cause.Pattern != "" && slices.ContainsFunc(cause.Counted, func(death string) bool { return e.takesRun(runIDs.FindString(death)) }) {
				cause.Pattern, changed = "", true // it is a reason's words
			}
		}
		return changed
	})
}

func (e *erasure) eraseReports(ctx context.Context) error {
	return changeEach(ctx, e, bus.Meta, "reconcile.reports."+e.Shop+".*", func(stored *pb.ReconcileReports) (changed bool) {
		for _, report := range stored.Reports {
			for _, list := range []*pb.KeyList{report.Missing, report.Absent, report.Duplicated} {
				if list != nil {
					drop(&list.Keys, func(key string) bool { return e.All || e.keys[key] || e.Buyer.In(key) }, &changed)
				}
			}
		}
		return changed
	})
}

// eraseRemovedShop takes what a shop needs only while it works. A refresh token is stored with no shop, so each one goes
// that no destination has.
func (e *erasure) eraseRemovedShop(ctx context.Context) error {
	if !e.All || e.DryRun || e.Config.ShopByID(e.Shop) != nil {
		return nil
	}
	inUse := map[string]bool{}
	for _, to := range e.Config.AllDestinations() {
		inUse[token.KeyOf(to)] = true
	}
	remove := func(bucket bus.Bucket, pattern string) error {
		keys, err := e.Bus.Keys(ctx, bucket, pattern)
		for _, key := range keys {
			if err == nil && !inUse[key] {
				err = e.Bus.DeleteKeys(ctx, bucket, key) // one by one, since a pattern would end the bucket's marks
			}
		}
		return err
	}
	return errors.Join(
		remove(bus.Tokens, e.Shop+".*"), remove(bus.Tokens, token.RefreshPrefix+"*"),
		remove(bus.Meta, bus.PollKey(e.Shop, ">")), remove(bus.Meta, "reconcile.*."+e.Shop+".*"),
	)
}
