//go:build unix

package bus

import "syscall"

func diskSpace(dir string) (free, size int64, err error) {
	var disk syscall.Statfs_t
	err = syscall.Statfs(dir, &disk)
	block := int64(disk.Bsize) //nolint:unconvert // its type differs between systems
	return int64(disk.Bavail) * block, int64(disk.Blocks) * block, err
}
