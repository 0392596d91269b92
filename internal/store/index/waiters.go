package index

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

const catchUpTimeout = 10 * time.Second

// ErrBehind means that the index could not be brought up to date in time, as during a rebuild.
var ErrBehind = errors.New("the index is still catching up")

// errOnlyQuiet answers a waiter at a turn.
var errOnlyQuiet = errors.New("only the quiet shops are up to date")

// CatchUp waits until the index has what the streams held at the call. If it cannot within ctx, or
// within ten seconds, it fails with ErrBehind.
func (x *Index) CatchUp(ctx context.Context) error { return x.await(ctx, false) }

// CatchUpInTurn is CatchUp, but does not wait for one shop's flood. Unless it reports all, only the runs of the quiet
// shops are up to date. So a caller may act on what it finds, and must conclude nothing from what it does not.
func (x *Index) CatchUpInTurn(ctx context.Context) (all bool, err error) {
	if err = x.await(ctx, true); errors.Is(err, errOnlyQuiet) {
		return false, nil
	}
	return err == nil, err
}

func (x *Index) await(ctx context.Context, inTurn bool) error {
	ctx, cancel := context.WithTimeout(ctx, catchUpTimeout)
	defer cancel()
	result := make(chan error, 1)
	select {
	case x.waiters <- waiter{ctx.Done(), result, inTurn}:
	case <-ctx.Done():
		return ErrBehind
	}
	select {
	case err := <-result:
		if err != nil {
			return fmt.Errorf("%w: %w", ErrBehind, err)
		}
		return nil
	case <-ctx.Done():
		return ErrBehind
	}
}

type waiter struct {
	gone   <-chan struct{}
	result chan<- error
	inTurn bool
}

func (w waiter) hasLeft() bool {
	select {
	case <-w.gone:
		return true
	default:
		return false
	}
}

// waiters are those whom Follow has yet to answer: the current ones came before this round began, and the next after.
type waiters struct {
	arriving      <-chan waiter
	current, next []waiter
}

func (w *waiters) collect() {
	w.next = slices.DeleteFunc(w.next, waiter.hasLeft)
	for {
		select {
		case one := <-w.arriving:
			w.next = append(w.next, one)
		default:
			return
		}
	}
}

func (w *waiters) answerInTurn() {
	answer := func(one waiter) bool {
		if one.inTurn {
			one.result <- errOnlyQuiet
		}
		return one.inTurn
	}
	w.current, w.next = slices.DeleteFunc(w.current, answer), slices.DeleteFunc(w.next, answer)
}

func (w *waiters) endRound(result error) {
	for _, one := range w.current {
		one.result <- result
	}
}

// isEmpty reports whether nobody waits for the round that is due.
func (w *waiters) isEmpty() bool { return len(w.current) == 0 }

// awaitRound waits until the next round is due or asked for.
func (w *waiters) awaitRound(ctx context.Context) {
	if len(w.next) == 0 {
		select {
		case <-ctx.Done():
		case <-time.After(roundEvery):
		case one := <-w.arriving:
			w.next = append(w.next, one)
		}
	}
	w.collect()
	w.current, w.next = w.next, nil
}
