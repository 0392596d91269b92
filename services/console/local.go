package console

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/api"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// clientFor returns a client whose calls go straight to the API's handler, as a signed-in user's.
func clientFor(handler http.Handler, u *pb.User, log zerolog.Logger) api.Client {
	return api.Client{Address: "console", Transport: localTransport{handler, personOf(u), log}}
}

type localTransport struct {
	handler http.Handler
	who     person
	log     zerolog.Logger
}

// RoundTrip returns at the handler's first write, and pipes the rest, so that an export is never held whole.
func (t localTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	body, pipe := io.Pipe()
	w := &pipedResponse{PipeWriter: pipe, header: http.Header{}, begun: make(chan *http.Response, 1)}
	go func() {
		defer func() {
			var failure error
			if cause := recover(); cause != nil { // as net/http does for a handler
				failure = fmt.Errorf("the API broke off: %v", cause)
				t.log.Error().Err(failure).Send()
			}
			w.WriteHeader(http.StatusServiceUnavailable)
			pipe.CloseWithError(failure)
		}()
		t.handler.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), personKey{}, t.who)))
	}()
	response := <-w.begun
	response.Body = body
	return response, nil
}

type pipedResponse struct {
	*io.PipeWriter
	header http.Header
	once   sync.Once
	begun  chan *http.Response
}

func (w *pipedResponse) Header() http.Header { return w.header }

func (w *pipedResponse) WriteHeader(status int) {
	w.once.Do(func() { w.begun <- &http.Response{StatusCode: status, Header: w.header.Clone(), ContentLength: -1} })
}

func (w *pipedResponse) Write(data []byte) (int, error) {
	w.WriteHeader(http.StatusOK)
	return w.PipeWriter.Write(data)
}
