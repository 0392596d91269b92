package receiver

import (
	"bufio"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/bus/bustest"
)

func TestAnEventIsStoredOnceAndAnswered(t *testing.T) {
	s := start(t, "", "")
	const body = `{"id": 8202522731445525543}`
	first, again := s.send("haravan", body), s.do("/hooks/a/haravan/", signed("haravan", body))
	require.JSONEq(t, `{"event":"`+first.Event+`","duplicate":false}`, first.text)
	require.JSONEq(t, `{"event":"`+first.Event+`","duplicate":true}`, again.text)
	require.Equal(t, 1, s.count(bus.Events))

	event, err := s.bus.Event(t.Context(), 1)
	require.NoError(t, err)
	require.Equal(t, []string{first.Event, "a", "haravan", "orders/create", body},
		[]string{event.ID, event.Shop, event.Source, event.Type, string(event.Body)})
	require.Equal(t, http.StatusOK, s.get("/healthz").status)
	require.Equal(t, http.StatusOK, s.get("/readyz").status)
}

func TestFiftyCopiesOverTwoReceiversAndARestartAreOneEvent(t *testing.T) {
	c := load(t, "", "", secret)
	b := bustest.Open(t, c)
	sites := []*site{startOn(t, b, c, timeouts{long, long}), startOn(t, b, c, timeouts{long, long})}
	var fresh, copies atomic.Int32
	var senders sync.WaitGroup
	for i := range 50 {
		senders.Go(func() {
			if a := sites[i%2].send("haravan", `{"id":1}`); a.Duplicate {
				copies.Add(1)
			} else if a.status == http.StatusOK {
				fresh.Add(1)
			}
		})
	}
	senders.Wait()
	require.Equal(t, []int32{1, 49}, []int32{fresh.Load(), copies.Load()})

	sites[0].stop()
	sites[1].stop()
	b.Close()
	require.True(t, startOn(t, bustest.Open(t, c), c, timeouts{long, long}).send("haravan", `{"id":1}`).Duplicate)
}

func TestASignedBodyIsStoredWhateverItHolds(t *testing.T) {
	s := start(t, "", "")
	for _, body := range []string{"", "null", "[]", "{", "\xff\x00"} {
		require.Equal(t, http.StatusOK, s.send("haravan", body).status, body)
	}
	require.Equal(t, 5, s.count(bus.Events))
}

func TestRefusalsAndThePlatformsThatDiffer(t *testing.T) {
	s := start(t, "server: {max_body: 4KiB}", "")
	statuses := func(name string) []int {
		path, gzipped, put := "/hooks/a/"+name, signed(name, "{}"), signed(name, "{}")
		gzipped.Header.Set("Content-Encoding", "gzip")
		put.Method = http.MethodPut
		return []int{
			s.do(path, forged(name, "{}")).status, s.send(name, padded(1, 4096)).status,
			s.do(path, gzipped).status, s.do(path, put).status,
		}
	}
	require.Equal(t, []int{401, 413, 415, 405}, statuses("haravan"))
	require.Equal(t, []int{503, 503, 503, 503}, statuses("kiotviet"))
	require.Equal(t, []int{200, 413, 415, 405}, statuses("zalo"))
	for _, path := range []string{"/hooks/a/none", "/hooks/none/haravan", "/hooks/a", "/hooks/a/%2A"} {
		require.Equal(t, http.StatusNotFound, s.do(path, signed("haravan", "{}")).status, path)
	}

	const chunked = "POST /hooks/a/haravan HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n1001\r\n"
	require.Equal(t, http.StatusRequestEntityTooLarge, statusOn(t, s.open(chunked+padded(1, 4096)[:4097]+"\r\n0\r\n\r\n")))
	require.Zero(t, s.count(bus.Events))
	require.Equal(t, http.StatusOK, s.send("haravan", padded(1, 4096)[:4096]).status)
}

func statusOn(t *testing.T, conn net.Conn) int {
	t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(t, err)
	defer response.Body.Close()
	return response.StatusCode
}

func TestReceiptsThatKeepASubscription(t *testing.T) {
	s := start(t, "", "")
	require.Contains(t, s.send("sepay", `{"id":1}`).text, `"success":true`)
	require.Contains(t, s.send("misa", `{"data":"[]"}`).text, `"Success":true`)
}

func TestTwoWooCommerceOrdersMayShareADeliveryID(t *testing.T) {
	s := start(t, "", "")
	for _, body := range []string{`{"id":1}`, `{"id":2}`} {
		request := signed("woocommerce", body)
		request.Header.Set("X-WC-Webhook-Delivery-ID", "one-second")
		require.False(t, s.do("/hooks/a/woocommerce", request).Duplicate)
	}
	require.Equal(t, 2, s.count(bus.Events))
}

func TestAChallengeComesBackAsInertText(t *testing.T) {
	s := start(t, "", "")
	a := s.get("/hooks/a/haravan?hub.verify_token=" + secret + "&hub.challenge=%3Cscript%3E")
	require.Equal(t, []string{"<script>", "text/plain; charset=utf-8", "nosniff"},
		[]string{a.text, a.header.Get("Content-Type"), a.header.Get("X-Content-Type-Options")})
	require.Equal(t, http.StatusUnauthorized, s.get("/hooks/a/haravan?hub.verify_token=x&hub.challenge=1").status)
	require.Zero(t, s.count(bus.Events))
	require.NotContains(t, s.log.String(), secret)
}

func TestARenamedShopKeepsItsURLAndItsEvents(t *testing.T) {
	s := start(t, "", "")
	s.send("haravan", `{"id":1}`)
	s.live.Set(configtest.Load(t, `
version: 1
shops:
  c: {renamed_from: a, sources: {haravan: {platform: haravan, secrets: [`+secret+`]}}}`))
	require.True(t, s.do("/hooks/c/haravan", signed("haravan", `{"id":1}`)).Duplicate)
	require.True(t, s.send("haravan", `{"id":1}`).Duplicate)
}

func TestNoAnswerFromTheStoreIs503(t *testing.T) {
	s := start(t, "", "")
	require.Equal(t, http.StatusOK, s.send("haravan", `{"id":1}`).status)
	require.NoError(t, s.bus.JS.DeleteStream(t.Context(), bus.Events))
	_, err := s.bus.Conn.Subscribe("motlan.events.>", func(*nats.Msg) {})
	require.NoError(t, err)
	require.Equal(t, http.StatusServiceUnavailable, s.send("haravan", `{"id":2}`).status)

	s.bus.Close()
	a := s.send("haravan", `{"id":3}`)
	require.Equal(t, http.StatusServiceUnavailable, a.status)
	require.NotEmpty(t, a.header.Get("Retry-After"))
	require.Equal(t, http.StatusServiceUnavailable, s.get("/readyz").status)
	require.Equal(t, http.StatusOK, s.get("/healthz").status)
}

func TestAWrongURLIsLoggedAndDoesNotEndAKiotVietSubscription(t *testing.T) {
	s := start(t, "", "")
	for _, path := range []string{"/hooks/a/none", "/hooks/none/kiotviet", "/hooks/a", "/", "/hooks/a/kiotviet/" + secret} {
		require.Equal(t, http.StatusServiceUnavailable, s.do(path, signed("kiotviet", "{}")).status, path)
	}
	github := signed("github", "{}")
	github.Header.Set("X-Hub-Signature", "sha1=00") // it sends this one too
	require.Equal(t, http.StatusNotFound, s.do("/hooks/a/none", github).status)
	require.Regexp(t, `"shop":"a".*no such source`, s.log.String())
	require.NotContains(t, s.log.String(), secret)
}
