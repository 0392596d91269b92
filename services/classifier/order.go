package classifier

import "sync"

// A sequencer lets work on one name proceed in the order in which its positions were taken.
type sequencer struct {
	mu   sync.Mutex
	last map[string]chan struct{}
}

// A position must be waited for and then ended.
type position struct {
	previous <-chan struct{}
	end      func()
}

func (s *sequencer) take(name string) position {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.last == nil {
		s.last = map[string]chan struct{}{}
	}
	previous, ended := s.last[name], make(chan struct{})
	s.last[name] = ended
	return position{previous, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if close(ended); s.last[name] == ended {
			delete(s.last, name)
		}
	}}
}

func (p position) wait() {
	if p.previous != nil {
		<-p.previous
	}
}
