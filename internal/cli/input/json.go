package input

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/expr/transcode"
)

// JSON reads one JSON value from a file, or from standard input for "-". Its errors begin with what.
func JSON(stdin io.Reader, what, path string) (json.RawMessage, error) {
	var data []byte
	var err error
	if path == "-" {
		data, err = io.ReadAll(stdin)
	} else {
		data, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w; check the path", what, err)
	}
	data = transcode.ToUTF8(data, "")
	value, err := expr.Decode(data)
	if !utf8.Valid(data) {
		err = errors.New("it is not UTF-8 text")
	} else if err == nil && value == nil {
		err = errors.New("it holds only null")
	}
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w; save it as JSON in UTF-8", what, path, err)
	}
	return json.RawMessage(expr.Encode(value)), nil
}
