package drill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/cli/sample"
	"github.com/motlan/motlan/internal/cli/sandbox"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/platform"
)

const (
	overlapping  = 10
	shortSilence = time.Second
)

var plays = []struct {
	title string
	run   func(*Drill, context.Context, *Verdict) error
}{
	{sandbox.Resend, (*Drill).resend},
	{sandbox.Overlap, (*Drill).overlap},
	{sandbox.Outage, (*Drill).network},
	{sandbox.WrongData, (*Drill).wrongData},
	{sandbox.Forgery, (*Drill).forgery},
	{sandbox.Silence, (*Drill).silence},
}

func (d *Drill) resend(ctx context.Context, v *Verdict) error {
	v.Played = "the sample, the same bytes again, then with a new attempt number"
	if d.Flow.PerDelivery {
		v.Played = "the sample, then the same bytes twice more"
	}
	err := d.stage(ctx, setting{}, func(ctx context.Context, s *scene) error {
		for _, delivery := range []sample.Sample{s.order, s.order, s.resent(2)} {
			if err := s.deliver(ctx, delivery); err != nil {
				return err
			}
		}
		v.Writes = s.writes()
		return s.once(ctx)
	})
	return errors.Join(err, d.unstableKey())
}

// resent is another delivery of the order. To a flow with per_delivery, only the same bytes are that.
func (s *scene) resent(attempt int) sample.Sample {
	if s.Flow.PerDelivery {
		return s.order
	}
	return s.order.Resent(attempt)
}

func (d *Drill) overlap(ctx context.Context, v *Verdict) error {
	v.Played = fmt.Sprintf("the sample %d times at once, no two alike", overlapping)
	if d.Flow.PerDelivery {
		v.Played = fmt.Sprintf("the same bytes %d times at once", overlapping)
	}
	return d.stage(ctx, setting{}, func(ctx context.Context, s *scene) error {
		deliveries := make([]sample.Sample, overlapping)
		for i := range deliveries {
			deliveries[i] = s.resent(i + 1)
		}
		if err := s.deliver(ctx, deliveries...); err != nil {
			return err
		}
		v.Writes = s.writes()
		return s.once(ctx)
	})
}

func (d *Drill) network(ctx context.Context, v *Verdict) error {
	v.Played = "each step's first call is turned away; then, one step at a time, a write lands and its reply is lost"
	down := map[int]sandbox.Trouble{}
	for i := range d.Flow.Steps {
		down[i] = sandbox.BrieflyDown
	}
	err := d.stage(ctx, setting{troubles: down}, func(ctx context.Context, s *scene) error {
		if err := s.deliver(ctx, s.order); err != nil {
			return err
		}
		v.Writes = s.writes()
		return s.once(ctx)
	})
	for i, step := range d.Flow.Steps {
		lost := LostReply{Step: step.Name, LeadsTo: notReached}
		if step.Reads(d.Flow.To(step)) {
			lost.LeadsTo = byReading
		} else if d.due[i] > 0 {
			lost.LeadsTo = unsettled
			err = errors.Join(err, d.stage(ctx, troubled(i, sandbox.LosesReply), func(ctx context.Context, s *scene) error {
				return s.loseReply(ctx, i, &lost)
			}))
		}
		d.result.LostReplies = append(d.result.LostReplies, lost)
	}
	return err
}

func troubled(step int, trouble sandbox.Trouble) setting {
	return setting{troubles: map[int]sandbox.Trouble{step: trouble}}
}

// loseReply tells from the stand-in's tally how the doubt was settled.
func (s *scene) loseReply(ctx context.Context, step int, lost *LostReply) error {
	if err := s.deliver(ctx, s.order); err != nil {
		return err
	}
	dead, err := s.dead(ctx)
	switch tally, due := s.standIns[step].Tally(), s.due[step]; {
	case err != nil:
		return err
	case tally.Writes == due+1 && s.Flow.Steps[step].Repeatable:
		lost.LeadsTo = byRepeat
	case len(dead) > 0 && dead[0].Class != "unknown":
		return s.once(ctx)
	case tally.Writes != due:
		return fmt.Errorf("after a lost reply, %w", s.miscount(step, tally.Writes))
	case len(dead) > 0:
		lost.LeadsTo = byPerson
	case tally.Recognised > 0:
		lost.LeadsTo = byKey
	case tally.Found > 0:
		lost.LeadsTo = byLookup
	default:
		return fmt.Errorf("step %s went on with no reply", lost.Step)
	}
	return nil
}

