package baddays_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

var (
	damageSeeds = flag.Int("seeds", 8, "how many damaged stores to play")
	firstSeed   = flag.Int("first-seed", 1, "the seed of the first")
)

// The orders of a specimen: written, then waiting behind a pause, then not classified. The last come after the damage.
const lastWritten, lastPaused, lastAccepted, lastNew = 16, 20, 23, 26

// A specimen is a stopped store, with the messages that must outlast a start unless a loss is told.
type specimen struct {
	stop, dir string
	messages  map[string][]string
}

func newSpecimen(t *testing.T, stop string) specimen {
	site := rig.New(t, rig.Shop, quickChecks)
	p := site.Serve()
	site.MustRun("user", "add", "lan", "--role", "admin")
	site.SendOrders("hoa-my", 1, lastWritten)
	resend(site, 1, 3)
	site.RequireOnce(1, lastWritten)
	finished := site.Messages("KV_RUNS")
	site.MustRun("pause", "hoa-my", "kho")
	p.Stop()
	p = site.Serve()
	site.SendOrders("hoa-my", lastWritten+1, lastPaused)
	site.AwaitRuns("", lastPaused)
	stops[stop](p)
	p = site.Serve("receiver")
	site.SendOrders("hoa-my", lastPaused+1, lastAccepted)
	s := specimen{stop, filepath.Join(site.Dir, "data"), map[string][]string{"KV_RUNS": finished}}
	for _, stream := range []string{"EVENTS", "VERDICTS", "NOTICES", "KV_USERS", "KV_META"} {
		s.messages[stream] = slices.DeleteFunc(site.Messages(stream), func(data string) bool {
			return stream == "KV_META" && !strings.Contains(data, `"told"`) // the rest change
		})
	}
	stops[stop](p)
	return s
}

// damageAtRandom spoils one file, and says how. Two in three are blocks, where most of a store's bytes are.
func damageAtRandom(t *testing.T, dir string, random *rand.Rand) string {
	var files []string
	ending := []string{"KV_RUNS/msgs/1.blk", ".blk", ""}[random.IntN(3)]
	require.NoError(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		// The test itself signs in with the token.
		if err == nil && !info.IsDir() && info.Size() > 0 && strings.HasSuffix(filepath.ToSlash(path), ending) && info.Name() != "nats.token" {
			files = append(files, path)
		}
		return err
	}))
	path, how := files[random.IntN(len(files))], random.IntN(4)
	spoil(t, path, func(data []byte) []byte {
		switch at := random.IntN(len(data)); how {
		case 0:
			data[at] ^= 1 << random.IntN(8)
		case 1:
			clear(data[at/sector*sector : min((at/sector+1)*sector, len(data))])
		case 2:
			data = data[:at]
		}
		return data
	})
	if how == 3 {
		require.NoError(t, os.Remove(path))
	}
	return []string{"a flipped bit in ", "a zeroed sector in ", "a cut ", "no "}[how] + strings.TrimPrefix(path, dir)
}

func TestRandomDamage(t *testing.T) {
	t.Parallel()
	specimens := []specimen{newSpecimen(t, "kill -9"), newSpecimen(t, "clean stop")}
	for seed := *firstSeed; seed < *firstSeed+*damageSeeds; seed++ {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			t.Parallel()
			s, site := specimens[seed%2], rig.New(t, rig.Shop, quickChecks, quickDoubts)
			for id := 1; id <= lastWritten; id++ {
				status, _ := rig.MustFetch(t, http.MethodPost, site.Warehouse.URL+"/slips?order="+strconv.Itoa(id), "Accept", "*/*")
				require.Equal(t, http.StatusCreated, status)
			}
			dir := filepath.Join(site.Dir, "data")
			require.NoError(t, os.CopyFS(dir, os.DirFS(s.dir)))
			t.Logf("after %s, %s", s.stop, damageAtRandom(t, dir, rand.New(rand.NewPCG(uint64(seed), 0))))
			playDamaged(t, site, s)
		})
	}
}

// playDamaged asks more than that Motlan refuses or works: damage to one file is never a reason to refuse.
func playDamaged(t *testing.T, site *rig.Site, s specimen) {
	site.Serve()
	losses := lossesOf(t, site)
	t.Log("lost:", losses)
	isLost := func(stream string) bool {
		return slices.ContainsFunc(losses, func(l loss) bool { return l.Stream == stream })
	}
	for stream, messages := range s.messages {
		if !isLost(stream) && (stream != "VERDICTS" || !isLost("EVENTS")) { // retention removes a verdict that has no event
			require.Subset(t, site.Messages(stream), messages, "%s started as if whole", stream)
		}
	}
	for _, l := range losses {
		awaitTold(site, l.Stream)
	}
	site.AwaitClassified()
	require.Equal(t, lastWritten, rig.TotalSlips(site.Warehouse), "the pause holds")
	require.Contains(t, site.Post("/resume", "{}"), `"kho"`, "the pause holds")
	sendYounger(site, lastAccepted+1, lastNew)
	awaitWritten(site, lastAccepted+1, lastNew)
	if !isLost("EVENTS") {
		awaitWrittenOrAsked(site, isLost("KV_RUNS") || isLost("KV_META"))
	}
	resend(site, 1, lastAccepted)
	awaitWrittenOrAsked(site, isLost("KV_RUNS") || isLost("KV_META"))
	site.AwaitIdle()
	_, twice := rig.WrongCounts(site.Warehouse, 1, lastNew)
	require.Empty(t, twice, "orders with several slips")
}

// awaitWrittenOrAsked waits until each accepted order has its slip, or else is in the inbox if it may be.
func awaitWrittenOrAsked(site *rig.Site, mayAsk bool) {
	site.Await("each accepted order to be written, or left to a person", func() bool {
		unwritten, _ := rig.WrongCounts(site.Warehouse, 1, lastAccepted)
		var dead struct{ Runs []rig.Run }
		if mayAsk && len(unwritten) > 0 {
			_ = json.Unmarshal([]byte(site.Call(http.MethodGet, "/runs?state=dead&limit=200", "").Body), &dead) // the index may be rebuilding
		}
		return !slices.ContainsFunc(unwritten, func(id int) bool {
			return !slices.ContainsFunc(dead.Runs, func(r rig.Run) bool { return r.Key == strconv.Itoa(id) })
		})
	})
}
