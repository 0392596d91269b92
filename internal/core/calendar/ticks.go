package calendar

import (
	"slices"
	"time"

	"github.com/motlan/motlan/internal/config"
)

// maxSkippedDays ends the search for a tick on a day that `days` allows.
const maxSkippedDays = 14

// LastTick returns a schedule's or a poll's newest tick that is not after now, or zero if it has none.
// Ticks of `every` are counted on the shop's clock, so 15m gives :00, :15, :30 and :45.
func LastTick(s *config.Source, now time.Time) time.Time {
	for range maxSkippedDays {
		tick := lastOnAnyDay(s, now.In(s.Zone.Location))
		if s.Days[tick.Weekday()] {
			return tick
		}
		now = OnDay(s.Zone.Location, tick, 0, 0).Add(-time.Second)
	}
	return time.Time{}
}

func lastOnAnyDay(s *config.Source, now time.Time) time.Time {
	if every := int64(s.Every.Seconds()); every > 0 {
		return lastMultiple(every, now)
	}
	if today := OnDay(s.Zone.Location, now, 0, s.At); !today.After(now) {
		return today
	}
	return OnDay(s.Zone.Location, now, -1, s.At)
}

// lastMultiple returns when the clock of now's zone last showed a multiple of every seconds. A time that a change of
// the clocks skips counts at that change. One that it repeats counts twice only if the two are a whole step apart.
func lastMultiple(every int64, now time.Time) time.Time {
	_, offset := now.Zone()
	tick := time.Unix(now.Unix()-(now.Unix()+int64(offset))%every, 0).In(now.Location())
	changed, _ := now.ZoneBounds()
	before := changed.Add(-time.Second)
	_, oldOffset := before.Zone()
	setBack, sinceChange := int64(oldOffset-offset), tick.Unix()-changed.Unix()
	switch {
	case changed.IsZero(), sinceChange >= 0 && every <= setBack:
		return tick
	case sinceChange < setBack:
		return lastMultiple(every, before)
	case sinceChange < 0:
		return changed
	}
	return tick
}

// DueTicks lists the ticks after done that are to fire now, the oldest first: the newest, and any others that came
// after upSince, which were not missed but are only late.
func DueTicks(s *config.Source, done, upSince, now time.Time) (due []time.Time) {
	for tick := LastTick(s, now); tick.After(done) && (due == nil || tick.After(upSince)); tick = LastTick(s, tick.Add(-time.Second)) {
		due = append(due, tick)
	}
	slices.Reverse(due)
	return due
}
