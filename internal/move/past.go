package move

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/rename"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// past is what the old installation remembered besides the shop's runs.
type past struct {
	// restore is nil if it has had none.
	restore *pb.Restore
	moves   *pb.Moves
	trimmed *pb.Trimmed
	// salt is that of its list of trimmed runs, or 0 if it has none.
	salt uint64
	// names are the shop's, as the guard against renames passed them on to this config.
	names rename.Names
}

func (m *mover) readPast() error {
	m.past = past{moves: &pb.Moves{}, trimmed: &pb.Trimmed{}}
	var names rename.Names
	for saved, err := range m.entries(bus.Meta) {
		switch saved.Key {
		case rename.Key:
			names = rename.Names{}
			err = json.Unmarshal(saved.Value, &names)
		case ledger.RestoreKey:
			m.past.restore = &pb.Restore{}
			err = kv.Unmarshal(saved.Value, m.past.restore)
		case ledger.MovesKey:
			err = kv.Unmarshal(saved.Value, m.past.moves)
		case bus.TrimmedKey:
			err = kv.Unmarshal(saved.Value, m.past.trimmed)
		}
		if err != nil {
			return err
		}
	}
	for first, err := range m.trimmedPages() {
		if err != nil {
			return err
		}
		m.past.salt = ledger.TrimmedSalt(first)
		break
	}
	if came := m.past.moves.Shops[m.shop.ID()]; came != nil && !came.Finished {
		return fmt.Errorf("this backup has only a part of %s, whose own restore there had not finished; "+
			"use the file of that restore, or finish it and back up again", m.shop.Slug)
	}
	if _, known := names.Shops[m.shop.ID()]; !known {
		return fmt.Errorf("this backup has no shop %s; if it began under another name, give it that as `renamed_from`", m.shop.ID())
	}
	return m.checkNames(names)
}

func (m *mover) trimmedPages() iter.Seq2[*pb.TrimmedPage, error] {
	return func(yield func(*pb.TrimmedPage, error) bool) {
		for saved, err := range m.entries(bus.Meta) {
			page := &pb.TrimmedPage{}
			if (err != nil || ledger.IsTrimmedPage(saved.Key)) && !yield(page, cmp.Or(err, kv.Unmarshal(saved.Value, page))) {
				return
			}
		}
	}
}

func (m *mover) addTrimmed(ctx context.Context) error {
	if m.past.salt == 0 {
		return nil
	}
	return m.ledger.AddMovedTrimmed(ctx, m.trimmedPages(), m.past.salt)
}

// checkNames holds the config to what a reload of the old installation would be held to, since under another name or
// key the moved runs would not be found.
func (m *mover) checkNames(old rename.Names) (err error) {
	alone := *m.config
	alone.Shops, alone.Flows = map[string]*config.Shop{m.shop.Slug: m.shop}, map[string]*config.Flow{}
	for _, f := range m.config.FlowsOf(m.shop) {
		alone.Flows[f.Name] = m.config.Flows[f.Name]
	}
	m.past.names, err = rename.Check(&alone, old)
	if problems, refused := errors.AsType[config.Problems](err); refused {
		for i := range problems {
			problems[i].Hint = strings.TrimSuffix(problems[i].Hint, rename.ForceHint)
		}
		return fmt.Errorf("this config would not find the runs of the old installation's:\n%w", problems)
	}
	m.past.names.DateTriggers(old, m.archive.TakenAt())
	rename.AddHistory(&alone, m.past.names)
	return err
}

func decodeNames(data []byte) (names rename.Names, err error) {
	if data != nil {
		err = json.Unmarshal(data, &names)
	}
	return names, err
}

// wasServedHere reports whether this installation has ever started with the shop in its config.
func (m *mover) wasServedHere(ctx context.Context) (served bool, err error) {
	err = m.change(ctx, bus.Meta, rename.Key, func(here []byte) ([]byte, error) {
		names, err := decodeNames(here)
		_, served = names.Shops[m.shop.ID()]
		return nil, err
	})
	return served, err
}

func (m *mover) addNames(ctx context.Context) error {
	return m.change(ctx, bus.Meta, rename.Key, func(here []byte) ([]byte, error) {
		names, err := decodeNames(here)
		if err != nil {
			return nil, err
		}
		return json.Marshal(names.WithShop(m.past.names.OfShop(m.shop.ID())))
	})
}
