package standin

import (
	"context"
	"net"
	"net/http"
)

// FreePort is the address that asks the system for any free port on loopback.
const FreePort = "127.0.0.1:0"

// A port is an HTTP server that can stop and start again at the same address.
type port struct {
	// URL is the server's origin.
	URL string

	address string
	handler http.Handler
	server  *http.Server
	// reservation is a connection to the port itself. While it is open, the system gives the port to no other program.
	reservation [2]net.Conn
}

func openPort(address string, handler http.Handler) (*port, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	p := &port{URL: "http://" + listener.Addr().String(), address: listener.Addr().String(), handler: handler}
	if p.reservation[0], err = net.Dial("tcp", p.address); err == nil {
		p.reservation[1], err = listener.Accept()
	}
	if err != nil {
		_ = listener.Close()
		return nil, err
	}
	p.serve(listener)
	return p, nil
}

func (p *port) serve(listener net.Listener) {
	server, serving := &http.Server{Handler: p.handler}, make(chan struct{})
	server.BaseContext = func(net.Listener) context.Context {
		close(serving) // from here on, Close closes the listener
		return context.Background()
	}
	go func() { _ = server.Serve(listener) }() // it ends with Refuse
	<-serving
	p.server = server
}

// Refuse drops the open connections, and refuses new ones until Accept.
func (p *port) Refuse() { _ = p.server.Close() }

// Accept undoes Refuse.
func (p *port) Accept() error {
	listener, err := net.Listen("tcp", p.address)
	if err == nil {
		p.serve(listener)
	}
	return err
}

// Close stops the server permanently.
func (p *port) Close() {
	p.Refuse()
	for _, end := range p.reservation {
		_ = end.Close()
	}
}
