package fair

import "sync"

// Lines does each shop's work in the order it was added, and the shops' side by side. An idle shop costs nothing.
type Lines struct {
	mu      sync.Mutex
	lines   map[string][]func()
	serving sync.WaitGroup
}

// Add puts work at the end of the shop's line.
func (l *Lines) Add(shop string, work func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.lines == nil {
		l.lines = map[string][]func(){}
	}
	line, served := l.lines[shop]
	if l.lines[shop] = append(line, work); !served {
		l.serving.Go(func() {
			for work := l.next(shop); work != nil; work = l.next(shop) {
				work()
			}
		})
	}
}

func (l *Lines) next(shop string) (work func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	line := l.lines[shop]
	if len(line) == 0 {
		delete(l.lines, shop)
		return nil
	}
	work, line[0], l.lines[shop] = line[0], nil, line[1:]
	return work
}

// Wait returns when every line is empty.
func (l *Lines) Wait() { l.serving.Wait() }
