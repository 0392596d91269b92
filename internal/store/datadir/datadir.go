// Package datadir manages the files that Motlan itself keeps in data_dir.
package datadir

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// The files that hold generated credentials.
const (
	AdminToken = "admin.token"
	NATSToken  = "nats.token"
	// FirstSignIn holds the link with which the first admin sets a password.
	FirstSignIn = "first-sign-in.txt"
)

// NATSAddress is the file that says where the embedded server listens.
const NATSAddress = "nats.address"

// Overflow is the folder of the jobs for which the embedded server has no room in memory.
const Overflow = "overflow"

// ErrInUse is why Lock fails while Motlan is serving.
var ErrInUse = errors.New("another Motlan is already using")

// Lock creates dir and takes it for this process, until release is called or the process ends.
func Lock(dir string) (release func() error, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot create data_dir: %w", err)
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("cannot lock data_dir: %w", err)
	case !locked:
		return nil, fmt.Errorf("%w %s; stop it, or give this one its own --data-dir", ErrInUse, dir)
	}
	return lock.Unlock, nil
}

// ReadToken returns a credential that Token has generated.
func ReadToken(dir, name string) (string, error) {
	data, err := os.ReadFile(filepath.Join(dir, name))
	return strings.TrimSpace(string(data)), err
}

// Token returns a credential, generating it on first use. Only the owner can read its file.
func Token(dir, name string) (string, error) {
	token, err := ReadToken(dir, name)
	if token != "" || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return token, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	token = rand.Text()
	return token, os.WriteFile(filepath.Join(dir, name), []byte(token+"\n"), 0o600)
}

// names is the file with a copy of the names that the store remembers, which `motlan check` reads with no server.
const names = "names.json"

// KeepNames replaces the copy of the stored names.
func KeepNames(dir string, data []byte) error {
	return os.WriteFile(filepath.Join(dir, names), data, 0o600)
}

// ReadNames returns the copy of the stored names.
func ReadNames(dir string) ([]byte, error) { return os.ReadFile(filepath.Join(dir, names)) }
