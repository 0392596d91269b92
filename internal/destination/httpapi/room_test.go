package httpapi

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/drivertest"
)

func TestLargeRepliesWaitForRoomAndGiveItBack(t *testing.T) {
	t.Parallel()
	const size = 100 << 10
	s := drivertest.Serve(t, drivertest.Answering(http.StatusOK, `{"text":"`+strings.Repeat("x", size)+`"}`))
	request, c := load(t, s.As("http"), "path: /slips").Prepare(t, "{}"), drivertest.NewClient(t)
	send := func(limit time.Duration) run.Reply {
		return c.Send(drivertest.Within(t, limit), request, destination.Credential{})
	}
	fill := func(id string) (rooms []*destination.Room) {
		for range 16 {
			rooms = append(rooms, c.Room(id))
			require.NoError(t, rooms[len(rooms)-1].Add(t.Context(), size))
		}
		return rooms
	}

	rooms := fill("neighbour")
	require.Equal(t, run.OK, send(drivertest.Patience).Outcome, "from the reserve")
	for _, room := range rooms {
		room.Release()
	}
	rooms = fill(request.To.ID)
	require.NotEqual(t, run.OK, send(200*time.Millisecond).Outcome)
	rooms[0].Release()
	var calls sync.WaitGroup
	for range 20 {
		calls.Go(func() { assert.Greater(t, len(send(drivertest.Patience).Result), size) })
	}
	calls.Wait()
}
