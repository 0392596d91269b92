package main

import (
	"bytes"
	"io"
	"sync"
	"time"
)

const (
	// maxQueuedLog is some thousands of lines.
	maxQueuedLog = 1 << 20
	logFlushTime = time.Second
)

// A logQueue stands between the log and a reader that may stop reading. Past maxQueuedLog it drops lines, and
// says how many once there is room.
type logQueue struct {
	out io.Writer
	// notice words a count of dropped lines as a line.
	notice func(dropped int) []byte

	mu      sync.Mutex
	waiting bytes.Buffer
	dropped int
	// emptied is nil unless a goroutine is writing, which closes it at its end.
	emptied chan struct{}
}

// Write never waits, and never fails.
func (q *logQueue) Write(line []byte) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.waiting.Len() >= maxQueuedLog {
		q.dropped++
	} else {
		q.waiting.Write(line)
	}
	if q.emptied == nil {
		q.emptied = make(chan struct{})
		go q.drain()
	}
	return len(line), nil
}

func (q *logQueue) drain() {
	for lines := q.take(); lines != nil; lines = q.take() {
		_, _ = q.out.Write(lines) // there is nowhere to tell of it
	}
}

func (q *logQueue) take() []byte {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.waiting.Len() == 0 {
		close(q.emptied)
		q.emptied = nil
		return nil
	}
	if q.dropped > 0 {
		q.waiting.Write(q.notice(q.dropped))
	}
	lines := q.waiting.Bytes()
	q.waiting, q.dropped = bytes.Buffer{}, 0
	return lines
}

// flush waits a moment for the reader, and reports whether that has taken everything.
func (q *logQueue) flush() bool {
	q.mu.Lock()
	emptied := q.emptied
	q.mu.Unlock()
	if emptied == nil {
		return true
	}
	select {
	case <-emptied:
		return true
	case <-time.After(logFlushTime):
		return false
	}
}
