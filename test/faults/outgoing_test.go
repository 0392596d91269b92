package faults_test

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

// A wiretap is a destination that keeps the bytes of all its requests, before net/http respells them.
type wiretap struct {
	net.Listener
	url string

	mu    sync.Mutex
	heard bytes.Buffer
}

type tappedConn struct {
	net.Conn
	copied io.Reader
}

func (c tappedConn) Read(p []byte) (int, error) { return c.copied.Read(p) }

func openWiretap(t *testing.T, handle http.HandlerFunc) *wiretap {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		handle(w, r)
	}))
	tap := &wiretap{Listener: server.Listener}
	server.Listener = tap
	server.Start()
	t.Cleanup(server.Close)
	tap.url = server.URL
	return tap
}

func (w *wiretap) Accept() (net.Conn, error) {
	conn, err := w.Listener.Accept()
	return tappedConn{conn, io.TeeReader(conn, w)}, err
}

func (w *wiretap) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.heard.Write(p)
}

func (w *wiretap) String() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.heard.String()
}

func sayJSON(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, body)
	}
}

const awkwardName = `Lê & "An" <b>`

// awkwardOrder starts the flow that flowsByNote names note.
func awkwardOrder(id int, note string) standin.Webhook {
	return standin.Webhook{Topic: "orders/create", Body: fmt.Appendf(nil,
		`{"id": %d, "note": %q, "name": %q, "ref": " ", "skus": ["A", "B 1"], "lines": [{"sku": "A"}, {"sku": "B"}]}`,
		id, note, awkwardName)}
}

func TestRawAndQueryArriveAsMeant(t *testing.T) {
	t.Parallel()
	var asked []string
	kho := openOutsider(t, func(r *http.Request, _ string) (int, string) {
		if r.Method == http.MethodGet {
			asked = append(asked, r.URL.RawQuery)
			return http.StatusNonAuthoritativeInfo, `{"slips": []}`
		}
		asked = append(asked, r.URL.RawQuery+" "+r.Header.Get("Content-Type"))
		return http.StatusOK, `{}`
	})
	site := rig.New(t, rig.Shop, destinationLayer("kho", "url: %q", kho.URL), flowsByNote(map[string]string{
		"xml": `{name: slip, to: kho, query: {sku: .skus}, headers: {Content-Type: application/xml},
  raw: '<slip for="\(.name)"><name>\(.name)</name>\(.lines | map(@html "<sku>\(.sku)</sku>") | join(""))</slip>',
  lookup: {query: {order: .id, sku: .skus}, found: .slips}}`,
	}))
	site.Serve()
	site.Send(awkwardOrder(1, "xml"))
	site.AwaitState("1", "done")

	_, written := kho.seen()
	require.Len(t, written, 1)
	require.Equal(t, []string{"order=1&sku=A&sku=B%201", "sku=A&sku=B%201 application/xml"}, asked)
	var slip struct {
		For  string   `xml:"for,attr"`
		Name string   `xml:"name"`
		SKUs []string `xml:"sku"`
	}
	require.NoError(t, xml.Unmarshal([]byte(written[0]), &slip))
	require.Equal(t, []string{awkwardName, awkwardName, "A", "B"}, append([]string{slip.For, slip.Name}, slip.SKUs...))
}

func TestCheckRefusesARequestThatWouldBeGarbled(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, flowsByNote(map[string]string{
		"xml":  `{name: slip, to: kho, headers: {Content-Type: application/xml}, body: '"<a>\(.id)</a>"'}`,
		"list": `{name: slip, to: kho, path: '/slips?sku=\([.lines[].sku])'}`,
		"uri":  `{name: slip, to: kho, path: '/slips/\(@uri "a\(.id)")'}`,
	}))
	printed, err := site.Motlan("check")
	require.Error(t, err)
	for _, line := range []string{"raw: '<order>", "query: {sku:", "remove @uri"} {
		require.Contains(t, printed, line)
	}
}

