// Package demo plays the six failures on a pretend shop, and judges by what its warehouse holds.
package demo

import (
	"context"
	"crypto/rand"
	_ "embed" // for Config
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/motlan/motlan/internal/cli/sandbox"
	"github.com/motlan/motlan/internal/cli/standin"
)

// Config is the pretend shop's.
//
//go:embed motlan.yaml
var Config string

// A Demo plays the six failures on a throwaway installation.
type Demo struct {
	Config string
	Out    io.Writer
	Colour bool
	// Stay keeps the installation up after the plays, until the context ends.
	Stay bool
}

// errFailed is the one error after which the installation's folder is kept, for its log.
var errFailed = errors.New("not every failure was survived")

// Run returns nil only if every verdict passed.
func (d Demo) Run(ctx context.Context) (err error) {
	dir, err := os.MkdirTemp("", "motlan-demo-")
	if err != nil {
		return err
	}
	defer func() {
		if errors.Is(err, errFailed) {
			err = fmt.Errorf("%w; the services' log is %s", err, filepath.Join(dir, sandbox.LogFile))
		} else {
			err = errors.Join(err, os.RemoveAll(dir))
		}
	}()
	stage := &Stage{Shop: standin.Shop{Secret: rand.Text()}}
	if stage.Warehouse, err = standin.OpenWarehouse(); err != nil {
		return err
	}
	defer stage.Warehouse.Close()
	if stage.Channel, err = standin.OpenChannel(); err != nil {
		return err
	}
	defer stage.Channel.Close()
	in, err := sandbox.Install(ctx, dir, d.Config, map[string]string{
		"MOTLAN_DEMO_WAREHOUSE": stage.Warehouse.URL, "MOTLAN_DEMO_CHANNEL": stage.Channel.URL,
		"MOTLAN_DEMO_SECRET": stage.Shop.Secret,
	}, nil)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, in.Close()) }()
	stage.Shop.URL, stage.JetStream, stage.Log = "http://"+in.Hooks+"/hooks/hoa-my/web", in.JetStream, in.Log
	stage.AllowSilence = func(d time.Duration) error { return in.Set("MOTLAN_DEMO_SILENCE", d.String()) }

	if err := d.play(ctx, stage); err != nil || !d.Stay {
		return err
	}
	if err := d.invite(ctx, stage, in); err != nil {
		return err
	}
	<-in.Ended()
	return nil
}

func (d Demo) play(ctx context.Context, stage *Stage) error {
	fmt.Fprintf(d.Out, "%s the real services, between a pretend shop and a pretend warehouse.\n"+
		"The warehouse makes a stock slip for every write it gets, so a repeat would show.\n", d.paint(bold, "Motlan demo:"))
	passed := 0
	for i, failure := range Failures {
		verdict := stage.Play(ctx, failure)
		if ctx.Err() != nil {
			return errors.New("the demo was stopped before its end")
		}
		mark := d.paint(red, "✗")
		if verdict.Passed {
			mark = d.paint(green, "✓")
			passed++
		}
		fmt.Fprintf(d.Out, "\n%s %s\n", mark, d.paint(bold, fmt.Sprintf("%d. %s", i+1, failure.Title)))
		d.row("sent", failure.Sent)
		d.row("warehouse", verdict.Holds)
		d.row("", verdict.Also)
	}
	score := fmt.Sprintf("%d/%d", passed, len(Failures))
	if passed < len(Failures) {
		fmt.Fprintf(d.Out, "\nFailures survived: %s\n", d.paint(red, score))
		return errFailed
	}
	fmt.Fprintf(d.Out, "\nFailures survived: %s\n", d.paint(green, score))
	return nil
}

func (d Demo) row(name, text string) {
	if text != "" {
		fmt.Fprintf(d.Out, "     %s %s\n", d.paint(faint, fmt.Sprintf("%-10s", name)), text)
	}
}

// A style is an ANSI graphic rendition.
type style string

const (
	bold  style = "1"
	faint style = "2"
	red   style = "1;31"
	green style = "1;32"
)

func (d Demo) paint(s style, text string) string {
	if !d.Colour {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}
