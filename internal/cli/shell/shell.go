// Package shell writes what a person pastes into a POSIX shell.
package shell

import "strings"

// Quote keeps a word whole.
func Quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// Assign exports a variable. It unsets one with no value, which may be left over from an earlier paste.
func Assign(name, value string) string {
	if value == "" {
		return "unset " + name
	}
	return "export " + name + "=" + Quote(value)
}
