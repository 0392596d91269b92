// Package api holds the requests and responses of /api/v1, and a client for it. The types' names are the OpenAPI
// document's schema names, so they are part of the API.
//
// Shops, flows and steps go by their present names. Users' JSON is json.RawMessage, so that no digit is lost.
package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"time"
)

// Prefix begins every path of the API.
const Prefix = "/api/v1"

// UserHeader names, percent-encoded, the person on whose behalf the admin token is used.
const UserHeader = "Motlan-User"

// CallTimeout is how long the console works on one call.
const CallTimeout = 10 * time.Minute

// A Client calls a console.
type Client struct {
	// Address is host:port, as in server.admin, or a URL.
	Address string
	Token   string
	// User is recorded as who decided, if Token is the admin token.
	User string
	// Language is the one in which reasons are wanted: vi, or else English.
	Language string
	// Transport, if set, replaces the network.
	Transport http.RoundTripper
}

// An Error is a refusal: an RFC 9457 problem.
type Error struct {
	Status int    `json:"status"`
	Detail string `json:"detail"`
}

func (e *Error) Error() string { return e.Detail }

// ErrNoAnswer marks a call that reached no service.
var ErrNoAnswer = errors.New("no answer")

// Origin turns an address to listen on into one to call.
func Origin(address string) string {
	if strings.Contains(address, "://") {
		return strings.TrimRight(address, "/")
	}
	if host, port, err := net.SplitHostPort(address); err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		return "http://127.0.0.1:" + port
	}
	return "http://" + address
}

func get[Answer any](ctx context.Context, c Client, path string) (Answer, error) {
	return call[Answer](ctx, c, http.MethodGet, path, nil)
}

func post[Answer, Body any](ctx context.Context, c Client, path string, body Body) (answer Answer, err error) {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(body); err != nil {
		return answer, err
	}
	return call[Answer](ctx, c, http.MethodPost, path, &data)
}

func call[Answer any](ctx context.Context, c Client, method, path string, body io.Reader) (answer Answer, err error) {
	err = c.exchange(ctx, method, path, body, func(response *http.Response) error {
		if json.NewDecoder(response.Body).Decode(&answer) != nil {
			return errNotTheAPI
		}
		return nil
	})
	return answer, err
}

var errNotTheAPI = errors.New("but not as Motlan's API does; check that --admin or server.admin is the console's address")

// exchange makes one call, and passes a success to read.
func (c Client) exchange(ctx context.Context, method, path string, body io.Reader, read func(*http.Response) error) error {
	ctx, cancel := context.WithTimeout(ctx, CallTimeout+time.Minute)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, Origin(c.Address)+Prefix+path, body)
	if err != nil {
		return errors.New("the console's address is not valid; give --admin as HOST:PORT or as a URL")
	}
	request.Header.Set("Authorization", "Bearer "+c.Token)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(UserHeader, url.PathEscape(c.User))
	request.Header.Set("Accept-Language", c.Language)
	response, err := (&http.Client{Transport: c.Transport}).Do(request)
	if err != nil {
		return fmt.Errorf("%w from the console at %s: %w; start it with `motlan serve`, "+
			"or name its address with --admin", ErrNoAnswer, request.URL.Host, errors.Unwrap(err))
	}
	defer response.Body.Close()
	if refusal := new(Error); response.StatusCode == http.StatusOK {
		if err := read(response); !errors.Is(err, errNotTheAPI) {
			return err
		}
	} else if json.NewDecoder(response.Body).Decode(refusal) == nil && refusal.Detail != "" {
		return refusal
	}
	return fmt.Errorf("%s answered %d, %w", request.URL.Host, response.StatusCode, errNotTheAPI)
}

// pathOf joins segments, each escaped.
func pathOf(segments ...string) string {
	var path strings.Builder
	for _, segment := range segments {
		path.WriteString("/" + url.PathEscape(segment))
	}
	return path.String()
}

// queryOf writes the fields of q that are set, under the names by which the console reads them.
func queryOf[Query any](q Query) string {
	values := url.Values{}
	for _, field := range reflect.VisibleFields(reflect.TypeOf(q)) {
		if value := reflect.ValueOf(q).FieldByIndex(field.Index); !field.Anonymous && !value.IsZero() {
			values.Set(field.Tag.Get("query"), fmt.Sprint(value))
		}
	}
	return "?" + values.Encode()
}

// The size of a page of a list.
const (
	DefaultLimit = 50
	MaxLimit     = 1000
)

// A Page says which part of a list is wanted.
type Page struct {
	Limit  int    `query:"limit" json:"limit,omitempty" minimum:"0" doc:"50 by default; more than 1000 counts as 1000"`
	Cursor string `query:"cursor" json:"cursor,omitempty" maxLength:"1000" doc:"The next of the page before"`
}

// Freshness goes with every answer that comes from the index.
type Freshness struct {
	Stale bool `json:"stale,omitempty" doc:"The index is behind, so recent changes may be missing"`
}
