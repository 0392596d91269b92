package destination

import (
	"bytes"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

const (
	// maxReply is the largest reply that is read and judged, and maxResult the largest that is kept for later steps.
	maxReply  = 8 << 20
	maxResult = 1 << 20
)

// sizeError is the error of a reply that is past this limit.
type sizeError int

func (limit sizeError) Error() string { return limit.Unwrap().Error() }

func (limit sizeError) Unwrap() error { return phrase.New("reply.too_large", "MiB", int(limit)>>20) }

// An answer is an HTTP reply, as far as it could be read.
type answer struct {
	status int
	header http.Header
	// body is what expressions see: the JSON, or else the text, or nil for none.
	body   any
	isJSON bool
	// unread says why the body is missing, if it could not be read to its end.
	unread error
	size   int
	// took is the time from having a connection to having the header.
	took time.Duration
}

func readAnswer(response *http.Response, limit int) *answer {
	data, err := io.ReadAll(io.LimitReader(response.Body, int64(limit)+1))
	a := &answer{status: response.StatusCode, header: response.Header, size: len(data)}
	switch {
	case len(data) > limit:
		a.unread = sizeError(limit)
	case err != nil:
		a.unread = phrase.New("reply.cut_short").Because(describe(err))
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

// inJSON reports whether the body is JSON, as a proxy's seldom is. A bare "404" is JSON only by chance.
func (a *answer) inJSON() bool { return a.isJSON && scalarText(a.body) != strconv.Itoa(a.status) }

// throttled recognises a 403 that asks the caller to slow down, as GitHub, Google and Salesforce send.
func (a *answer) throttled() bool {
	return a.status == http.StatusForbidden && (a.asksToRetry() || saysRateLimit(a.body))
}

// asksToRetry reports whether there is a Retry-After, even one whose time has passed.
func (a *answer) asksToRetry() bool {
	text := a.header.Get("Retry-After")
	_, err := http.ParseTime(text)
	return err == nil || decimal.MatchString(text)
}

// age is how long a cache says that it has kept the answer, or nil.
func (a *answer) age() *time.Duration {
	text, _, _ := strings.Cut(a.header.Get("Age"), ",")
	if !decimal.MatchString(text) {
		return nil
	}
	return new(delay(text, time.Second))
}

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
