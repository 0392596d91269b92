package bus

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/rs/zerolog"
)

const maxVarz = 1 << 20

// checkDurability warns of settings under which an outside server could lose what it has acknowledged.
// A server tells whether it syncs
// only on its monitoring port and to its system account, never to a client such as this one.
func (b *Bus) checkDurability(ctx context.Context, log zerolog.Logger) {
	if b.Conn.ConnectedClusterName() != "" && b.Settings.Replicas < 3 {
		log.Warn().Msgf("nats.replicas is %d on a cluster, so intake stops when a machine is lost; set it to 3",
			b.Settings.Replicas)
	}
	if len(b.Settings.Monitoring) == 0 {
		log.Info().Msg("NATS does not tell a client whether it syncs every write: make sure that each server has " +
			"`sync_interval: always`, or list their monitoring URLs in nats.monitoring to have it checked")
	}
	var asking sync.WaitGroup
	for i, origin := range b.Settings.Monitoring {
		asking.Go(func() {
			switch varz, err := readVarz(ctx, origin); {
			case err != nil:
				log.Warn().Err(err).Msgf("cannot ask server %d of nats.monitoring whether it syncs every write", i+1)
			case !varz.JetStream.Config.SyncAlways:
				log.Warn().Msgf("the NATS server %s does not sync every write, so a power cut can lose orders "+
					"that were answered 200; set `sync_interval: always` in its jetstream block", varz.Name)
			}
		})
	}
	asking.Wait()
}

func readVarz(ctx context.Context, origin string) (varz server.Varz, err error) {
	defer func() {
		if quoting, ok := errors.AsType[*url.Error](err); ok {
			err = quoting.Err // the URL may hold a password
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(origin, "/")+"/varz", nil)
	if err != nil {
		return varz, err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return varz, err
	}
	defer response.Body.Close()
	if json.NewDecoder(io.LimitReader(response.Body, maxVarz)).Decode(&varz) != nil || varz.JetStream.Config == nil {
		return varz, errors.New("that is not the monitoring port of a JetStream server")
	}
	return varz, nil
}
