package integrity

import (
	"context"
	"time"
)

const (
	// saveEvery is how far behind the store a power cut may leave the marks.
	saveEvery = time.Second
	// Consumers move for a while after the last write. After that their files are copied only now and then.
	busyFor, idleCopyEvery = 15 * time.Second, time.Minute
	// spareEntries is how many entries the journal may have besides twice those that it needs.
	spareEntries = 1 << 15
)

// sync reports whether the journal had changed.
func (m *Marks) sync() (changed bool) {
	m.saving.Lock()
	defer m.saving.Unlock()
	m.mu.Lock()
	file, changed := m.journal.file, m.journal.changed
	m.journal.changed = false
	m.mu.Unlock()
	if changed && file != nil && file.Sync() != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.journal.abandon()
	}
	return changed
}

func (m *Marks) keepSaving(ctx context.Context) {
	ticks := time.NewTicker(saveEvery)
	defer ticks.Stop()
	busy, copied := time.Now(), time.Now()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks.C:
		}
		if m.sync() {
			busy = time.Now()
		}
		if m.renewJournal(); time.Since(busy) < busyFor || time.Since(copied) > idleCopyEvery {
			m.copyFiles()
			copied = time.Now()
		}
	}
}

// renewJournal writes the journal again if it has grown long, has failed, or has been changed by someone else.
func (m *Marks) renewJournal() {
	m.saving.Lock()
	defer m.saving.Unlock()
	m.mu.Lock()
	defer m.mu.Unlock()
	needed := 0
	for _, mark := range m.marks {
		needed += len(mark.keys)
	}
	if m.journal.isInPlace() && m.journal.size < int64(2*needed+spareEntries)*entrySize {
		return
	}
	hadFile := m.journal.file != nil
	if err := m.journal.rewrite(m.marks); err != nil {
		if m.journal.abandon(); hadFile {
			m.log.Warn().Err(err).Msg("cannot keep the store's marks; trying again")
		}
	}
}

// ConsumerSentBack must follow the move of a consumer to an earlier message. A start takes a position that is behind
// its copy for damage, and would undo the move.
func (m *Marks) ConsumerSentBack() error {
	if m == nil {
		return nil
	}
	m.copying.Lock()
	defer m.copying.Unlock()
	found, err := readFileSets(m.store.DataDir, m.store.Streams)
	if err != nil {
		return err
	}
	m.copies, _ = m.copies.updated(found)
	return m.copies.saveSynced(m.store.DataDir)
}

func (m *Marks) copyFiles() {
	m.copying.Lock()
	defer m.copying.Unlock()
	found, err := readFileSets(m.store.DataDir, m.store.Streams)
	if err != nil {
		return // the old copies stay
	}
	next, changed := m.copies.updated(found)
	if changed && next.save(m.store.DataDir) == nil {
		m.copies = next
	}
	for o := range next {
		if _, consumer := o.split(); consumer == "" && found[o].Settings == nil && !m.store.HasFolder(string(o)) {
			m.Suspect()
		}
	}
}
