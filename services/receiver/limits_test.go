package receiver

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/bus/bustest"
)

const tokenRequest = "POST /hooks/a/token HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer " + secret + "\r\n"

func TestIntakeCountsOneShopsSignedRequestsAndFollowsAReload(t *testing.T) {
	s := start(t, "", "intake: 1/h")
	require.Equal(t, http.StatusUnauthorized, s.do("/hooks/a/haravan", forged("haravan", "{}")).status)
	require.Equal(t, http.StatusOK, s.send("haravan", `{"id":1}`).status)
	require.Equal(t, http.StatusServiceUnavailable, s.send("sapo", `{"id":2}`).status)
	require.Equal(t, http.StatusOK, s.do("/hooks/b/token", signed("token", `{"id":3}`)).status)

	s.live.Set(load(t, "", "intake: 2/s", secret))
	for id := range 20 { // ten seconds' worth at once
		require.Equal(t, http.StatusOK, s.send("sapo", padded(id, 0)).status)
	}
}

func TestSlowClientsAreCutOff(t *testing.T) {
	c := load(t, "", "", secret)
	b := bustest.Open(t, c)
	_, err := io.ReadAll(startOn(t, b, c, timeouts{100 * time.Millisecond, long}).open(tokenRequest))
	require.NoError(t, err, "the server hangs up on headers that never end")

	s := startOn(t, b, c, timeouts{long, 100 * time.Millisecond})
	require.Equal(t, http.StatusRequestTimeout, statusOn(t, s.open(tokenRequest+"Content-Length: 9\r\n\r\n{}")))
	require.Zero(t, s.count(bus.Events))
}

func TestHugeHeadersAndHalfABodyAreRefused(t *testing.T) {
	s := start(t, "", "")
	huge := s.open(tokenRequest + "X-Pad: " + strings.Repeat("x", 2*maxHeaderBytes) + "\r\n\r\n")
	require.Equal(t, http.StatusRequestHeaderFieldsTooLarge, statusOn(t, huge))

	half := s.open(tokenRequest + "Content-Length: 9\r\n\r\n{}")
	require.NoError(t, half.(*net.TCPConn).CloseWrite())
	require.Equal(t, http.StatusBadRequest, statusOn(t, half))
	require.Zero(t, s.count(bus.Events))
}

func TestBodiesInMemoryAreBoundedAndLeaveRoomForSmallOnesAndForANeighbour(t *testing.T) {
	b := newBodies()
	var releases []func()
	hold := func(shop string, size int) bool {
		request := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(strings.Repeat("x", size)))
		_, release, refused := b.read(httptest.NewRecorder(), request, shop, size)
		if refused != nil {
			require.Equal(t, &tooBusy, refused)
			release()
			return false
		}
		releases = append(releases, release)
		return true
	}
	const large, larges = smallBody + 1<<20, sharedBodies >> 20
	fill := func() {
		for range larges {
			require.True(t, hold("a", large))
		}
		require.False(t, hold("a", large))
		for range sharedBodies/smallBody - larges {
			require.True(t, hold("a", smallBody))
		}
		require.False(t, hold("a", 1))
	}
	fill()
	require.True(t, hold("b", 1))
	require.True(t, hold("b", 2<<20))
	for _, release := range releases {
		release()
	}
	fill()
}

func TestStoppingFinishesARequestInProgress(t *testing.T) {
	s := start(t, "", "")
	conn := s.open(tokenRequest + "Expect: 100-continue\r\nContent-Length: 2\r\n\r\n")
	require.Equal(t, http.StatusContinue, statusOn(t, conn))
	go s.stop()
	require.Eventually(t, func() bool {
		probe, err := net.Dial("tcp", s.address)
		return err != nil || probe.Close() != nil
	}, long, tick, "the port closes")
	fmt.Fprint(conn, "{}")
	require.Equal(t, http.StatusOK, statusOn(t, conn))
	require.Equal(t, 1, s.count(bus.Events))
}

func TestIntakeStopsBeforeTheStoreIsFull(t *testing.T) {
	c := load(t, "nats: {max_storage: 1MiB}", "", secret)
	b := bustest.Open(t, c)
	s := startOn(t, b, c, timeouts{long, long})
	accepted := 0
	for ; s.send("haravan", padded(accepted, 20_000)).status == http.StatusOK; accepted++ {
		require.Less(t, accepted, 20, "each order also needs room in the ledger")
	}
	require.Greater(t, accepted, 8)
	require.Equal(t, accepted, s.count(bus.Events))

	s.stop()
	b.Close()
	s = startOn(t, bustest.Open(t, c), c, timeouts{long, long})
	a := s.send("haravan", `{"id":"next"}`)
	require.Equal(t, http.StatusServiceUnavailable, a.status)
	require.Contains(t, a.text, "nearly full")
	require.Equal(t, http.StatusServiceUnavailable, s.get("/readyz").status)
	require.Contains(t, s.log.String(), `"limited_by":"nats.max_storage"`)

	gets := func(status int) func() bool {
		return func() bool { return s.send("haravan", `{"id":"next"}`).status == status }
	}
	s.live.Set(load(t, "nats: {max_storage: 1GiB}", "", secret))
	require.Eventually(t, gets(http.StatusOK), long, tick, "with a higher limit")
	s.live.Set(c)
	require.Eventually(t, gets(http.StatusServiceUnavailable), long, tick)
	require.NoError(t, s.stream(bus.Events).Purge(t.Context()))
	require.Eventually(t, gets(http.StatusOK), long, tick, "once old events are trimmed")
}