func TestWhatGoesOnTheWire(t *testing.T) {
	t.Parallel()
	kho := openWiretap(t, sayJSON(`{"slips": [], "token": "a-token"}`))
	site := rig.New(t, rig.Shop,
		destinationLayer("kho", "url: %q", kho.url),
		destinationLayer("keyed", `type: http, url: %[1]q, headers: {appKey: old, x-branch: hue}, idempotency: {header: requestID},
  login: {url: "%[1]s/login", token: .token, header: accessToken}`, kho.url),
		flowsByNote(map[string]string{
			"headers": `{name: slip, to: keyed, path: /headers, headers: {APPkey: new}}`,
			"uri":     `{name: slip, to: kho, path: '/uri/\(.name | @uri)', lookup: {path: '/uri?name=\(.name | @uri)', found: .slips}}`,
			"form":    `{name: slip, to: kho, path: /form, form: {"lines[]": .lines}}`,
			"list":    `{name: slip, to: kho, path: '/stopped?sku=\(.skus)'}`,
			"text":    `{name: slip, to: kho, path: /stopped, headers: {Content-Type: text/plain}, body: .name}`,
			"blank":   `{name: slip, to: kho, path: /stopped, lookup: {path: '/stopped?order=\(.ref)', found: .slips}}`,
			"posted":  `{name: slip, to: kho, path: /stopped, lookup: {method: POST, path: /stopped, body: {order: .ref}, found: .slips}}`,
		}))
	site.Serve()

	const name = "L%C3%AA%20%26%20%22An%22%20%3Cb%3E"
	for i, c := range []struct {
		flow, state string
		want        []string // on the wire, or in the reason of a dead run
	}{
		{"headers", "done", []string{"\r\nAPPkey: new\r\n", "\r\nx-branch: hue\r\n", "\r\nrequestID: ", "\r\naccessToken: a-token\r\n"}},
		{"uri", "done", []string{"GET /uri?name=" + name + " ", "POST /uri/" + name + " "}},
		{"form", "done", []string{"\r\n\r\nlines%5B0%5D%5Bsku%5D=A&lines%5B1%5D%5Bsku%5D=B"}},
		{"list", "dead", []string{"query: {sku:"}},
		{"text", "dead", []string{"raw: '<order>"}},
		{"blank", "dead", []string{"is null or empty"}},
		{"posted", "dead", []string{"is null or empty"}},
	} {
		site.Send(awkwardOrder(i+1, c.flow))
		ended := awaitEnd(site, fmt.Sprint(i+1))
		t.Run(c.flow, func(t *testing.T) {
			require.Equal(t, c.state, ended.State, ended.Reason)
			for _, want := range c.want {
				require.Contains(t, kho.String()+ended.Reason, want)
			}
		})
	}
	require.NotContains(t, kho.String(), "/stopped")
	require.NotContains(t, kho.String(), ": old\r\n")
}

// awaitEnd waits until the run with this key is done, dead or closed.
func awaitEnd(site *rig.Site, key string) (ended rig.Run) {
	site.Await("the end of "+key, func() bool {
		for _, r := range site.Runs("key=" + url.QueryEscape(key)) {
			if r.State == "done" || r.State == "dead" || r.State == "closed" {
				ended = r
			}
		}
		return ended.ID != ""
	})
	return ended
}

func TestAReplyIsReadInItsCharset(t *testing.T) {
	t.Parallel()
	legacy := openWiretap(t, func(w http.ResponseWriter, r *http.Request) {
		reply := map[string][2]string{
			"/text":     {"text/plain", "CAF\xc9"},
			"/labelled": {"application/json", `"CAFÈ"`},
			"/json":     {"application/json", "{\"name\": \"CAF\xc9\"}"},
		}[r.URL.Path]
		w.Header().Set("Content-Type", reply[0]+"; charset=Windows-1252")
		fmt.Fprint(w, reply[1])
	})
	copying := func(path string) string {
		return `{name: read, to: legacy, method: GET, path: ` + path + `}, {name: slip, to: kho, path: /slips, body: {order: $steps.read}}`
	}
	site := rig.New(t, rig.Shop, destinationLayer("legacy", "type: http, url: %q, retry: {attempts: 1}, timeout: 2s, settle: 50ms", legacy.url),
		flowsByNote(map[string]string{
			"text": copying("/text"), "labelled": copying("/labelled"), "json": copying("/json"),
			"write": `{name: write, to: legacy, path: /json}`,
		}))
	site.Serve()
	for i, flow := range []string{"text", "labelled", "json", "write"} {
		site.Send(awkwardOrder(i+1, flow))
		if ended := awaitEnd(site, fmt.Sprint(i+1)); i >= 2 {
			require.Contains(t, ended.Reason, "charset Windows-1252 and is not UTF-8", flow)
		}
	}
	require.Equal(t, []string{`{"order":"CAFÉ"}`, `{"order":"CAFÈ"}`}, bodiesPosted(site))
}

// bodiesPosted lists what the site's warehouse was asked to write, oldest first.
func bodiesPosted(site *rig.Site) (bodies []string) {
	for _, r := range site.Warehouse.Requests() {
		if r.Method == http.MethodPost {
			bodies = append(bodies, r.Body)
		}
	}
	return bodies
}
