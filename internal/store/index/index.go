// Package index keeps a SQLite copy of the ledger's facts, for lists, search and counts.
//
// It holds no payloads, may lag, and is rebuilt from the streams whenever it cannot be trusted.
// No decision to write depends on it.
package index

import (
	"context"
	_ "embed" // the schema
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/jmoiron/sqlx"
	_ "modernc.org/sqlite" // the driver
)

// FileName is the index's file in data_dir.
const FileName = "index.db"

//go:embed schema.sql
var schema string

// version changes with every edit of the schema and with the key, and a file of another version is rebuilt.
func (x *Index) version() uint32 {
	return crc32.ChecksumIEEE([]byte(schema+x.key.term("version", ""))) >> 1
}

const maxConnections = 8

// An Index is safe for concurrent use. One goroutine runs Follow.
type Index struct {
	path    string
	key     termKey
	file    atomic.Pointer[file]
	waiters chan waiter
}

// A file is one opening of the database.
type file struct {
	*sqlx.DB
	identity fs.FileInfo
	damaged  atomic.Bool
}

// Open opens the index in dataDir, and starts an empty one if there is none that it can use.
func Open(dataDir string) (*Index, error) {
	path, err := filepath.Abs(filepath.Join(dataDir, FileName))
	if err != nil {
		return nil, err
	}
	x := &Index{path: path, waiters: make(chan waiter)}
	if x.key, err = loadKey(filepath.Join(dataDir, keyFileName)); err != nil {
		return nil, cannotCreate(err)
	}
	f, err := openFile(path, x.version())
	if err != nil {
		if f, err = createFile(path, x.version()); err != nil {
			return nil, err
		}
	}
	x.file.Store(f)
	return x, nil
}

// Close releases the file. Follow must have returned.
func (x *Index) Close() error { return x.file.Load().Close() }

func openFile(path string, want uint32) (*file, error) {
	f, err := connect(path)
	if err != nil {
		return nil, err
	}
	var version uint32
	if err = f.QueryRow("PRAGMA user_version").Scan(&version); err == nil && version != want {
		err = errors.New("the index has another schema or key")
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func cannotCreate(err error) error {
	return fmt.Errorf("cannot create the index: %w; check that data_dir is writable and has room", err)
}

func createFile(path string, version uint32) (_ *file, err error) {
	defer func() {
		if err != nil {
			err = cannotCreate(err)
		}
	}()
	if err := removeFile(path); err != nil {
		return nil, err
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600)); err != nil {
		return nil, err
	}
	f, err := connect(path)
	if err != nil {
		return nil, err
	}
	const create = "PRAGMA journal_mode = WAL; BEGIN; %s PRAGMA user_version = %d; COMMIT"
	if _, err = f.Exec(fmt.Sprintf(create, schema, version)); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// connect never creates the file, so that one deleted while in use is noticed rather than read as empty.
func connect(path string) (*file, error) {
	identity, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	// A commit is not synced: a power cut loses the newest rows together with the position that covers them.
	const settings = "mode=rw&_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=synchronous(NORMAL)&_pragma=temp_store(MEMORY)"
	db, err := sqlx.Open("sqlite", (&url.URL{Scheme: "file", OmitHost: true, Path: path, RawQuery: settings}).String())
	if err != nil {
		return nil, err
	}
	db.MapperFunc(columnOf)
	db.SetMaxOpenConns(maxConnections)
	db.SetMaxIdleConns(maxConnections)
	return &file{DB: db, identity: identity}, nil
}

// replaceIfLost creates an empty index if the file was deleted or found damaged, and reports whether it was.
func (x *Index) replaceIfLost() (bool, error) {
	old := x.file.Load()
	if now, err := os.Stat(x.path); err == nil && os.SameFile(now, old.identity) && !old.damaged.Load() {
		return false, nil
	}
	old.damaged.Store(true) // until it has been replaced
	_ = old.Close()         // nothing in it is worth saving
	f, err := createFile(x.path, x.version())
	if err != nil {
		return false, err
	}
	x.file.Store(f)
	return true, nil
}

// write runs do in one transaction.
func (x *Index) write(ctx context.Context, do func(*sqlx.Tx) error) error {
	f := x.file.Load()
	tx, err := f.BeginTxx(ctx, nil)
	if err != nil {
		return f.check(err)
	}
	if err := do(tx); err != nil {
		_ = tx.Rollback() // err says more
		return f.check(err)
	}
	return f.check(tx.Commit())
}

// Remove deletes the index in dataDir, so that it is built again.
func Remove(dataDir string) error {
	path := filepath.Join(dataDir, FileName)
	return errors.Join(removeFile(path), removeFile(path+nextSuffix))
}

func removeFile(path string) error {
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if err := os.Remove(path + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
