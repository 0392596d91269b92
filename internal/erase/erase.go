// Package erase removes a buyer's or a shop's data from the streams and the buckets, and keeps only what stops a resend
// from being written twice. What is removed stays in the server's files until [bus.Wipe].
//
// Runs go first and events last. An erased run still leads to its events, so an erasure that was cut short finds the
// rest when it is made again.
package erase

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/contact"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/retry"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/ledger"
)

const (
	classifyWithin = time.Minute
	askEvery       = 50 * time.Millisecond
)

// ErrUnclassified says that the classifier has not caught up. It would open runs from what is about to be erased.
var ErrUnclassified = phrase.New("erase.unclassified")

// A Request says what to erase.
type Request struct {
	Bus    *bus.Bus
	Ledger *ledger.Ledger
	Config *config.Config
	// Shop is the stored name. The config need not have it.
	Shop string
	// All takes every buyer, and else Buyer finds one.
	All    bool
	Buyer  contact.Pattern
	DryRun bool
}

// Counts says what was taken.
type Counts struct {
	// Unfinished counts those of the Runs that will now never be finished.
	Runs, Unfinished int
	// Batches counts those of the Events whose other records stay.
	Events, Batches int
	Refused         int
	// Messages counts dead letters and notices.
	Messages int
}

// An erasure is a Request at work.
type erasure struct {
	Request
	Counts
	// through is the last event that is looked at.
	through uint64
	// runs has the ids of the buyer's runs, keys their keys as shown, and records the places of their records.
	runs, keys map[string]bool
	records    map[place]bool
}

// A place is one record of one event.
type place struct {
	sequence uint64
	position uint32
}

// Erase carries a request out.
func Erase(ctx context.Context, r Request) (Counts, error) {
	e := &erasure{Request: r, runs: map[string]bool{}, keys: map[string]bool{}, records: map[place]bool{}}
	if err := e.awaitClassifier(ctx); err != nil {
		return e.Counts, err
	}
	err := e.takeAll(ctx)
	if !e.DryRun { // also if only a part was taken
		err = errors.Join(err, e.Bus.NoteErasure(context.WithoutCancel(ctx)))
	}
	return e.Counts, err
}

func (e *erasure) takeAll(ctx context.Context) error {
	for _, step := range []func(context.Context) error{
		e.findInEvents, e.eraseRuns, e.findInVerdicts, e.eraseEvents, e.eraseVerdicts,
		e.eraseRefused, e.eraseDeadLetters, e.eraseNotices, e.eraseMemos, e.eraseOpenNotices, e.eraseReports,
		e.eraseRemovedShop,
	} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (e *erasure) awaitClassifier(ctx context.Context) error {
	events, err := e.Bus.JS.Stream(ctx, bus.Events)
	if err != nil {
		return err
	}
	e.through = events.CachedInfo().State.LastSeq
	ctx, cancel := context.WithTimeout(ctx, classifyWithin)
	defer cancel()
	classified := e.DryRun || events.CachedInfo().State.Msgs == 0
	for !classified {
		if classified, _ = e.Bus.ClassifiedThrough(ctx, e.through); !classified && !retry.Sleep(ctx, askEvery) {
			return ErrUnclassified
		}
	}
	return nil
}

// mentions reports whether users' JSON names the buyer, also as a field's name or in JSON that is inside a string.
func (e *erasure) mentions(value any) bool {
	switch value := value.(type) {
	case nil, bool:
		return false
	case []any:
		return slices.ContainsFunc(value, e.mentions)
	case map[string]any:
		for name, field := range value {
			if e.Buyer.In(name) || e.mentions(field) {
				return true
			}
		}
		return false
	case string:
		if strings.HasPrefix(value, "{") || strings.HasPrefix(value, "[") {
			if inner, err := expr.Decode([]byte(value)); err == nil {
				return e.mentions(inner)
			}
		}
		return e.Buyer.In(value)
	}
	return e.Buyer.In(expr.Text(value))
}

// mentionedIn is mentions for a body that may be JSON, a form or neither.
func (e *erasure) mentionedIn(body string) bool {
	form, _ := url.QueryUnescape(body)
	return e.mentions(body) || form != body && e.Buyer.In(form)
}

// ownSubject reports whether a subject of the form motlan.{kind}.{shop}.{name} is the shop's.
func (e *erasure) ownSubject(subject string) bool {
	tokens := strings.Split(subject, ".")
	return len(tokens) == 4 && tokens[0] == "motlan" && tokens[2] == e.Shop
}

// removeWhere removes the messages of a stream that taken picks.
func (e *erasure) removeWhere(ctx context.Context, stream string, taken func(*jetstream.RawStreamMsg) (bool, error)) (int, error) {
	var sequences []uint64
	err := e.Bus.Walk(ctx, stream, func(m *jetstream.RawStreamMsg) error {
		take, err := taken(m)
		if take {
			sequences = append(sequences, m.Sequence)
		}
		return err
	})
	if err != nil || e.DryRun {
		return len(sequences), err
	}
	return len(sequences), e.Bus.RemoveMessages(ctx, stream, sequences)
}

// removeOwn is removeWhere for a stream with subjects by shop.
func (e *erasure) removeOwn(ctx context.Context, stream string, taken func(*jetstream.RawStreamMsg) (bool, error)) (int, error) {
	return e.removeWhere(ctx, stream, func(m *jetstream.RawStreamMsg) (bool, error) {
		if own := e.ownSubject(m.Subject); !own || e.All {
			return own, nil
		}
		return taken(m)
	})
}
