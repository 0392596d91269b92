package backup_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/store/backup"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/bus/bustest"
	"github.com/motlan/motlan/internal/store/datadir"
	"github.com/motlan/motlan/internal/store/kv"
)

func load(t *testing.T, nats string) *config.Config {
	return configtest.Load(t, `
version: 1
nats: {`+nats+`}
shops:
  hoa-my:
    sources: {web: {platform: haravan, secrets: [a-secret-of-some-length]}}
    destinations: {kho: {type: http, url: "https://kho.example.vn"}}
    flows: [slip]
flows:
  slip: {on: {source: web, events: [orders/create]}, key: .id, steps: [{name: slip, to: kho, path: /slips, body: .}]}
`)
}

func ownServer(t *testing.T) *config.Config { return load(t, `listen: "127.0.0.1:0"`) }

// serve opens an installation as `motlan serve` does.
func serve(t *testing.T, c *config.Config) *bus.Bus {
	unlock, err := datadir.Lock(c.Server.DataDir)
	require.NoError(t, err)
	t.Cleanup(func() { _ = unlock() })
	return bustest.Open(t, c)
}

func event(body []byte) bus.Event {
	return bus.Event{Shop: "hoa-my", Source: "web", Type: "đơn/mới", Body: body}
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

// filled returns a serving installation whose events are 2 to 5, of which the classifier has finished 2 and 3.
func filled(t *testing.T) (*config.Config, *bus.Bus) {
	c := ownServer(t)
	b := serve(t, c)
	for _, body := range [][]byte{[]byte("trimmed"), []byte("{}"), nil, noise(2 << 20), []byte("last")} {
		_, err := b.PublishEvent(t.Context(), event(body))
		require.NoError(t, err)
	}
	feed, err := b.Feed(t.Context())
	require.NoError(t, err)
	require.NoError(t, feed.Pull(t.Context(), 3, func(d bus.Delivery) { require.NoError(t, d.Ack()) }))
	require.Eventually(t, func() bool { n, _ := b.Classified(t.Context()); return n == 3 }, time.Minute, time.Millisecond)
	events, err := b.JS.Stream(t.Context(), bus.Events)
	require.NoError(t, err)
	require.NoError(t, events.DeleteMsg(t.Context(), 1))
	return c, b
}

func take(t *testing.T, c *config.Config) []byte {
	var file bytes.Buffer
	_, err := backup.Write(t.Context(), c, &file, zerolog.Nop())
	require.NoError(t, err)
	return file.Bytes()
}

func into(c *config.Config) backup.Options {
	return backup.Options{Config: c, DisableUsers: func(context.Context, *bus.Bus) (int, error) { return 0, nil }}
}

func restore(t *testing.T, c *config.Config, file []byte) error {
	_, err := backup.Restore(t.Context(), into(c), bytes.NewReader(file))
	return err
}

func requireSame(t *testing.T, old, restored *bus.Bus) {
	for sequence := uint64(2); sequence <= 5; sequence++ {
		want, err := old.Event(t.Context(), sequence)
		require.NoError(t, err)
		got, err := restored.Event(t.Context(), sequence)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	classified, err := restored.Classified(t.Context())
	require.NoError(t, err)
	require.EqualValues(t, 3, classified)
	again, err := restored.PublishEvent(t.Context(), event([]byte("last")))
	require.NoError(t, err)
	require.True(t, again.Duplicate)
	next, err := restored.PublishEvent(t.Context(), event([]byte("next")))
	require.NoError(t, err)
	require.EqualValues(t, 6, next.Sequence)
}

func TestARestoreKeepsSequencesTimesAndCursors(t *testing.T) {
	t.Parallel()
	c, old := filled(t)
	target := ownServer(t)
	require.NoError(t, restore(t, target, take(t, c)))
	second := ownServer(t)
	require.NoError(t, restore(t, second, take(t, target)), "a stopped installation can be backed up too")
	requireSame(t, old, serve(t, second))
}

func TestARestoreFromAStreamLeavesNoCopyBehind(t *testing.T) {
	t.Parallel()
	c, old := filled(t)
	file, target := take(t, c), ownServer(t)
	restore := func(spooled io.ReadSeeker) error {
		_, err := backup.Restore(t.Context(), into(target), spooled)
		return err
	}
	err := backup.Spool(into(target).Config, bytes.NewBuffer(file[:len(file)/2]), restore)
	require.ErrorContains(t, err, "cut short")
	err = backup.Spool(into(target).Config, bytes.NewBuffer(file), restore)
	require.NoError(t, err)
	copies, err := filepath.Glob(filepath.Join(target.Server.DataDir, "*.partial"))
	require.NoError(t, err)
	require.Empty(t, copies)
	requireSame(t, old, serve(t, target))
}

func TestABackupMovesToAClusterThatThenSurvivesItsLeader(t *testing.T) {
	t.Parallel()
	c, old := filled(t)
	cluster := bustest.NewCluster(t, 3)
	target := load(t, fmt.Sprintf("url: %q, replicas: 3", cluster.URL()))
	require.NoError(t, restore(t, target, take(t, c)))
	back := ownServer(t)
	require.NoError(t, restore(t, back, take(t, target)))
	requireSame(t, old, serve(t, back))

	for _, node := range cluster.Nodes {
		if node.JetStreamIsStreamLeader("$G", bus.Events) {
			node.Shutdown()
			break
		}
	}
	moved := bustest.Open(t, target)
	require.Eventually(t, func() bool { _, err := moved.Classified(t.Context()); return err == nil }, time.Minute, time.Millisecond)
	requireSame(t, old, moved)
}

func TestNoKeyIsMissedForChangingDuringABackup(t *testing.T) {
	t.Parallel()
	const keys, size = 200, 200 << 10 // more than the backup reads ahead
	c := ownServer(t)
	b := serve(t, c)
	bucket, err := b.JS.KeyValue(t.Context(), string(bus.Tokens))
	require.NoError(t, err)
	for key := range keys {
		_, err := bucket.Put(t.Context(), fmt.Sprint(key), make([]byte, size))
		require.NoError(t, err)
	}
	changing, stop := context.WithCancel(t.Context())
	var changer errgroup.Group
	changer.Go(func() (err error) {
		for n := 0; err == nil && changing.Err() == nil; n++ {
			_, err = bucket.PutString(t.Context(), fmt.Sprint(keys-1-n%keys), "changed")
		}
		return err
	})
	file := take(t, c)
	stop()
	require.NoError(t, changer.Wait())

	target := ownServer(t)
	require.NoError(t, restore(t, target, file))
	tokens, err := serve(t, target).JS.Stream(t.Context(), bus.Tokens.Stream())
	require.NoError(t, err)
	require.EqualValues(t, keys, tokens.CachedInfo().State.NumSubjects)
	require.EqualValues(t, keys, tokens.CachedInfo().State.Msgs)
}

func rewritten(t *testing.T, file []byte, old, replacement string) []byte {
	unpacked, err := gzip.NewReader(bytes.NewReader(file))
	require.NoError(t, err)
	text, err := io.ReadAll(unpacked)
	require.NoError(t, err)
	var out bytes.Buffer
	packed := gzip.NewWriter(&out)
	_, err = io.WriteString(packed, strings.ReplaceAll(string(text), old, replacement))
	require.NoError(t, errors.Join(err, packed.Close()))
	return out.Bytes()
}

func TestABadFileIsRefusedBeforeAnythingIsChanged(t *testing.T) {
	t.Parallel()
	c, _ := filled(t)
	file := take(t, c)
	flipped := bytes.Clone(file)
	flipped[len(file)/2] ^= 1
	for name, test := range map[string]struct {
		file []byte
		want string
	}{
		"empty":        {nil, "not a file that"},
		"text":         {[]byte("version: 1\n"), "not a file that"},
		"other gzip":   {rewritten(t, file, "motlan_backup", "other"), "not a file that"},
		"cut early":    {file[:20], "cut short"},
		"cut in half":  {file[:len(file)/2], "cut short"},
		"one byte cut": {file[:len(file)-1], "cut short"},
		"a bit wrong":  {flipped, "damaged"},
		"newer layout": {rewritten(t, file, `"version":1`, `"version":99`), "newer Motlan"},
		"newer format": {rewritten(t, file, fmt.Sprint(`"format":`, kv.Format), `"format":999`), "newer Motlan"},
	} {
		target := ownServer(t)
		require.ErrorContains(t, restore(t, target, test.file), test.want, name)
		require.NoDirExists(t, target.Server.DataDir, name)
	}
	require.ErrorContains(t, restore(t, ownServer(t), rewritten(t, file, bus.Verdicts, "NOVELTY")), "newer Motlan")
}

func TestOnlyAnEmptyStoppedInstallationIsRestoredTo(t *testing.T) {
	t.Parallel()
	c, _ := filled(t)
	file := take(t, c)
	require.ErrorContains(t, restore(t, c, file), "stop it first")

	target := load(t, fmt.Sprintf("url: %q", bustest.Outside(t, nil).ClientURL()))
	idle := bustest.Open(t, target)
	require.ErrorContains(t, restore(t, target, file), "stop every service first")
	idle.Close()
	require.NoError(t, restore(t, target, file))
	require.ErrorContains(t, restore(t, target, file), "not empty")
}

// A failingFile breaks off after so many bytes, over all its readings.
type failingFile struct {
	io.ReadSeeker
	left int
}

func (f *failingFile) Read(p []byte) (int, error) {
	if f.left < 0 {
		return 0, io.ErrUnexpectedEOF
	}
	n, err := f.ReadSeeker.Read(p)
	f.left -= n
	return n, err
}

func TestARestoreThatWasCutShortBarsAStartAndCanBeRepeated(t *testing.T) {
	t.Parallel()
	c, old := filled(t)
	file, target := take(t, c), ownServer(t)
	_, err := backup.Restore(t.Context(), into(target), &failingFile{bytes.NewReader(file), len(file) * 3 / 2})
	require.ErrorContains(t, err, "run it again")
	_, err = bus.Open(t.Context(), target, zerolog.Nop())
	require.ErrorContains(t, err, "run `motlan restore` again")
	require.NoError(t, restore(t, target, file))
	requireSame(t, old, serve(t, target))
}

// A stallingFile calls stall once, after so many bytes over all its readings.
type stallingFile struct {
	io.ReadSeeker
	left  int
	stall func()
}

func (f *stallingFile) Read(p []byte) (int, error) {
	n, err := f.ReadSeeker.Read(p)
	if f.left -= n; f.left < 0 && f.left+n >= 0 {
		f.stall()
	}
	return n, err
}

func TestAStreamThatTheServerGaveUpIsRestoredAgain(t *testing.T) {
	t.Parallel()
	const keys, size = 10, 100 << 10
	c, old := filled(t)
	bucket, err := old.JS.KeyValue(t.Context(), string(bus.Tokens))
	require.NoError(t, err)
	for key := range keys {
		_, err := bucket.Put(t.Context(), fmt.Sprint(key), noise(size))
		require.NoError(t, err)
	}
	file := take(t, c)
	for _, replicas := range []int{1, 3} {
		t.Run(fmt.Sprint(replicas, " replicas"), func(t *testing.T) {
			t.Parallel()
			var url string
			if replicas == 1 {
				url = bustest.Outside(t, nil).ClientURL()
			} else {
				url = bustest.NewCluster(t, replicas).URL()
			}
			conn, err := nats.Connect(url)
			require.NoError(t, err)
			defer conn.Close()
			ended, err := conn.SubscribeSync(server.JSAdvisoryStreamRestoreCompletePre + "." + bus.Tokens.Stream())
			require.NoError(t, err)

			// The file stalls in its second reading, in the middle of TOKENS, until the server has given up.
			var log bytes.Buffer
			o := into(load(t, fmt.Sprintf("url: %q, replicas: %d", url, replicas)))
			o.Log = zerolog.New(zerolog.SyncWriter(&log))
			_, err = backup.Restore(t.Context(), o, &stallingFile{bytes.NewReader(file), 2*len(file) - keys*size/2, func() {
				// An advisory may be lost. The server's limit is five seconds, and the log shows below that it gave up.
				_, _ = ended.NextMsg(15 * time.Second)
			}})
			require.NoError(t, err)
			require.Contains(t, log.String(), "trying again")

			restored := bustest.Open(t, o.Config)
			requireSame(t, old, restored)
			tokens, err := restored.JS.Stream(t.Context(), bus.Tokens.Stream())
			require.NoError(t, err)
			require.EqualValues(t, keys, tokens.CachedInfo().State.Msgs)
		})
	}
}

func TestSaveIsPrivateAndAFailureLeavesTheOldBackup(t *testing.T) {
	t.Parallel()
	c, _ := filled(t)
	path := filepath.Join(t.TempDir(), "motlan.backup")
	receipt, err := save(t, c, path)
	require.NoError(t, err)
	require.Equal(t, 4, receipt.Events)
	before, err := os.Stat(path)
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), before.Mode())

	_, err = save(t, ownServer(t), path)
	require.ErrorContains(t, err, "no Motlan has run in")
	files, err := filepath.Glob(path + "*")
	require.NoError(t, err)
	require.Equal(t, []string{path}, files)
	after, err := os.Stat(path)
	require.NoError(t, err)
	require.True(t, os.SameFile(before, after))
}

func save(t *testing.T, c *config.Config, path string) (backup.Receipt, error) {
	return backup.Save(path, func(w io.Writer) (backup.Receipt, error) { return backup.Write(t.Context(), c, w, zerolog.Nop()) })
}
