package datadir

import (
	"os"
	"path/filepath"
)

// names is the file with a copy of the names that the store remembers, which `motlan check` reads with no server.
const names = "names.json"

// KeepNames replaces the copy of the stored names.
func KeepNames(dir string, data []byte) error {
	return os.WriteFile(filepath.Join(dir, names), data, 0o600)
}

// ReadNames returns the copy of the stored names.
func ReadNames(dir string) ([]byte, error) { return os.ReadFile(filepath.Join(dir, names)) }
