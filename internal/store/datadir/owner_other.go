//go:build !unix

package datadir

// HandOver does nothing where new files inherit their folder's rights.
func HandOver(string) error { return nil }
