//go:build unix

package datadir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// HandOver gives all that root owns in dir to dir's owner, so that the service can open what a command of root's
// has made there. For any other user it does nothing.
func HandOver(dir string) error {
	info, err := os.Stat(dir)
	if os.Geteuid() != 0 || errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	owner := info.Sys().(*syscall.Stat_t)
	if owner.Uid == 0 {
		return nil
	}
	root, err := os.OpenRoot(dir) // its owner must not be able to lead root elsewhere by a link
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(path string, _ fs.DirEntry, err error) error {
		if err == nil {
			info, err = root.Lstat(filepath.FromSlash(path))
		}
		if err != nil {
			return err
		}
		if file := info.Sys().(*syscall.Stat_t); file.Uid != 0 || !info.IsDir() && file.Nlink > 1 {
			return nil
		}
		return root.Lchown(path, int(owner.Uid), int(owner.Gid))
	})
}
