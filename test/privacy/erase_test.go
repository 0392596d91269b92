package privacy

import (
	"compress/gzip"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/test/internal/rig"
)

const erasable = `
version: 1
watchdog: {every: 200ms}
templates:
  base:
    sources: {forms: {platform: token, secrets: ["${SECRET}"], event: .type, records: ".orders[]"}}
    destinations: {kho: {type: http, url: "${ECHO}"}, books: {type: http, url: "${WAREHOUSE}"}}
    flows: [slip]
shops:
  hoa: {extends: base}
flows:
  slip:
    on: {source: forms, events: [order], updates: [edit]}
    key: .so
    steps:
      - {name: member, when: .cccd != null, to: kho, path: /members, once: .cccd, body: {for: .f5}}
      - {name: card, when: .cccd != null, to: books, path: /cards, once: .cccd, body: {order: .cccd}}
      - name: book
        to: books
        path: /slips
        body: {order: .so, ref: '.ref // "none"', for: .f5}
        amend: {path: /edits, body: {order: .so, ref: '"\($sent.ref) to \(.ref // "none")"'}}
      - {name: refuse, when: .refused == true, to: kho, path: /refuse, body: .}
`

func batch(kind string, orders ...any) map[string]any {
	return map[string]any{"type": kind, "orders": orders}
}

func otherBuyer(number, ref string) map[string]any {
	return map[string]any{"so": number, "ref": ref, "f5": "Lê Other", "phone": "0911222333"}
}

// plantedBytes leaves out what random bytes could spell, as three letters can.
var plantedBytes = regexp.MustCompile(`(?i)zyx(na|ship|street)|903[ .]?77[ .]?1[ .]?1[ .]?22|` + citizen)

// holders lists the files under data_dir, and the streams of a new backup, that hold a planted value.
func holders(t *testing.T, site *rig.Site) (found []string) {
	require.NoError(t, filepath.WalkDir(filepath.Join(site.Dir, "data"), func(path string, _ fs.DirEntry, _ error) error {
		if data, _ := os.ReadFile(path); plantedBytes.Match(data) { // the server may have just removed it
			found = append(found, path)
		}
		return nil
	}))
	path := filepath.Join(t.TempDir(), "backup")
	site.MustRun("backup", path)
	file, err := os.Open(path)
	require.NoError(t, err)
	defer file.Close()
	text, err := gzip.NewReader(file)
	require.NoError(t, err)
	for lines := json.NewDecoder(text); lines.More(); {
		var line struct {
			Message struct {
				Subject      string
				Header, Data []byte
			}
		}
		require.NoError(t, lines.Decode(&line))
		var kept struct{ Body []byte } // an event in META
		_ = json.Unmarshal(line.Message.Data, &kept)
		if m := line.Message; plantedBytes.Match(m.Header) || plantedBytes.Match(m.Data) || plantedBytes.Match(kept.Body) {
			found = append(found, "backup: "+m.Subject)
		}
	}
	return found
}

func erase(t *testing.T, site *rig.Site, args ...string) (erased api.Erased) {
	require.NoError(t, json.Unmarshal([]byte(site.MustRun(append([]string{"erase", "--json"}, args...)...)), &erased))
	return erased
}

