package group

import (
	"testing"
	"testing/synctest"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"
)

func TestOnAClusterALostReplyHoldsUpNoLaterWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := StartOnCluster(t.Context(), Client{})
		go func() {
			_, _ = g.Store(t.Context(), &nats.Msg{}, "lost", func() (Ack, error) {
				<-t.Context().Done()
				return Ack{}, t.Context().Err()
			})
		}()
		synctest.Wait()
		ack, err := g.Store(t.Context(), &nats.Msg{}, "next", func() (Ack, error) { return Ack{Sequence: 7}, nil })
		require.NoError(t, err)
		require.EqualValues(t, 7, ack.Sequence)
	})
}
