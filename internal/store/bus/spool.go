package bus

import (
	"bytes"
	"encoding/gob"
	"errors"
	"hash/crc32"
	"os"
	"slices"
)

// segmentJobs is how many jobs a spool keeps in one file.
const segmentJobs = 250

// A spool is a queue of jobs in files. It syncs nothing, since no start reads it: the ledger has every job.
type spool struct {
	dir      string
	segments []segment
	// newest are not in a segment yet.
	newest []newJob
}

// A segment is a file, or holds its jobs itself if the disk would not take them.
type segment struct {
	path     string
	checksum uint32
	jobs     []newJob
}

func (s *spool) push(job newJob) {
	if len(s.newest) == segmentJobs {
		full, err := writeSegment(s.dir, s.newest)
		if err != nil {
			full = segment{jobs: s.newest}
		}
		s.segments, s.newest = append(s.segments, full), nil
	}
	s.newest = append(s.newest, job)
}

// pop removes the oldest jobs. After an error those are lost, and the next call goes on with the rest.
func (s *spool) pop() ([]newJob, error) {
	if len(s.segments) == 0 {
		return s.popNewest(segmentJobs), nil
	}
	oldest := s.segments[0]
	s.segments[0], s.segments = segment{}, s.segments[1:]
	defer oldest.remove()
	return oldest.read()
}

// popNewest removes up to n of the jobs that were pushed last.
func (s *spool) popNewest(n int) []newJob {
	from := max(0, len(s.newest)-n)
	jobs := slices.Clone(s.newest[from:])
	s.newest = s.newest[:from]
	return jobs
}

func (s *spool) empty() bool { return len(s.segments) == 0 && len(s.newest) == 0 }

func (s *spool) discard() {
	for _, segment := range s.segments {
		segment.remove()
	}
}

func writeSegment(dir string, jobs []newJob) (segment, error) {
	var data bytes.Buffer
	if err := errors.Join(gob.NewEncoder(&data).Encode(jobs), os.MkdirAll(dir, 0o700)); err != nil {
		return segment{}, err
	}
	file, err := os.CreateTemp(dir, "")
	if err != nil {
		return segment{}, err
	}
	s := segment{path: file.Name(), checksum: crc32.ChecksumIEEE(data.Bytes())}
	_, err = data.WriteTo(file)
	if err = errors.Join(err, file.Close()); err != nil {
		s.remove()
	}
	return s, err
}

func (s segment) read() (jobs []newJob, _ error) {
	if s.path == "" {
		return s.jobs, nil
	}
	data, err := os.ReadFile(s.path)
	if err != nil {
		return nil, err
	}
	if crc32.ChecksumIEEE(data) != s.checksum {
		return nil, errors.New(s.path + " is damaged")
	}
	err = gob.NewDecoder(bytes.NewReader(data)).Decode(&jobs)
	return jobs, err
}

func (s segment) remove() {
	if s.path != "" {
		_ = os.Remove(s.path) // the next start empties the folder
	}
}