func TestEraseTakesOneBuyerOutOfEveryFile(t *testing.T) {
	t.Parallel()
	site := rig.New(t, erasable)
	site.Env = append(site.Env, "ECHO="+echo(t))
	server := site.Serve()
	mixed, refused := batch("order", otherBuyer("DH-1", "a"), form("order", "DH-2"), otherBuyer("DH-3", "a")), form("order", "DH-4")
	refused["refused"] = true
	post(t, server, "hoa/forms", rig.Secret, mixed)
	site.AwaitRuns("state=done", 3)
	post(t, server, "hoa/forms", rig.Secret, batch("order", refused))
	post(t, server, "hoa/forms", rig.Secret, batch("edit", map[string]any{"so": "DH-2", "f5": buyer, "cccd": citizen})) // only its key says whose
	post(t, server, "hoa/forms", rig.Secret, batch("edit", form("edit", "DH-5")))                                       // held for its order
	post(t, server, "hoa/forms", rig.Secret, batch("no flow takes this", form("order", "DH-6")))
	post(t, server, "hoa/forms", "wrong", mixed)
	site.AwaitState("DH-4", "dead")
	site.AwaitIdle()
	site.Await("the refused request", func() bool { return len(site.Messages("REJECTED")) == 1 })

	for _, args := range [][]string{{"--match", "090", "--yes"}, {"--match", phone}, {"--yes"}} {
		_, err := site.Motlan(append([]string{"erase", "hoa"}, args...)...)
		require.Error(t, err, args)
	}
	assert.Zero(t, erase(t, site, "hoa", "--match", "yxna@example.vn", "--dry-run").Runs, "an email matches only whole")
	planned := erase(t, site, "hoa", "--match", "zyxna@example.vn", "--dry-run")
	require.Contains(t, strings.Join(holders(t, site), " "), "backup: $KV.RUNS", "nothing is erased yet")

	erased := erase(t, site, "hoa", "--match", "+84 903-771-122", "--yes")
	for _, e := range []api.Erased{planned, erased} {
		assert.Equal(t, []int{2, 1, 5, 1, 1}, []int{e.Runs, e.Unfinished, e.Events, e.Batches, e.Refused})
	}
	assert.Empty(t, holders(t, site))
	assert.Empty(t, marksIn(server.Log()))
	assert.Empty(t, server.Logged("work has stopped"))
	server.Kill()
	server = site.Serve()
	assert.Empty(t, holders(t, site))
	assert.NotContains(t, site.Get("/losses"), "found_at")
	assert.Empty(t, site.Inbox())

	assert.Contains(t, site.Post("/runs/"+site.AwaitState("DH-3", "done").ID+"/reveal", "{}"), "0911222333")
	post(t, server, "hoa/forms", rig.Secret, mixed)
	post(t, server, "hoa/forms", rig.Secret, batch("order", refused))
	post(t, server, "hoa/forms", rig.Secret, batch("edit", otherBuyer("DH-3", "b")))
	site.Await("the other buyer's amendment", func() bool { return len(site.Warehouse.Slips("edits", "DH-3")) == 1 })
	site.AwaitIdle()
	assert.Equal(t, "a to b", site.Warehouse.Slips("edits", "DH-3")[0].Ref)
	assert.Len(t, site.Warehouse.Slips("slips", ""), 4)
	assert.Empty(t, site.Inbox())
	assert.Empty(t, marksIn(strings.Join(site.Messages("KV_RUNS"), "\n")), "a resend brings nothing back into a run")

	post(t, server, "hoa/forms", rig.Secret, batch("order", form("order", "DH-7")))
	site.AwaitState("DH-7", "done")
	assert.Len(t, site.Warehouse.Slips("cards", ""), 1, "a `once` value stays written")
}

func TestEraseTakesAllOfARemovedShop(t *testing.T) {
	t.Parallel()
	site := rig.New(t, erasable)
	site.Configure("shops: {lan: {extends: base}}")
	site.Env = append(site.Env, "ECHO="+echo(t))
	server := site.Serve()
	post(t, server, "lan/forms", rig.Secret, batch("order", form("order", "DH-1")))
	post(t, server, "hoa/forms", rig.Secret, batch("order", otherBuyer("DH-2", "a")))
	site.AwaitRuns("state=done", 2)
	site.AwaitIdle()
	site.Configure()
	site.Post("/reload", `{"force": true}`)
	require.NotEmpty(t, holders(t, site))

	_, err := site.Motlan("erase", "never", "--all", "--yes")
	require.Error(t, err)
	assert.Equal(t, 1, erase(t, site, "lan", "--all", "--yes").Runs)
	assert.Empty(t, holders(t, site))
	assert.Len(t, site.Messages("EVENTS"), 1)
	assert.Contains(t, site.Post("/runs/"+site.AwaitState("DH-2", "done").ID+"/reveal", "{}"), "0911222333")
	assert.NotContains(t, site.Get("/losses"), "found_at")
}
