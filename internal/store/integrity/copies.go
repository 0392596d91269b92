package integrity

import (
	"bytes"
	"compress/gzip"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/store/datadir"
)

// The small files of a stream or a consumer. The server passes over one whose settings it cannot read, and a consumer's
// state has no checksum at all.
const (
	settingsFile = "meta.inf"
	checksumFile = "meta.sum"
	stateFile    = "o.dat"
)

// An owner is a stream, or a consumer as "stream/consumer". It is also the key of its settings' checksum.
type owner string

func (o owner) split() (stream, consumer string) {
	stream, consumer, _ = strings.Cut(string(o), "/")
	return stream, consumer
}

func (o owner) path(dataDir, file string) string {
	stream, consumer := o.split()
	if consumer == "" {
		return filepath.Join(streamsPath(dataDir), stream, file)
	}
	return filepath.Join(streamsPath(dataDir), stream, "obs", consumer, file)
}

func (o owner) checksum(settings []byte) []byte {
	sum := checksumFor(string(o))
	sum.Write(settings)
	return hex.AppendEncode(nil, sum.Sum(nil))
}

// A fileSet is the small files of one owner.
type fileSet struct {
	// Settings is nil unless it matches its checksum.
	Settings []byte `json:"settings"`
	State    []byte `json:"state,omitempty"`
	// PutBack says that a start has already gone back to this State.
	PutBack bool `json:"put_back,omitempty"`
}

func (s fileSet) equal(other fileSet) bool {
	return bytes.Equal(s.Settings, other.Settings) && bytes.Equal(s.State, other.State)
}

// readFileSets reads the small files of the streams, and of their consumers.
func readFileSets(dataDir string, streams []Stream) (_ map[owner]fileSet, err error) {
	read := func(o owner, file string) []byte {
		data, failure := readBlock(o.path(dataDir, file), nil)
		err = errors.Join(err, ignoreAbsent(failure))
		return data
	}
	sets := map[owner]fileSet{}
	for _, s := range streams {
		consumers, failure := os.ReadDir(owner(s.Name).path(dataDir, "obs"))
		err = errors.Join(err, ignoreAbsent(failure))
		owners := []owner{owner(s.Name)}
		for _, consumer := range consumers {
			if consumer.IsDir() {
				owners = append(owners, owner(path.Join(s.Name, consumer.Name())))
			}
		}
		for _, o := range owners {
			set := fileSet{Settings: read(o, settingsFile), State: read(o, stateFile)}
			if !bytes.Equal(o.checksum(set.Settings), read(o, checksumFile)) {
				set.Settings = nil
			}
			sets[o] = set
		}
	}
	return sets, err
}

// copies holds the small files as they last were while the server ran.
type copies map[owner]fileSet

func copiesPath(dataDir string) string { return filepath.Join(marksPath(dataDir), "copies") }

// readCopies returns none if their file is missing or damaged.
func readCopies(dataDir string) (copies, error) {
	data, err := readBlock(copiesPath(dataDir), nil)
	if err != nil {
		return copies{}, ignoreAbsent(err)
	}
	var c copies
	unpacked, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		data, err = io.ReadAll(unpacked) // to its checksum
	}
	if err != nil || json.Unmarshal(data, &c) != nil {
		return copies{}, nil
	}
	return c, nil
}

func (c copies) encode() ([]byte, error) {
	var data bytes.Buffer
	packed, _ := gzip.NewWriterLevel(&data, gzip.NoCompression) // it is there for the checksum
	err := errors.Join(json.NewEncoder(packed).Encode(c), packed.Close())
	return data.Bytes(), err
}

// save does not sync: while consumers move forward, older copies, or none, only cost some deliveries.
func (c copies) save(dataDir string) error {
	data, err := c.encode()
	if err := errors.Join(err, datadir.MakeFolder(marksPath(dataDir))); err != nil {
		return err
	}
	partial := copiesPath(dataDir) + ".partial"
	if err := os.WriteFile(partial, data, 0o600); err != nil {
		return err
	}
	return os.Rename(partial, copiesPath(dataDir))
}

func (c copies) saveSynced(dataDir string) error {
	data, err := c.encode()
	if err != nil {
		return err
	}
	return datadir.Replace(copiesPath(dataDir), data)
}

// updated returns the copies of what was found. What is damaged or gone keeps its old copy, except a consumer that
// has gone from a sound stream: that was removed on purpose, or will be made again.
func (c copies) updated(found map[owner]fileSet) (next copies, changed bool) {
	next = maps.Clone(c)
	for o := range c {
		stream, _ := o.split()
		if _, stays := found[o]; !stays && found[owner(stream)].Settings != nil {
			delete(next, o)
		}
	}
	for o, set := range found {
		old := c[o]
		if _, sound := parsePosition(set.State); !sound {
			set.State = old.State
		}
		if set.Settings != nil && !set.equal(old) {
			next[o] = set
		}
	}
	return next, !maps.EqualFunc(c, next, fileSet.equal)
}

// mend puts back the small files that are damaged or missing. last has each stream's last sequence.
func (c copies) mend(dataDir string, streams []Stream, last map[string]uint64, log zerolog.Logger) error {
	found, err := readFileSets(dataDir, streams)
	if err != nil {
		return err
	}
	for o := range c {
		stream, _ := o.split()
		if _, hasFolder := found[o]; !hasFolder && slices.ContainsFunc(streams, func(s Stream) bool { return s.Name == stream }) {
			found[o] = fileSet{}
		}
	}
	putBack := false
	for o, set := range found {
		saved := c[o]
		stream, consumer := o.split()
		if set.Settings == nil {
			err = errors.Join(err, o.mendSettings(dataDir, saved.Settings, log))
		}
		if consumer == "" {
			continue
		}
		state := stateToUse(set.State, saved, stream == replayable, last[stream])
		if bytes.Equal(state, set.State) {
			continue
		}
		if _, sound := parsePosition(set.State); !sound {
			log.Warn().Str("consumer", string(o)).Msg("a consumer's position was damaged; it goes on from the last that is known")
		}
		if datadir.Replace(o.path(dataDir, stateFile), state) != nil { // on a full disk; the start must go on
			if _, sound := parsePosition(set.State); !sound {
				err = errors.Join(err, removeSynced(o.path(dataDir, stateFile)))
			}
		} else if saved.Settings != nil {
			c[o], putBack = fileSet{saved.Settings, state, true}, true
		}
	}
	if putBack {
		_ = c.save(dataDir) // or the next start puts them back once more
	}
	return err
}

// mendSettings with no copy leaves the owner for Motlan to create again, over its other files.
func (o owner) mendSettings(dataDir string, saved []byte, log zerolog.Logger) error {
	if saved == nil {
		return errors.Join(removeSynced(o.path(dataDir, settingsFile)), removeSynced(o.path(dataDir, checksumFile)))
	}
	log.Warn().Str("of", string(o)).Msg("a file of settings in the store was damaged or missing; put back its copy")
	return errors.Join(datadir.Replace(o.path(dataDir, settingsFile), saved), datadir.Replace(o.path(dataDir, checksumFile), o.checksum(saved)))
}
