package main

import (
	"bytes"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/rs/zerolog"
)

// logger writes JSON lines, or readable ones to a terminal.
func logger() zerolog.Logger {
	zerolog.TimeFieldFormat = time.RFC3339Nano
	return zerolog.New(logFormat(os.Stderr)).Level(zerolog.InfoLevel).With().Timestamp().Logger()
}

func logFormat(out io.Writer) io.Writer {
	if !isTerminal(os.Stderr) {
		return out
	}
	return zerolog.ConsoleWriter{
		Out: out, TimeFormat: time.TimeOnly,
		FieldsOrder: []string{"shop", "flow", "step", "attempt", "outcome", "delay", "state", "reason"},
	}
}

// serviceLogger is logger for a process whose work must not wait for a pipe or a terminal. A file has no reader to
// wait for, and gets each line at once. flush reports whether standard error is being read.
func serviceLogger() (_ zerolog.Logger, flush func() bool) {
	log := logger()
	if info, err := os.Stderr.Stat(); err == nil && info.Mode().IsRegular() {
		return log, func() bool { return true }
	}
	signal.Ignore(syscall.SIGPIPE) // which would end the process once the reader has gone
	queue := &logQueue{out: os.Stderr, notice: func(dropped int) []byte {
		var line bytes.Buffer
		one := log.Output(logFormat(&line))
		one.Warn().Int("lines", dropped).Msg("dropped lines of the log, which was not being read")
		return line.Bytes()
	}}
	return log.Output(logFormat(queue)), queue.flush
}
