package drill

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/cli/sample"
	"github.com/motlan/motlan/internal/cli/sandbox"
	"github.com/motlan/motlan/internal/cli/standin"
)

// patience bounds one scene. Only one that goes wrong reaches it.
const patience = 2 * time.Minute

// A setting is how one scene differs from a quiet day.
type setting struct {
	// troubles holds what each step's stand-in does wrong, by the step's position.
	troubles       map[int]sandbox.Trouble
	allowedSilence time.Duration
}

// A scene is an installation with an empty ledger, to which the one sample is therefore a new order.
type scene struct {
	*Drill
	*sandbox.Installation
	setting
	order    sample.Sample
	standIns []*sandbox.StandIn // by step
	people   *standin.Channel
	console  api.Client
	stops    []func()
}

// stage sets a scene up, plays it, and removes all trace of it.
func (d *Drill) stage(ctx context.Context, with setting, play func(context.Context, *scene) error) (err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	dir, err := os.MkdirTemp("", "motlan-drill-")
	if err != nil {
		return err
	}
	s := &scene{Drill: d, setting: with}
	defer func() {
		for _, stop := range s.stops {
			stop()
		}
		err = errors.Join(err, os.RemoveAll(dir))
	}()
	if s.people, err = standin.OpenChannel(); err != nil {
		return err
	}
	s.stops = append(s.stops, s.people.Close)
	adapt, err := s.surround()
	if err != nil {
		return err
	}
	s.console.Token = rand.Text()
	text := fmt.Sprintf(emptyConfig, s.console.Token, s.people.URL)
	if s.Installation, err = sandbox.Install(ctx, dir, text, nil, adapt); err != nil {
		return err
	}
	s.console.Address = s.Admin
	return errors.Join(play(ctx, s), s.Close())
}

// deliver sends samples all at once, and waits until Motlan has nothing left to do.
func (s *scene) deliver(ctx context.Context, samples ...sample.Sample) error {
	var senders errgroup.Group
	for _, one := range samples {
		senders.Go(func() error {
			answer, err := one.Post(ctx, s.Hooks)
			if err == nil && !answer.Stored() {
				return fmt.Errorf("a webhook was answered %d: %s", answer.Status, answer.Error)
			}
			return err
		})
	}
	if err := senders.Wait(); err != nil {
		return err
	}
	return sandbox.Await(ctx, "the queues did not empty", func() bool { return sandbox.Idle(ctx, s.JetStream) })
}

// dead lists the dead letters, once the index has caught up with the ledger.
func (s *scene) dead(ctx context.Context) (dead []api.Run, _ error) {
	err := sandbox.Await(ctx, "the runs did not end", func() bool {
		list, err := s.console.Runs(ctx, api.RunQuery{Page: api.Page{Limit: api.MaxLimit}})
		dead = slices.DeleteFunc(list.Runs, func(r api.Run) bool { return r.State == "done" || r.State == "closed" })
		return err == nil && !list.Stale && !slices.ContainsFunc(dead, func(r api.Run) bool { return r.State != "dead" })
	})
	return dead, err
}

// writes holds each stand-in's count, for the steps that write.
func (s *scene) writes() map[string]int {
	counts := map[string]int{}
	for _, i := range s.writing {
		counts[s.Flow.Steps[i].Name] = s.standIns[i].Tally().Writes
	}
	return counts
}

// once fails unless every run finished and every step wrote once for each of its records.
func (s *scene) once(ctx context.Context) error {
	dead, err := s.dead(ctx)
	if len(dead) > 0 {
		return fmt.Errorf("a run died at step %s: %s", dead[0].Step, dead[0].Reason)
	}
	for _, i := range s.writing {
		if got := s.standIns[i].Tally().Writes; got != s.due[i] {
			return s.miscount(i, got)
		}
	}
	return err
}

func (s *scene) miscount(step, got int) error {
	return fmt.Errorf("step %s wrote %d time(s), and %d would be right", s.Flow.Steps[step].Name, got, s.due[step])
}
