package decode

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/motlan/motlan/internal/expr/transcode"
)

const (
	maxFileSize = 1 << 20
	maxLines    = 20_000 // the parser's time grows with the square of a mapping's length
	splitHint   = "split it, and list the parts under `include`"
)

// readText returns a file's text with \n at the end of each line, or reports why it cannot.
func (d *Decoder) readText(path string) (string, bool) {
	data, err := ReadUpTo(path, maxFileSize+1)
	if failure := (*fs.PathError)(nil); errors.As(err, &failure) {
		hint := "check the path, and that this user may read it"
		if errors.Is(err, fs.ErrNotExist) {
			hint = "name the file with --config, or write one with `motlan init`"
		}
		d.Problems.Add(Position{File: path}, "cannot be read: "+failure.Err.Error(), hint)
		return "", false
	}
	if len(data) > maxFileSize {
		d.Problems.Add(Position{File: path}, "the file is larger than 1 MiB", splitHint)
		return "", false
	}
	if data = transcode.ToUTF8(data, ""); !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		d.Problems.Add(Position{File: path}, "the file is not UTF-8 text", "save it again with the encoding UTF-8")
		return "", false
	}
	text := strings.TrimSuffix(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), "\n") + "\n"
	if strings.Count(text, "\n") > maxLines {
		d.Problems.Add(Position{File: path}, "the file has more than 20,000 lines", splitHint)
		return "", false
	}
	return text, true
}

// ReadUpTo reads no more than limit bytes of a file, so that a wrong path cannot fill the memory.
func ReadUpTo(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}
