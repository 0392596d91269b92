package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/rs/zerolog"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/datadir"
	"github.com/motlan/motlan/internal/store/gatestore"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
	"github.com/motlan/motlan/internal/user"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Restore fills an empty, stopped installation. It changes nothing before it has read the whole file. If it is
// cut short after that, the installation will not start, and Restore can be run again.
func Restore(ctx context.Context, c *config.Config, file io.ReadSeeker, log zerolog.Logger) (Report, error) {
	saved, err := verify(file)
	if err != nil {
		return Report{}, err
	}
	b, leave, err := occupy(c, log)
	if errors.Is(err, datadir.ErrInUse) {
		return Report{}, fmt.Errorf("another Motlan is using %s; stop it first", c.Server.DataDir)
	} else if err != nil {
		return Report{}, err
	}
	defer leave()
	if err := saved.fits(b); err != nil {
		return Report{}, err
	}
	if err := b.BeginRestore(ctx, log); err != nil {
		return Report{}, err
	}
	report, err := restorer{b, c, saved, log}.fill(ctx, file)
	if err != nil {
		return report, fmt.Errorf("%w; the restore has not finished, so run it again", err)
	}
	return report, nil
}

// RestoreFile is Restore from the backup at path.
func RestoreFile(ctx context.Context, c *config.Config, path string, log zerolog.Logger) (Report, error) {
	file, err := os.Open(path)
	if err != nil {
		return Report{}, err
	}
	defer file.Close()
	return Restore(ctx, c, file, log)
}

// RestoreStream is Restore by way of a copy in data_dir, since a backup is read twice.
func RestoreStream(ctx context.Context, c *config.Config, in io.Reader, log zerolog.Logger) (Report, error) {
	if err := os.MkdirAll(c.Server.DataDir, 0o700); err != nil {
		return Report{}, err
	}
	file, err := os.CreateTemp(c.Server.DataDir, "restore.*.partial")
	if err != nil {
		return Report{}, err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if _, err := io.Copy(file, in); err != nil {
		return Report{}, err
	}
	return Restore(ctx, c, file, log)
}

func (c contents) fits(b *bus.Bus) error {
	for _, outline := range c.outlines {
		if !slices.Contains(b.Durable(), outline.Name) {
			return errNewer
		}
	}
	if limit := int(b.Conn.MaxPayload()); c.largest > limit {
		return fmt.Errorf("the backup has a message of %d bytes, and the NATS server takes %d; raise its max_payload",
			c.largest, limit)
	}
	return nil
}

func (c contents) last(stream string) uint64 {
	for _, outline := range c.outlines {
		if outline.Name == stream {
			return outline.Last
		}
	}
	return 0
}

type restorer struct {
	bus    *bus.Bus
	config *config.Config
	saved  contents
	log    zerolog.Logger
}

func (r restorer) fill(ctx context.Context, file io.ReadSeeker) (Report, error) {
	if err := r.importStreams(ctx, file); err != nil {
		return Report{}, err
	}
	report := newReport(r.config, r.saved.TakenAt, r.bus.Now())
	restore := &pb.Restore{
		Since: timestamppb.New(report.TakenAt), Until: timestamppb.New(report.RestoredAt),
		EventSequence: r.saved.last(bus.Events),
	}
	runs, err := ledger.Open(ctx, r.bus, config.NewLive(r.config))
	if err != nil {
		return report, err
	}
	report.DisabledUsers, err = r.disableUsers(ctx)
	err = errors.Join(err, r.pause(ctx, report.Paused), runs.SaveRestore(ctx, restore), r.bus.MarkNewLedgerAnnounced(ctx))
	if err == nil {
		err = r.markRuns(ctx, runs, restore, &report)
	}
	if err != nil {
		return report, err
	}
	return report, r.bus.EndRestore(ctx)
}

func (r restorer) importStreams(ctx context.Context, file io.ReadSeeker) error {
	lines, err := newReader(file)
	if err != nil {
		return err
	}
	for _, outline := range r.saved.outlines {
		if lines.Stream != outline.Name {
			return errDamaged
		}
		if err := r.bus.Import(ctx, outline, lines.messages()); err != nil {
			return fmt.Errorf("cannot fill the stream %s, which takes nats-server 2.15 or later: %w", outline.Name, err)
		}
	}
	return r.bus.CreateRest(ctx, r.log)
}

func (r restorer) pause(ctx context.Context, destinations []Destination) error {
	store, err := r.bus.Store(ctx, bus.Gates)
	if err != nil {
		return err
	}
	board := gatestore.New(store, r.bus.Now)
	for _, d := range destinations {
		to := r.config.Destination(r.config.Shops[d.Shop], d.Name)
		if err := board.Pause(ctx, to, "motlan restore", "restored from a backup"); err != nil {
			return err
		}
	}
	return nil
}

// disableUsers keeps out whoever has left since the backup, and with them everyone else.
func (r restorer) disableUsers(ctx context.Context) (count int, err error) {
	users, err := user.Open(ctx, r.bus)
	if err != nil {
		return 0, err
	}
	return users.DisableRestored(ctx)
}

// markRuns marks the unfinished runs, and counts them in the report.
func (r restorer) markRuns(ctx context.Context, runs *ledger.Ledger, restore *pb.Restore, report *Report) error {
	last := r.saved.last(bus.Runs.Stream())
	return r.bus.Walk(ctx, bus.Runs.Stream(), func(m bus.Message) error {
		var stored pb.Run
		// Past last come this walk's own changes. No writer acts on a record that cannot be read.
		if m.Sequence > last || kv.Unmarshal(m.Data, &stored) != nil || run.Finished(&stored) || stored.Id == "" {
			return nil
		}
		marked, err := runs.MarkRestored(ctx, stored.Id, restore)
		if report.Unfinished++; marked.GetDeath().GetClass() == run.ClassRestored {
			report.Stopped++
		}
		return err
	})
}
