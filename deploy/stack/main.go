//go:build unix

// Stack has the small commands that docker-compose.yml needs, since its images may have no shell.
//
//	stack prepare [renew]   generates the credentials that are missing, or new certificates
//	stack probe PORT/PATH   is the health check: it succeeds if this container answers 200 there
//	stack warehouse         is the example shop's destination
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"time"
)

func main() {
	command := strings.Join(os.Args[1:], " ")
	err := errors.New("use it as `stack prepare [renew]`, `stack probe PORT/PATH` or `stack warehouse`")
	if target, ok := strings.CutPrefix(command, "probe "); ok {
		err = probe(target)
	} else if command == "prepare" || command == "prepare renew" {
		err = prepare(command != "prepare")
	} else if command == "warehouse" {
		err = warehouse()
	}
	if err != nil {
		log.Fatal(err)
	}
}

func probe(target string) error {
	response, err := (&http.Client{Timeout: 4 * time.Second}).Get("http://localhost:" + target)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	return nil
}

// warehouse numbers and logs what it is sent.
func warehouse() error {
	var slips atomic.Int64
	http.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	http.HandleFunc("POST /slips", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(io.LimitReader(r.Body, 200))
		id := fmt.Sprint("PK-", slips.Add(1))
		log.Printf("slip %s for %q", id, body)
		fmt.Fprintf(w, `{"id": %q}`, id)
	})
	return (&http.Server{Addr: ":8080", ReadTimeout: 10 * time.Second}).ListenAndServe()
}
