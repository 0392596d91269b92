package gate_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/gate"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func TestAShopsPauseAtAChannelIsItsOwn(t *testing.T) {
	hour := func(n int) time.Time { return time.Date(2027, 3, 1, n, 0, 0, 0, time.UTC) }
	channel := gate.Gate{Gate: new(pb.Gate), To: &config.Destination{ID: config.ChannelOwner + ".hub"}}
	hoa, mai := channel.For("hoa"), channel.For("mai")
	hoa.Pause("Lan", "", hour(1))
	require.Equal(t, []bool{true, false, false}, []bool{hoa.IsPaused(), mai.IsPaused(), channel.IsPaused()})

	channel.Pause("Ba", "", hour(2))
	hoa.Resume(hour(3))
	require.True(t, hoa.IsPaused(), "a shop cannot end the channel's pause")
	channel.Resume(hour(4))
	require.Equal(t, 3*time.Hour, hoa.Waited(hour(0), hour(6)), "the hour under both counts once")
	require.Equal(t, 4*time.Hour, mai.Waited(hour(0), hour(6)))
}
