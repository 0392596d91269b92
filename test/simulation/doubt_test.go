package simulation

import (
	"encoding/json"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func TestAWriteThatLandsLongAfterAnEarlyResetIsFound(t *testing.T) {
	oneWrite(t, "", withLookup, func(_ *testing.T, w *world) {
		w.remote.decide = func(request *destination.Request, _ write) fate {
			return map[bool]fate{true: works, false: resetsAndCommits(timeout + settle - time.Second)}[request.Lookup]
		}
		w.admit(1)
		time.Sleep(time.Hour)
		w.requireEachWrittenOnce(time.Minute)
	})
}

func TestAReplayWithAnotherRecordAsksAboutTheWriteAsItWasSent(t *testing.T) {
	c := configtest.Load(t, `
version: 1
shops:
  shop:
    sources: {web: {platform: token, secrets: [secret]}}
    destinations: {kho: {type: http, url: "http://kho.test", retry: {attempts: 1}}}
    flows: [flow]
flows:
  flow:
    on: {source: web}
    key: .id
    steps:
      - {name: store, to: kho, method: GET, path: '/store/\(.code)'}
      - name: slip
        to: kho
        path: '/slip/\(.code)?store=\($steps.store.id)'
        lookup: {path: '/slip/\(.code)?store=\($steps.store.id)', found: ., first: false}
`)
	for name, first := range map[string]fate{"it had landed": resets, "it had not": hangs} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w, mended := newWorld(t, c, 1), time.Now().Add(time.Hour)
				w.remote.decide = func(request *destination.Request, of write) fate {
					if of.step == "store" || time.Now().After(mended) {
						return works
					}
					return map[bool]fate{true: unavailable, false: first}[request.Lookup]
				}
				order := func(code string) run.Arrival {
					return w.flow.Classify(&pb.Input{EventSequence: 1}, map[string]any{"id": json.Number("1"), "code": code})
				}
				w.startWriter()
				w.ids = []string{order("old").RunID()}
				_, err := w.ledger.Admit(w.ctx, order("old"))
				require.NoError(t, err)
				time.Sleep(2 * time.Hour)
				_, err = w.ledger.Change(w.ctx, w.ids[0], run.Replay{Arrival: order("new"), Lookup: true}.Apply)
				require.NoError(t, err)

				require.True(t, w.await(time.Hour, w.allDone))
				asSent, corrected := w.remote.written(write{"slip", "old"}), w.remote.written(write{"slip", "new"})
				require.Equal(t, map[bool][]int{true: {1, 0}, false: {0, 1}}[first.commits], []int{asSent, corrected})
				require.Equal(t, 1, w.remote.written(write{"store", "new"}), "the new record is read for")
			})
		})
	}
}
