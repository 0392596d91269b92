// Package outside has a stand-in for each service that a built-in connector calls.
//
// Each is written from what is published about its service, and not from the connector. It checks logins and
// signatures, and keeps the service's awkward habits. Where nothing is published, a comment says "Unconfirmed", and
// the stand-in does what would hurt a caller that had guessed.
//
//	k := outside.NewKiotViet(t)
//	k.NextWrite(outside.LoseReply)
//	// ... Motlan sends an order to k.URL ...
//	require.Len(t, k.Orders(), 1)
package outside

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// The names under which every service knows the shop.
const (
	AppID   = "2001887"
	ShopID  = "14701711"
	Account = "hoamy"
	TaxCode = "0100109106"
	// Series is the only series of e-invoices.
	Series = "1C27THM"
)

// A Server is what the stand-ins share: a listener on loopback, credentials and faults.
// It runs one handler at a time, so a stand-in needs no lock of its own.
type Server struct {
	URL string
	// TokenURL is empty where the service has no login.
	TokenURL string
	// Secret is the password, the client secret or the signing key.
	Secret string
	// Token is the token that a person copies from the service's website: a lasting one, or the first refresh token.
	Token string

	mux       *http.ServeMux
	throttled Reply

	mu     sync.Mutex
	tokens tokens
	faults map[kind][]Fault
	slow   []*slowCall
	down   bool
	lag    time.Duration
	// finishing is when the slow call that is being served was due.
	finishing time.Time
}

// A kind is what a route does. A fault is aimed at one kind.
type kind int

const (
	login kind = iota
	read
	write
)

// A Call is a request with its body read.
type Call struct {
	*http.Request
	Text    []byte
	Query   url.Values
	Arrived time.Time
}

// A Reply is what a handler answers.
type Reply struct {
	Status     int
	Body       string
	RetryAfter string
}

// A Handler serves one route.
type Handler func(Call) Reply

// An Object is a JSON object.
type Object = map[string]any

// NewServer starts a server with no routes, which ends with the test.
func NewServer(tb testing.TB) *Server {
	s := &Server{
		Secret: rand.Text(), Token: rand.Text(), mux: http.NewServeMux(), faults: map[kind][]Fault{},
		throttled: JSON(http.StatusTooManyRequests, Object{"message": "Too Many Requests"}),
	}
	s.tokens.refresh = s.Token
	listener := httptest.NewServer(s.mux)
	tb.Cleanup(listener.Close)
	s.URL = listener.URL
	return s
}

// Read serves a route that changes nothing.
func (s *Server) Read(pattern string, handle Handler) { s.route(read, pattern, handle) }

// Write serves a route that changes something.
func (s *Server) Write(pattern string, handle Handler) { s.route(write, pattern, handle) }

// Login serves the route that gives tokens.
func (s *Server) Login(method, path string, handle Handler) {
	s.TokenURL = s.URL + path
	s.route(login, method+" "+path, handle)
}

func (s *Server) route(k kind, pattern string, handle Handler) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		arrived := time.Now()
		text, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		x := &Exchange{server: s, handle: handle, call: Call{r, text, r.URL.Query(), arrived}}
		reply := s.takeFault(k)(x)
		if reply.RetryAfter != "" {
			w.Header().Set("Retry-After", reply.RetryAfter)
		}
		w.Header().Set("Content-Type", contentType(reply.Body))
		w.WriteHeader(reply.Status)
		_, _ = io.WriteString(w, reply.Body) // the caller may have gone
	})
}

func contentType(body string) string {
	if json.Valid([]byte(body)) {
		return "application/json; charset=utf-8"
	}
	return "application/xml"
}

// Do reads or changes the stand-in between two requests.
func (s *Server) Do(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.finishDueCalls()
	change()
}

// Copy reads one of a stand-in's lists.
func Copy[T any](s *Server, list *[]T) (items []T) {
	s.Do(func() { items = slices.Clone(*list) })
	return items
}

// JSON is a reply with this value as its body.
func JSON(status int, value any) Reply { return Reply{Status: status, Body: encode(value)} }

// OK is JSON with the status 200.
func OK(value any) Reply { return JSON(http.StatusOK, value) }

func encode(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // a stand-in's own value
	}
	return string(text)
}

// Decode reads a body that is labelled as JSON, and reports whether it fits the value.
func (c Call) Decode(value any) bool {
	decoder := json.NewDecoder(bytes.NewReader(c.Text))
	decoder.UseNumber()
	return c.hasType("application/json") && decoder.Decode(value) == nil
}

// form is empty unless the body is labelled as a form.
func (c Call) form() url.Values {
	if !c.hasType("application/x-www-form-urlencoded") {
		return nil
	}
	form, _ := url.ParseQuery(string(c.Text)) // a broken field is an absent one
	return form
}

func (c Call) hasType(name string) bool {
	return strings.HasPrefix(c.Header.Get("Content-Type"), name)
}

// number returns a query parameter, or else the default.
func (c Call) number(name string, otherwise int) int {
	if n, err := strconv.Atoi(c.Query.Get(name)); err == nil && n >= 0 {
		return n
	}
	return otherwise
}

// missing names the first of the fields that an object lacks or leaves empty.
func missing(object Object, fields ...string) string {
	for _, field := range fields {
		if value := object[field]; value == nil || value == "" {
			return field
		}
	}
	return ""
}

// text returns a field that is text, and else "".
func text(object Object, field string) string {
	value, _ := object[field].(string)
	return value
}

// window returns up to size items from an offset. It is never nil, so that it is a list in JSON.
func window[T any](items []T, offset, size int) []T {
	offset = min(offset, len(items))
	return append([]T{}, items[offset:min(offset+size, len(items))]...)
}
