package httpapi

import (
	"maps"
	"net/http"

	"github.com/motlan/motlan/internal/destination"
)

// transportHeaders are those that net/http acts on, and finds only under their canonical names.
var transportHeaders = map[string]bool{
	"Accept-Encoding": true, "Connection": true, "Expect": true, "Trailer": true, "Upgrade": true,
}

// setHeader sets a header that the config names. Header holds it under its canonical name, so that overriding and
// Hash ignore letter case, and it is sent as typed.
func (r *Call) setHeader(typed, value string) {
	name := http.CanonicalHeaderKey(typed)
	r.Header[name] = []string{value}
	if name == typed || transportHeaders[name] {
		delete(r.typedNames, name)
		return
	}
	if r.typedNames == nil {
		r.typedNames = map[string]string{}
	}
	r.typedNames[name] = typed
}

// sentHeader returns the headers under the names that they are sent with. A credential replaces the header of its name.
func (r *Call) sentHeader(with destination.Credential) http.Header {
	header := make(http.Header, len(r.Header)+2)
	maps.Copy(header, r.Header)
	taken := http.CanonicalHeaderKey(with.Header)
	for name, typed := range r.typedNames {
		if delete(header, name); name != taken {
			header[typed] = r.Header[name]
		}
	}
	if with.Header != "" {
		delete(header, taken)
		header[with.Header] = []string{string(with.Value)}
	}
	return header
}

// wireHeader is sentHeader with what net/http needs beside it.
func (r *Call) wireHeader(with destination.Credential) http.Header {
	header := r.sentHeader(with)
	delete(header, "Accept-Encoding") // the transport unpacks a reply only if it asked for the packing itself
	if _, set := header["User-Agent"]; !set {
		header["User-Agent"] = []string{"Motlan"}
		if r.typedNames["User-Agent"] != "" {
			header["User-Agent"] = []string{""} // else net/http adds its own
		}
	}
	return header
}
