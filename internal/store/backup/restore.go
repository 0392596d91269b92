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
	"github.com/motlan/motlan/internal/retry"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/datadir"
	"github.com/motlan/motlan/internal/store/gatestore"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Options is what a restore needs besides the backup.
type Options struct {
	Config *config.Config
	Log    zerolog.Logger
	// DisableUsers disables and counts the restored users, since some may have left after the backup was taken.
	DisableUsers func(context.Context, *bus.Bus) (int, error)
}

// Restore fills an empty, stopped installation. It changes nothing before it has read the whole file. If it is
// cut short after that, the installation will not start, and Restore can be run again.
func Restore(ctx context.Context, o Options, file io.ReadSeeker) (Summary, error) {
	saved, err := verify(file)
	if err != nil {
		return Summary{}, err
	}
	if saved.Shop != "" {
		return Summary{}, fmt.Errorf("this backup holds only the shop %s; add --shop %[1]s", saved.Shop)
	}
	b, disconnect, err := openStore(o.Config, o.Log, bus.Connect)
	if errors.Is(err, datadir.ErrInUse) {
		return Summary{}, fmt.Errorf("another Motlan is using %s; stop it first", o.Config.Server.DataDir)
	} else if err != nil {
		return Summary{}, err
	}
	defer disconnect()
	if err := saved.fits(b); err != nil {
		return Summary{}, err
	}
	if err := beginRestore(ctx, b, o.Log); err != nil {
		return Summary{}, err
	}
	summary, err := restorer{o, b, saved}.fill(ctx, file)
	if err != nil {
		return summary, fmt.Errorf("%w; the restore has not finished, so run it again", err)
	}
	return summary, nil
}

// Spool passes use a copy of a backup in data_dir, since a backup is read more than once.
func Spool(c *config.Config, in io.Reader, use func(io.ReadSeeker) error) error {
	if err := os.MkdirAll(c.Server.DataDir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(c.Server.DataDir, "restore.*.partial")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if _, err := io.Copy(file, in); err != nil {
		return err
	}
	return use(file)
}

func (c contents) fits(b *bus.Bus) error {
	for _, info := range c.infos {
		if !slices.Contains(durableStreams(b), info.Name) {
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
	for _, info := range c.infos {
		if info.Name == stream {
			return info.Last
		}
	}
	return 0
}

type restorer struct {
	Options
	bus   *bus.Bus
	saved contents
}

func (r restorer) fill(ctx context.Context, file io.ReadSeeker) (Summary, error) {
	if err := r.importStreams(ctx, file); err != nil {
		return Summary{}, err
	}
	summary := newSummary(r.Config, r.saved.TakenAt, r.bus.Now())
	restore := &pb.Restore{
		Since: timestamppb.New(summary.TakenAt), Until: timestamppb.New(summary.RestoredAt),
		EventSequence: r.saved.last(bus.Events),
	}
	runs, err := ledger.Open(ctx, r.bus, config.NewLive(r.Config))
	if err != nil {
		return summary, err
	}
	summary.DisabledUsers, err = r.DisableUsers(ctx, r.bus)
	err = errors.Join(err, r.pause(ctx, summary.Paused), runs.SaveRestore(ctx, restore), r.bus.MarkNewLedgerAnnounced(ctx))
	if err == nil {
		err = r.markRuns(ctx, runs, restore, &summary)
	}
	if err != nil {
		return summary, err
	}
	return summary, r.bus.JS.DeleteStream(ctx, bus.Restoring)
}

func (r restorer) importStreams(ctx context.Context, file io.ReadSeeker) error {
	lines, err := newReader(file)
	if err != nil {
		return err
	}
	for _, info := range r.saved.infos {
		if lines.Stream != info.Name {
			return errDamaged
		}
		err := importStream(ctx, r.bus, info, lines.messages())
		for tries := 1; tries < maxImportTries && serverGaveUp(err) && retry.Sleep(ctx, importPause); tries++ {
			r.Log.Warn().Err(err).Str("stream", info.Name).Msg("NATS stopped restoring this stream; trying again")
			if lines, err = readerAt(file, info.Name); err != nil {
				return err
			}
			if err = deleteStream(ctx, r.bus, info.Name); err == nil { // the server may have kept a part of it
				err = importStream(ctx, r.bus, info, lines.messages())
			}
		}
		if err != nil {
			return fmt.Errorf("cannot fill the stream %s, which takes nats-server 2.15 or later: %w", info.Name, err)
		}
	}
	return r.bus.CreateMissingStreams(ctx, r.Log)
}

func (r restorer) pause(ctx context.Context, destinations []Destination) error {
	gates, err := gatestore.Open(ctx, r.bus)
	if err != nil {
		return err
	}
	for _, d := range destinations {
		to := r.Config.Destination(r.Config.Shops[d.Shop], d.Name)
		if err := gates.Pause(ctx, to, "motlan restore", "restored from a backup"); err != nil {
			return err
		}
	}
	return nil
}

// markRuns marks the unfinished runs, and counts them in the summary.
func (r restorer) markRuns(ctx context.Context, runs *ledger.Ledger, restore *pb.Restore, summary *Summary) error {
	last := r.saved.last(bus.Runs.Stream())
	return walk(ctx, r.bus, bus.Runs.Stream(), func(m message) error {
		var stored pb.Run
		// The sequences after last are this walk's own changes. No writer acts on a record that cannot be read.
		if m.Sequence > last || kv.Unmarshal(m.Data, &stored) != nil || run.Finished(&stored) || stored.State == run.Held || stored.Id == "" {
			return nil
		}
		marked, err := runs.MarkRestored(ctx, stored.Id, restore)
		if summary.Unfinished++; marked.GetDeath().GetClass() == run.ClassRestored {
			summary.DeadLetters++
		}
		return err
	})
}
