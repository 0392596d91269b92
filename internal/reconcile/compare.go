package reconcile

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// keys holds the keys of some runs, by their ids.
type keys map[string]string

func (k keys) list() *pb.KeyList {
	return &pb.KeyList{Count: uint32(len(k)), Keys: slices.Sorted(maps.Values(k))}
}

// A stock is what the target holds.
type stock struct {
	flow  flow.Flow
	scope expr.Scope
	// orders and aliases are the survey's.
	orders  keys
	aliases map[string]string
	// copies counts the items by the id of the run that their key names.
	copies map[string]int
	// keyless counts the items that name no order, such as slips made by hand.
	keyless int
}

func (s *stock) add(items []any) error {
	for _, item := range items {
		value, err := s.flow.Reconcile.Target.Key.Key(item, s.flow.KeyScope(s.scope))
		if err != nil && !expr.LacksKey(err) {
			return fmt.Errorf("in `key`: %w", err)
		}
		if key, err := flow.KeyOf(value); err != nil {
			s.keyless++
		} else {
			s.copies[s.runOf(key, s.flow.OldKeys(s.flow.Reconcile.Target.Key, item, s.scope, value))]++
		}
	}
	return nil
}

// check tells a wrong `key` from a target that has lost every order.
func (s *stock) check() error {
	if s.keyless > 0 && len(s.copies) == 0 {
		return errors.New("no item has a key; correct `reconcile.target.key`")
	}
	return nil
}

// having picks the orders of which the target holds a number of copies that matches.
func (s *stock) having(orders keys, matches func(copies int) bool) keys {
	picked := maps.Clone(orders)
	maps.DeleteFunc(picked, func(id, _ string) bool { return !matches(s.copies[id]) })
	return picked
}

func missed(r *pb.Run) bool { return r.GetDeath().GetClass() == run.ClassMissed }

// belongsAtTarget reports whether the target must show a run by now. A cancelled order may have been taken out.
func belongsAtTarget(f flow.Flow, r *pb.Run, w window) bool {
	inWindow := w.holds(r.CreatedAt.AsTime()) && w.holds(r.FinishedAt.AsTime())
	if !inWindow || r.State != run.Done || r.Cancelled || !run.Wrote(r) {
		return false
	}
	writesThere := func(s *config.Step) bool { return s.To == f.Reconcile.Target.To && !s.Reads(f.To(s)) }
	wroteThere := func(s *config.Step) bool {
		past := run.FindStep(r, s.ID())
		return writesThere(s) && past.GetDone() && !past.Skipped
	}
	// The target may be read under another name than it is written to.
	return slices.ContainsFunc(f.Steps, wroteThere) || !slices.ContainsFunc(f.Steps, writesThere)
}
