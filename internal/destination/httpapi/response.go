package httpapi

import (
	"bytes"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/expr/transcode"
	"github.com/motlan/motlan/internal/phrase"
)

// maxResult is the largest reply that is kept for later steps.
const maxResult = 1 << 20

// sizeError is the error of a reply that is past this limit.
type sizeError int

func (limit sizeError) Error() string { return limit.Unwrap().Error() }

func (limit sizeError) Unwrap() error { return phrase.New("reply.too_large", "MiB", int(limit)>>20) }

// A Response is an HTTP reply, as far as it could be read.
type Response struct {
	Status int
	Header http.Header
	// Body is what expressions see: the JSON, or else the text, or nil for none.
	Body   any
	IsJSON bool
	// Unread says why the body is missing, if it could not be read to its end.
	Unread error
	size   int
	// took is the time from having a connection to having the header.
	took time.Duration
	room *destination.Room
}

// Release lets other replies have the memory of this one.
func (res *Response) Release() { res.room.Release() }

// ReadResponse reads at most limit bytes of the body.
func ReadResponse(response *http.Response, limit int) *Response {
	data, err := io.ReadAll(io.LimitReader(response.Body, int64(limit)+1))
	res := &Response{Status: response.StatusCode, Header: response.Header, size: len(data)}
	switch {
	case len(data) > limit:
		res.Unread = sizeError(limit)
	case err != nil:
		res.Unread = phrase.New("reply.cut_short").Because(destination.Describe(err))
	default:
		res.Body, res.IsJSON, res.Unread = decodeReply(data, response.Header.Get("Content-Type"))
	}
	return res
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

// Successful reports whether the status is a 2xx.
func (res *Response) Successful() bool { return res.Status/100 == 2 }

// inJSON reports whether the body is JSON, as a proxy's seldom is. A bare "404" is JSON only by chance.
func (res *Response) inJSON() bool {
	return res.IsJSON && scalarText(res.Body) != strconv.Itoa(res.Status)
}

// Throttled recognises a 403 that asks the caller to slow down, as GitHub, Google and Salesforce send.
func (res *Response) Throttled() bool {
	return res.Status == http.StatusForbidden && (res.asksToRetry() || SaysRateLimit(res.Body))
}

// asksToRetry reports whether there is a Retry-After, even one whose time has passed.
func (res *Response) asksToRetry() bool {
	text := res.Header.Get("Retry-After")
	_, err := http.ParseTime(text)
	return err == nil || decimal.MatchString(text)
}

// age is how long a cache says that it has kept the response, or nil.
func (res *Response) age() *time.Duration {
	text, _, _ := strings.Cut(res.Header.Get("Age"), ",")
	if !decimal.MatchString(text) {
		return nil
	}
	return new(Delay(text, time.Second))
}

// At is what lies under a path of field names in the body, or nil.
func (res *Response) At(path ...string) any { return expr.At(res.Body, path...) }

// ErrorStatus reads an error code from a body as an HTTP status. It is 0 for any other code.
func ErrorStatus(code any) int {
	if status, _ := strconv.Atoi(expr.Text(code)); status >= 400 && status <= 599 {
		return status
	}
	return 0
}

func (res *Response) holds(e *expr.Expr, scope expr.Scope) (bool, error) {
	if res.Unread != nil {
		return false, res.Unread
	}
	return e.Holds(res.Body, scope)
}

// RetryAfter is the delay that a reply asks for, or 0 if it names none that makes sense.
func RetryAfter(header http.Header, now time.Time) time.Duration {
	text := header.Get("Retry-After")
	until, err := http.ParseTime(text)
	if err != nil {
		return Delay(text, time.Second)
	}
	if theirNow, err := http.ParseTime(header.Get("Date")); err == nil {
		now = theirNow // their clock may differ from ours
	}
	return max(until.Sub(now), 0)
}

var decimal = regexp.MustCompile(`^\d+(\.\d+)?$`)

// Delay reads a number of units. It is 0 for any other text.
func Delay(number string, unit time.Duration) time.Duration {
	if !decimal.MatchString(number) {
		return 0
	}
	count, _ := strconv.ParseFloat(number, 64)            // too many digits give +Inf
	return time.Duration(min(count*float64(unit), 1<<62)) // which still fits a Duration
}

// decodeReply is decodeBody for bytes that may declare a charset. Text is read as declared, and JSON only as UTF-8.
// With an error the body is no result, but it may still show that the call was refused.
func decodeReply(data []byte, contentType string) (body any, isJSON bool, unread error) {
	label := transcode.Declared(contentType)
	unlabelled, mislabelled := transcode.JSON(data, label)
	if mislabelled == nil {
		if body, isJSON = decodeBody(unlabelled); isJSON || label == "" {
			return body, isJSON, nil
		}
	}
	text, err := transcode.Text(data, label)
	if body, isJSON = decodeBody([]byte(text)); isJSON && mislabelled != nil {
		err = mislabelled
	}
	return body, isJSON, err
}
