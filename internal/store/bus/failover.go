package bus

import (
	"context"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/retry"
)

const (
	// isolatedAfter is how long a server may get no heartbeat from its peers. They send one every second.
	isolatedAfter = 3 * time.Second
	checkEvery    = time.Second
)

// failOver moves to another server when this one is cut off from its cluster. Such a server
// still answers pings, so the client would stay with it, and store nothing, for as long as the cut lasts.
func (b *Bus) failOver(ctx context.Context, log zerolog.Logger) {
	for retry.Sleep(ctx, checkEvery) {
		reconnects := b.Conn.Stats().Reconnects
		if !b.seesQuorum(ctx) && ctx.Err() == nil && b.Conn.IsConnected() && b.Conn.Stats().Reconnects == reconnects {
			log.Warn().Str("server", b.Conn.ConnectedServerName()).Msg("this NATS server reaches no quorum; trying another")
			_ = b.Conn.ForceReconnect() // fails only once the connection is closed
		}
	}
}

// seesQuorum reports whether any stream has a leader that reaches a quorum. One stream may only be
// electing a leader, so the others are asked too, unless the first answers at once.
func (b *Bus) seesQuorum(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, isolatedAfter)
	defer cancel()
	streams := b.Streams()
	seen := make(chan struct{}, len(streams))
	for _, stream := range streams {
		go func() {
			if s, err := b.JS.Stream(ctx, stream.Name); err == nil && hasQuorum(s.CachedInfo().Cluster) {
				seen <- struct{}{}
			}
		}()
		select {
		case <-seen:
			return true
		case <-time.After(isolatedAfter / time.Duration(2*len(streams))):
		}
	}
	select {
	case <-seen:
		return true
	case <-ctx.Done():
		return false
	}
}

func hasQuorum(group *jetstream.ClusterInfo) bool {
	if group == nil || group.Leader == "" {
		return false
	}
	reachable := slices.DeleteFunc(slices.Clone(group.Replicas), func(peer *jetstream.PeerInfo) bool {
		return peer.Offline || peer.Active == 0 || peer.Active > isolatedAfter
	})
	return 2*(len(reachable)+1) > len(group.Replicas)+1
}
