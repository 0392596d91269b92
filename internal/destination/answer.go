package destination

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/expr"
)

const maxReply = 1 << 20

var errTooLarge = fmt.Errorf("it is larger than %d MiB", maxReply>>20)

// An answer is an HTTP reply, as far as it could be read.
type answer struct {
	status int
	header http.Header
	// body is what expressions see: the JSON, or else the text, or nil for none.
	body   any
	isJSON bool
	// unread says why the body is missing, if it could not be read to its end.
	unread error
}

func readAnswer(response *http.Response) *answer {
	data, err := io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	a := &answer{status: response.StatusCode, header: response.Header}
	switch {
	case len(data) > maxReply:
		a.unread = errTooLarge
	case err != nil:
		a.unread = errors.New("it was cut short: " + describe(err))
	default:
		a.body, a.isJSON, a.unread = decodeReply(data, response.Header.Get("Content-Type"))
	}
	return a
}

func decodeBody(data []byte) (body any, isJSON bool) {
	if data = bytes.TrimSpace(data); len(data) == 0 {
		return nil, false
	}
	if value, err := expr.Decode(data); err == nil {
		return value, true
	}
	return strings.ToValidUTF8(string(data), "?"), false
}

func (a *answer) successful() bool { return a.status/100 == 2 }

func (a *answer) at(path ...string) any { return at(a.body, path...) }

// at is what lies under a path of field names, or nil.
func at(value any, path ...string) any {
	for _, name := range path {
		fields, _ := value.(map[string]any)
		value = fields[name]
	}
	return value
}

// errorStatus reads an error code from a body as an HTTP status. It is 0 for any other code.
func errorStatus(code any) int {
	if status, _ := strconv.Atoi(expr.Text(code)); status >= 400 && status <= 599 {
		return status
	}
	return 0
}

func (a *answer) holds(e *expr.Expr, scope expr.Scope) (bool, error) {
	if a.unread != nil {
		return false, a.unread
	}
	return e.Holds(a.body, scope)
}

// RetryAfter is the delay that a reply asks for, or 0 if it names none that makes sense.
func RetryAfter(header http.Header, now time.Time) time.Duration {
	text := header.Get("Retry-After")
	until, err := http.ParseTime(text)
	if err != nil {
		return delay(text, time.Second)
	}
	if theirNow, err := http.ParseTime(header.Get("Date")); err == nil {
		now = theirNow // their clock may differ from ours
	}
	return max(until.Sub(now), 0)
}

var decimal = regexp.MustCompile(`^\d+(\.\d+)?$`)

func delay(number string, unit time.Duration) time.Duration {
	if !decimal.MatchString(number) {
		return 0
	}
	count, _ := strconv.ParseFloat(number, 64)            // too many digits give +Inf
	return time.Duration(min(count*float64(unit), 1<<62)) // which still fits a Duration
}
