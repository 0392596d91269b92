package health

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"

	"github.com/motlan/motlan/internal/phrase"
)

const (
	// PlentyOfDescriptors is enough to load the store and to take up the work again.
	PlentyOfDescriptors = 128
	// spareDescriptors are enough to answer some requests, and to look up and call the channels.
	spareDescriptors = 16
	// testWrite is about what a start writes.
	testWrite = 1 << 20
)

// ErrNoDescriptors says that the process, or the whole system, may open no more files or connections.
var ErrNoDescriptors = phrase.New("stall.descriptors")

// CheckDescriptors fails with ErrNoDescriptors unless n more can be opened.
func CheckDescriptors(n int) error {
	var held Descriptors
	defer held.Release()
	return held.take(n)
}

// Descriptors are kept open while there are enough, so that some can be freed when there are none.
// One goroutine uses them.
type Descriptors struct{ files []*os.File }

// Check fails with ErrNoDescriptors from the moment that none is free until there are plenty. For that time, the
// spare ones are released.
func (d *Descriptors) Check() error {
	needed := 1
	if len(d.files) == 0 {
		needed = PlentyOfDescriptors
	}
	err := CheckDescriptors(needed)
	if err == nil {
		err = d.take(spareDescriptors)
	}
	if err != nil {
		d.Release()
	}
	return err
}

// Release closes the spare descriptors.
func (d *Descriptors) Release() {
	for _, file := range d.files {
		_ = file.Close() // nothing was written
	}
	d.files = nil
}

func (d *Descriptors) take(n int) error {
	for len(d.files) < n {
		file, err := os.Open(os.DevNull)
		if errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) {
			return ErrNoDescriptors
		} else if err != nil {
			break // a system without that file says nothing about its descriptors
		}
		d.files = append(d.files, file)
	}
	return nil
}

// CheckDisk fails unless a file can be written and synced in dir. A quota or a disk that has turned read-only
// does not show in the free space.
func CheckDisk(dir string) error {
	path := filepath.Join(dir, "write-test")
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.CopyN(file, rand.Reader, testWrite) // zeros might be compressed away
	return errors.Join(err, file.Sync(), file.Close(), os.Remove(path))
}
