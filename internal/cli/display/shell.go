package display

import "strings"

// Quote keeps a word whole when it is pasted into a POSIX shell.
func Quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// Assign is the shell command that exports a variable. It unsets one with no value, which may be left over from an earlier paste.
func Assign(name, value string) string {
	if value == "" {
		return "unset " + name
	}
	return "export " + name + "=" + Quote(value)
}
