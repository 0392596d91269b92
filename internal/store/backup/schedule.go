package backup

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/shirou/gopsutil/v4/disk"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/datadir"
)

const (
	// nameLayout gives a scheduled backup's name from its time in UTC, so that the names sort by age.
	nameLayout = "motlan-20060102-150405.backup"
	// spareRoom is left on the disk besides what the store needs to stay under its alert.
	spareRoom = 128 << 20
	// measureEvery is how many bytes are written between two looks at the disk.
	measureEvery = 4 << 20
)

// A File is a scheduled backup.
type File struct {
	Path string
	// TakenAt is to the second.
	TakenAt time.Time
}

// Scheduled lists the scheduled backups that are kept, oldest first. Other files in their folder are not Motlan's.
func Scheduled(c *config.Config) (files []File, _ error) {
	dir := c.BackupDir()
	if dir == "" {
		return nil, nil
	}
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if at, err := time.Parse(nameLayout, entry.Name()); err == nil && entry.Type().IsRegular() {
			files = append(files, File{filepath.Join(dir, entry.Name()), at})
		}
	}
	return files, err
}

// TakeIfDue makes a scheduled backup once backup.every has passed since the last, or since the ledger was created.
// It then removes the oldest beyond backup.keep, and returns the new one's path if there is one.
func TakeIfDue(ctx context.Context, c *config.Config, b *bus.Bus) (path string, _ error) {
	if c.Backup.Keep == 0 || c.BackupDir() == "" {
		return "", nil
	}
	ledger, err := b.JS.Stream(ctx, bus.Runs.Stream())
	if err != nil {
		return "", err
	}
	kept, err := Scheduled(c)
	now, last := b.Now(), ledger.CachedInfo().Created
	for _, f := range kept {
		if !f.TakenAt.After(now) { // else the clock was wrong
			last = f.TakenAt
		}
	}
	if err != nil || now.Sub(last) < max(c.Backup.Every.Duration, time.Second) {
		return "", err
	}
	path = filepath.Join(c.BackupDir(), now.UTC().Format(nameLayout))
	if err := take(ctx, c, b, path); err != nil {
		return "", err
	}
	for _, old := range kept[:max(len(kept)+1-c.Backup.Keep, 0)] {
		err = errors.Join(err, os.Remove(old.Path))
	}
	return path, err
}

// take also checks the store's files, since the server passes over a damaged record without a word.
func take(ctx context.Context, c *config.Config, b *bus.Bus, path string) error {
	dir := filepath.Dir(path)
	if err := errors.Join(datadir.MakeFolder(dir), removePartials(dir)); err != nil {
		return err
	}
	store, err := b.Capacity(ctx, c.NATS.MaxStorage)
	if err != nil {
		return err
	}
	reserve := int64(spareRoom)
	if b.Embedded() {
		reserve += store.Used/2 + 3*store.Reserved/2 // the store is then two thirds of its limit at most
	}
	_, err = Save(path, func(w io.Writer) (Receipt, error) {
		receipt, err := write(ctx, b, nil, &roomKeeper{Writer: w, dir: dir, reserve: uint64(reserve)})
		if err != nil {
			return receipt, err
		}
		if stream, err := b.Scrub(ctx); err != nil || stream == "" {
			return receipt, err
		}
		return receipt, phrase.New("backup.store_damaged")
	})
	return err
}

// removePartials removes what a crash during a backup has left.
func removePartials(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		if _, foreign := time.Parse(nameLayout, name[:min(len(name), len(nameLayout))]); foreign == nil && strings.HasSuffix(name, ".partial") {
			err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
		}
	}
	return err
}

// A roomKeeper refuses to write into the room that the store needs.
type roomKeeper struct {
	io.Writer
	dir     string
	reserve uint64
	// allowed is how much may be written before the disk is measured again.
	allowed int
}

func (r *roomKeeper) Write(data []byte) (int, error) {
	if r.allowed -= len(data); r.allowed < 0 {
		usage, err := disk.Usage(r.dir)
		if err != nil {
			return 0, err
		}
		if r.allowed = measureEvery; usage.Free < r.reserve+measureEvery {
			return 0, phrase.New("backup.no_room", "Size", humanize.IBytes(r.reserve))
		}
	}
	return r.Writer.Write(data)
}
