package erase

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/core/contact"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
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
func changeEach[R kv.Record](ctx context.Context, e *erasure, bucket bus.Bucket, pattern string, edit func(key string, record R) bool) error {
	if e.DryRun {
		return nil
	}
	store, err := e.Bus.Store(ctx, bucket)
	if err != nil {
		return err
	}
	keys, err := e.Bus.Keys(ctx, bucket, pattern)
	for i := 0; err == nil && i < len(keys); i++ {
		_, _, err = kv.Table[R]{Store: store}.Change(ctx, keys[i], func(record R) bool { return edit(keys[i], record) })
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
	return changeEach(ctx, e, bus.Alerts, ">", func(key string, memo *pb.Memo) (changed bool) {
		if slices.Contains(strings.Split(key, ".")[1:], e.Shop) && e.namesTaken(memo.Line) {
			memo.Line, changed = mask.Hidden, true
		}
		if memo.Alert.GetShop() == e.Shop {
			e.hideInAlert(memo.Alert, &changed)
		}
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

// hideInAlert masks each line of an alert that names the buyer, in every language. The alert goes on firing.
func (e *erasure) hideInAlert(a *pb.Alert, changed *bool) {
	texts := []*string{&a.Title, &a.Message}
	for _, wording := range a.Wordings {
		texts = append(texts, &wording.Title, &wording.Text, &wording.Commands)
	}
	for _, text := range texts {
		lines := strings.Split(*text, "\n")
		for i, line := range lines {
			if e.namesTaken(line) {
				lines[i], *changed = mask.Hidden, true
			}
		}
		*text = strings.Join(lines, "\n")
	}
}

// namesTaken reports whether a line has the buyer's text. With All, it looks for the keys that were erased, unless
// they are so short that a count could be one.
func (e *erasure) namesTaken(line string) bool {
	if !e.All {
		return e.Buyer.In(line)
	}
	for key := range e.keys {
		if len(key) >= contact.MinPattern && strings.Contains(line, key) {
			return true
		}
	}
	return false
}

// eraseOpenNotices goes through what a source of notices remembers of the alerts and the inbox.
func (e *erasure) eraseOpenNotices(ctx context.Context) error {
	return changeEach(ctx, e, bus.Meta, bus.PollKey(e.Shop, "*.*"), func(_ string, part *pb.PollPart) (changed bool) {
		for _, open := range part.Open {
			if open.Alert != nil {
				e.hideInAlert(open.Alert, &changed)
			}
			if e.namesTaken(open.Key) {
				open.Key, changed = mask.Hidden, true
			}
		}
		return changed
	})
}

func (e *erasure) eraseReports(ctx context.Context) error {
	return changeEach(ctx, e, bus.Meta, bus.ReconcileKey("reports", e.Shop, "*"), func(_ string, stored *pb.ReconcileReports) (changed bool) {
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
