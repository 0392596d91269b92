package poll

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination/paging"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/phrase"
)

const (
	// maxHeld bounds the changed items that wait in memory for the list's end, in bytes.
	maxHeld = 32 << 20
	// maxKeptField is the longest text that is kept of an item that is too large.
	maxKeptField = 512
)

var errTooLong = phrase.New("poll.too_long", "Items", paging.MaxItems)

// fingerprints has, by a hash of each run's id, a hash of what the run was last given.
type fingerprints map[uint64]uint64

// changes finds the items of one list that differ from the last poll's. It does no I/O.
//
// It asks the flows what each item means to them, and remembers that with the item. So an item counts as changed
// when a flow is added, when its key is edited, and when a `when` that ignored it comes to hold.
type changes struct {
	route  intake.Route
	before fingerprints
	// again means that this poll has read the list before, with no room for some items. Only those count as changed,
	// or a long list that changes at each reading would never end.
	again  bool
	listed map[uint64]listing
	count  int
	held   int
}

// A listing is the item that stands for one run.
type listing struct {
	fingerprint uint64
	version     string
	row         int
	// opens says that the flow wants the item, or takes it for a cancellation.
	opens bool
	// item is held if it has changed for some run, or follows a held one with the same key, and there was room.
	item *heldItem
}

type heldItem struct {
	position int
	json     string
	// runs has every run that it reaches, also those for which another item stands.
	runs []uint64
}

func newChanges(route intake.Route, before fingerprints, again bool) *changes {
	return &changes{route: route, before: before, again: again, listed: make(map[uint64]listing, len(before))}
}

// add takes the list's next item. row is its number in a file, or 0. Of the items with one key, the one with the
// latest version stands, or else the last; but in a file, where no row is the newer one, they are a dead letter.
func (c *changes) add(record any, row int) error {
	if c.count++; c.count > paging.MaxItems {
		return errTooLong
	}
	item := &heldItem{position: c.count, json: expr.Encode(record)}
	if len(item.json) > c.route.Limit {
		record = shortened(record)
		item.json = expr.Encode(record)
	}
	ids, listings := c.listingsOf(record, item.json, row)
	if problem, at := c.clash(ids, listings); problem != "" {
		problem.Mark(record.(map[string]any), at, "")
		item.json = expr.Encode(record)
		ids, listings = c.listingsOf(record, item.json, row)
	}
	item.runs = ids
	var standing []int
	needed := false
	for i, l := range listings {
		earlier, repeated := c.listed[ids[i]]
		if !repeated || earlier.fingerprint != l.fingerprint && !run.IsLater(earlier.version, l.version) {
			standing, needed = append(standing, i), needed || c.changed(ids[i], l) || earlier.item != nil
		}
	}
	if needed && c.held < maxHeld {
		c.held += len(item.json)
	} else {
		item = nil
	}
	for _, i := range standing {
		listings[i].item = item
		c.listed[ids[i]] = listings[i]
	}
	return nil
}

func (c *changes) changed(id uint64, l listing) bool {
	last, known := c.before[id]
	return !known || last != l.fingerprint && !c.again
}

// listingsOf gives an item's listing for each run that it reaches. Where it has no key, its content stands for one.
func (c *changes) listingsOf(record any, content string, row int) (ids []uint64, listings []listing) {
	if expr.At(record, config.UnreadableField) != nil { // a row that has only moved is the same
		unplaced := maps.Clone(record.(map[string]any))
		unplaced[config.UnreadableField] = expr.At(record, config.UnreadableField, "problem")
		content = expr.Encode(unplaced)
	}
	arrivals := c.route.ArrivalsOf(record)
	if len(arrivals) == 0 {
		return []uint64{hash(content)}, []listing{{fingerprint: hash(content)}}
	}
	for _, a := range arrivals {
		var id uint64
		switch {
		case a.Callback != nil:
			id = hash(a.RunID(), a.Callback.Step, content)
		case a.Key == run.Key{}, a.Key.Kind == run.EventKey, a.Transient:
			id = hash(a.Flow, content)
		default:
			id = hash(a.RunID())
		}
		ids = append(ids, id)
		fingerprint := hash(content, fmt.Sprint(a.Wanted(), a.Cancels))
		listings = append(listings, listing{fingerprint: fingerprint, version: a.Input.Version, row: row, opens: a.Opens()})
	}
	return ids, listings
}

// clash finds an earlier item that differs from this one although no flow can tell them apart. In a file that is always
// a problem. Elsewhere it is one if this item, which no flow wants, would take the place of one that a flow does.
func (c *changes) clash(ids []uint64, listings []listing) (problem flow.Problem, at string) {
	for i, l := range listings {
		earlier, repeated := c.listed[ids[i]]
		ordered := run.IsLater(earlier.version, l.version) || run.IsLater(l.version, earlier.version)
		switch {
		case !repeated, earlier.fingerprint == l.fingerprint, ordered, l.row == 0 && l.opens:
			return "", ""
		case l.row > 0:
			problem, at = flow.RepeatedKey, fmt.Sprint(earlier.row, ", ", l.row)
		case earlier.opens:
			problem = flow.HiddenItem
		}
	}
	return problem, at
}

// result returns the changed items in the list's order, and what to remember before and after they are stored.
// It uses up the fingerprints that newChanges was given.
func (c *changes) result() (items []string, unchanged, all fingerprints) {
	all = make(fingerprints, len(c.listed))
	var held []*heldItem
	for id, l := range c.listed {
		if !c.changed(id, l) {
			all[id] = c.before[id]
		} else if l.item != nil {
			all[id], held = l.fingerprint, append(held, l.item)
		}
	}
	held = c.withStanding(held)
	unchanged = c.before
	maps.DeleteFunc(unchanged, func(id, last uint64) bool { return all[id] != last })
	slices.SortFunc(held, func(a, b *heldItem) int { return cmp.Compare(a.position, b.position) })
	for _, item := range held {
		items = append(items, item.json)
	}
	return items, unchanged, all
}

// withStanding gives each item once. An item that is stored for one flow reaches the others too, so it adds the
// items that stand for their runs, which must have the last word there.
func (c *changes) withStanding(items []*heldItem) []*heldItem {
	taken := map[*heldItem]bool{}
	for len(items) > 0 {
		item := items[0]
		if items = items[1:]; item != nil && !taken[item] {
			taken[item] = true
			for _, id := range item.runs {
				if standing := c.listed[id].item; standing != item {
					items = append(items, standing)
				}
			}
		}
	}
	return slices.Collect(maps.Keys(taken))
}

// complete reports whether there was room for every changed item.
func (c *changes) complete() bool { return c.held < maxHeld }

// shortened keeps an item's short fields, so that its dead letter has its key.
func shortened(record any) map[string]any {
	fields, _ := record.(map[string]any)
	short := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if len(short) < maxKeptField && len(name)+len(expr.Encode(fields[name])) <= maxKeptField {
			short[name] = fields[name]
		}
	}
	flow.TooLarge.Mark(short, "", "")
	return short
}

func hash(parts ...string) uint64 {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return binary.BigEndian.Uint64(sum[:])
}