func (d *Drill) wrongData(ctx context.Context, v *Verdict) error {
	step := slices.IndexFunc(d.due, func(records int) bool { return records > 0 })
	if len(d.writing) > 0 {
		step = d.writing[0]
	}
	v.Played = "the destination of step " + d.Flow.Steps[step].Name + " refuses the data"
	return d.stage(ctx, troubled(step, sandbox.RefusesData), func(ctx context.Context, s *scene) error {
		if err := s.deliver(ctx, s.order); err != nil {
			return err
		}
		v.Writes = s.writes()
		dead, err := s.dead(ctx)
		if calls := s.standIns[step].Tally().Calls; err != nil || calls != d.due[step] || len(dead) != calls {
			return cmp.Or(err, fmt.Errorf("%d call(s) and %d dead letter(s), and %d of each would be right",
				calls, len(dead), d.due[step]))
		}
		if err := d.nobodyToTell(); err != nil {
			return err
		}
		if err := sandbox.Await(ctx, "the owner was not told", func() bool {
			return s.people.Heard("dead_letter", sandbox.RefusalReason)
		}); err != nil {
			return err
		}
		v.Seen = "no retry; a dead letter, and the owner was told why"
		return nil
	})
}

func (d *Drill) nobodyToTell() error {
	if len(d.Flow.Shop.Notify)+len(d.Flow.Config.Watchdog.Notify) == 0 {
		return errors.New("nobody would be told; add a channel, and name it under the shop's `notify`")
	}
	return nil
}

func (d *Drill) forgery(ctx context.Context, v *Verdict) error {
	v.Played = "the sample, signed with another secret"
	return d.stage(ctx, setting{}, func(ctx context.Context, s *scene) error {
		forged, forger := s.order, *s.order.Source
		forged.Source, forger.Secrets = &forger, []config.Secret{"another-secret"}
		answer, err := forged.Post(ctx, s.Hooks)
		if err := cmp.Or(err, s.deliver(ctx)); err != nil {
			return err
		}
		v.Writes = s.writes()
		switch {
		case answer.Stored() || answer.Status != platform.AnswersOf(&forger).Status(http.StatusUnauthorized):
			return fmt.Errorf("it was answered %d", answer.Status)
		case slices.ContainsFunc(s.standIns, func(s *sandbox.StandIn) bool { return s.Tally().Calls > 0 }):
			return errors.New("a step ran")
		case !strings.Contains(s.Log(), "signature"):
			return errors.New("it was not logged")
		}
		if err := sandbox.Await(ctx, "it was not counted", func() bool {
			rejected, _ := s.console.Events(ctx, api.EventQuery{Rejected: true}) // after an error it is empty
			return len(rejected.Events) == 1
		}); err != nil {
			return err
		}
		v.Seen = "refused, logged and counted"
		return nil
	})
}

func (d *Drill) silence(ctx context.Context, v *Verdict) error {
	v.Played = "nothing for 1 s, in place of the source's `silence`; then the sample"
	if d.Sample.Source.Silence.Duration == 0 {
		return errors.New("the source has `silence: off`, so nobody would notice; give it a time, such as 3h or 7d")
	}
	if err := d.nobodyToTell(); err != nil {
		return err
	}
	return d.stage(ctx, setting{allowedSilence: shortSilence}, func(ctx context.Context, s *scene) error {
		if err := sandbox.Await(ctx, "no alert came", func() bool { return s.people.Alerted("silence", "firing") }); err != nil {
			return err
		}
		if s.people.Alerted("silence", "resolved") {
			return errors.New("the alert was cleared before any event came")
		}
		if err := sandbox.AwaitAllClear(ctx, s.people, shortSilence, func(attempt int) error {
			_, err := s.order.Resent(attempt).Post(ctx, s.Hooks)
			return err
		}); err != nil {
			return err
		}
		v.Seen = "an alert, then the all-clear"
		return nil
	})
}
