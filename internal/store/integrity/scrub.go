package integrity

import (
	"context"
	"time"
)

// The pause after a scrub is this many times as long as the scrub took, and shorter when something is suspected.
const (
	restFactor        = 1000
	suspectRestFactor = 10
)

// Suspect asks for an early scrub.
func (m *Marks) Suspect() {
	select {
	case m.suspect <- struct{}{}:
	default:
	}
}

// AwaitDamage scrubs now and then, never more often than every says unless damage is suspected. It returns the name
// of a damaged stream, or "" once ctx has ended.
func (m *Marks) AwaitDamage(ctx context.Context, every func() time.Duration) string {
	if m == nil {
		<-ctx.Done()
		return ""
	}
	for took := time.Duration(0); ; {
		due := time.After(max(every(), took*restFactor))
		select {
		case <-ctx.Done():
		case <-time.After(took * suspectRestFactor):
		}
		select {
		case <-ctx.Done():
			return ""
		case <-due:
		case <-m.suspect:
		}
		began := time.Now()
		stream, err := m.Scrub(ctx)
		if took = time.Since(began); stream != "" {
			return stream
		} else if err != nil && ctx.Err() == nil {
			m.log.Warn().Err(err).Msg("cannot check the store's files; trying again later")
		}
	}
}

// Scrub reads the running store, and names a stream that is damaged, if one is. Only a start can mend it.
func (m *Marks) Scrub(ctx context.Context) (stream string, _ error) {
	if m == nil {
		return "", nil
	}
	if loss, err := m.store.pendingWith(nil); err != nil {
		return "", err
	} else if loss != nil {
		return loss.Streams[0].Stream, nil
	}
	for _, s := range m.store.Streams {
		damaged, err := m.isDamaged(ctx, s)
		if damaged { // the server may have been moving or erasing a record
			damaged, err = m.isDamaged(ctx, s)
		}
		if err != nil {
			return "", err
		} else if damaged {
			return s.Name, nil
		}
	}
	return "", nil
}

// isDamaged expects only what the mark held both before and after the survey.
func (m *Marks) isDamaged(ctx context.Context, s Stream) (damaged bool, _ error) {
	var through uint64
	m.with(s.Name, func(mark *mark) { through = mark.last })
	f := folderOf(m.store.DataDir, s.Name)
	found, err := takeSurvey(ctx, f, s.Kind, through)
	if err != nil {
		return false, err
	}
	m.with(s.Name, func(mark *mark) {
		damaged = !f.exists() || !found.garbled.isEmpty() || found.lacks(mark, through, nil).records > 0
	})
	return damaged, nil
}
