package index_test

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/bus/bustest"
	"github.com/motlan/motlan/internal/store/index"
	"github.com/motlan/motlan/internal/store/integrity"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

var epoch = time.Date(2027, 3, 1, 8, 0, 0, 0, time.UTC)

type fixture struct {
	testing.TB
	*index.Index
	config *config.Config
	bus    *bus.Bus
	ledger *ledger.Ledger
	opened int
	log    bytes.Buffer // read only after stop
	stop   func()
}

func setUp(tb testing.TB) *fixture {
	f := &fixture{TB: tb, config: &config.Config{
		Server: config.Server{DataDir: filepath.Join(tb.TempDir(), "dữ liệu? #1")}, NATS: config.NATS{Replicas: 1},
	}}
	f.startServer()
	f.follow()
	return f
}

func (f *fixture) startServer() {
	var err error
	f.bus = bustest.Open(f, f.config)
	f.ledger, err = ledger.Open(f.Context(), f.bus, config.NewLive(f.config))
	require.NoError(f, err)
}

func (f *fixture) follow() {
	x, err := index.Open(f.config.Server.DataDir)
	require.NoError(f, err)
	ctx, cancel := context.WithCancel(f.Context())
	done := make(chan error)
	go func() { done <- x.Follow(ctx, f.bus, zerolog.New(&f.log)) }()
	f.Index, f.stop = x, sync.OnceFunc(func() {
		cancel()
		require.NoError(f, <-done)
		require.NoError(f, x.Close())
	})
	f.Cleanup(f.stop)
}

func (f *fixture) path() string { return filepath.Join(f.config.Server.DataDir, index.FileName) }

// open stores a new run, created a minute after the one before.
func (f *fixture) open(shop, key, label string) *ledger.Entry {
	f.opened++
	r, _ := run.Open(run.Arrival{
		Shop: shop, Flow: "slip", Plan: run.Plan{{Step: "write", Destination: "kho"}}, Label: label,
		Key: run.Key{Kind: run.PlainKey, Text: key}, Input: &pb.Input{Record: `{"note":"private"}`},
	}, epoch.Add(time.Duration(f.opened)*time.Minute))
	e := &ledger.Entry{Run: r}
	f.save(e)
	return e
}

func (f *fixture) save(e *ledger.Entry) { require.NoError(f, f.ledger.Save(f.Context(), e)) }

func (f *fixture) kill(e *ledger.Entry, class pb.Class) {
	run.Kill(e.Run, class, phrase.Verbatim("refused"), epoch)
	f.save(e)
}

func (f *fixture) catchUp() {
	require.Eventually(f, func() bool { return f.CatchUp(f.Context()) == nil }, time.Minute, time.Millisecond)
}

func (f *fixture) keys(filter index.RunFilter) []string {
	f.catchUp()
	rows, err := f.Runs(f.Context(), filter)
	require.NoError(f, err)
	var keys []string
	for _, row := range rows {
		keys = append(keys, row.Key)
	}
	return keys
}

func TestARowFollowsItsRun(t *testing.T) {
	f := setUp(t)
	e := f.open("hoa", "1", "#1")
	check := func(state pb.State, manual int) {
		f.catchUp()
		rows, err := f.Runs(t.Context(), index.RunFilter{})
		require.NoError(t, err)
		want := index.RunOf(e.Run, e.Revision)
		require.Len(t, rows, 1)
		require.Equal(t, want.Reason.String(), rows[0].Reason.String())
		want.Reason = rows[0].Reason // equal messages can differ in their caches
		require.Equal(t, want, rows[0])
		totals, err := f.Totals(t.Context())
		require.NoError(t, err)
		require.Equal(t, []index.Total{{Shop: "hoa", State: state, Runs: 1}}, totals)
		volumes, err := f.Volumes(t.Context(), epoch)
		require.NoError(t, err)
		require.Equal(t, []index.Volume{{Shop: "hoa", Runs: 1, Manual: manual}}, volumes)
	}
	check(run.New, 0)
	backlogs, err := f.Backlogs(t.Context())
	require.NoError(t, err)
	require.Equal(t, []index.Backlog{{Shop: "hoa", Destination: "kho", Runs: 1, Since: index.Time{Time: epoch.Add(time.Minute)}}}, backlogs)

	f.kill(e, run.ClassAuth)
	check(run.Dead, 1)
	require.NoError(t, run.Dismiss(e.Run, nil, run.Act{At: epoch}))
	f.save(e)
	check(run.Closed, 1)

	f.stop()
	data, err := os.ReadFile(f.path())
	require.NoError(t, err)
	require.NotContains(t, string(data), "private")
}

func TestDeletedAndUnreadableRunsAreLeftOut(t *testing.T) {
	f := setUp(t)
	deleted, purged := f.open("hoa", "1", ""), f.open("hoa", "2", "")
	require.Len(t, f.keys(index.RunFilter{}), 2)
	bucket, err := f.bus.JS.KeyValue(t.Context(), string(bus.Runs))
	require.NoError(t, err)
	require.NoError(t, bucket.Delete(t.Context(), run.LedgerKey(deleted.Id)))
	require.NoError(t, bucket.Purge(t.Context(), run.LedgerKey(purged.Id)))
	_, err = bucket.Put(t.Context(), "stray", []byte("not a run"))
	require.NoError(t, err)
	f.open("hoa", "3", "")
	require.Equal(t, []string{"3"}, f.keys(index.RunFilter{}))
	totals, err := f.Totals(t.Context())
	require.NoError(t, err)
	require.Equal(t, []index.Total{{Shop: "hoa", State: run.New, Runs: 1}}, totals)
}

func TestCatchUpEndsWhenTheNewestMessageIsGone(t *testing.T) {
	f := setUp(t)
	f.stop()
	gone := f.open("hoa", "1", "")
	stream, err := f.bus.JS.Stream(t.Context(), bus.Runs.Stream())
	require.NoError(t, err)
	require.NoError(t, stream.Purge(t.Context(), jetstream.WithPurgeSubject(bus.Runs.Subject(run.LedgerKey(gone.Id)))))
	f.follow()
	require.Empty(t, f.keys(index.RunFilter{}))
}

func TestCatchUpFailsWithoutNATS(t *testing.T) {
	f := setUp(t)
	f.bus.Conn.Close()
	require.ErrorIs(t, f.CatchUp(t.Context()), index.ErrBehind)
}

func TestARestartResumes(t *testing.T) {
	f := setUp(t)
	for i := range 3 {
		f.open("hoa", fmt.Sprint(i), "")
		require.Len(t, f.keys(index.RunFilter{}), i+1)
		f.stop()
		f.bus.Close()
		f.startServer()
		f.follow()
	}
	f.catchUp()
	f.stop()
	require.NotContains(t, f.log.String(), "rebuilding")
}

// The stream goes back and then forward again, so the stored position looks right.
func TestARowFromAWriteThatAPowerCutTookBackIsCorrected(t *testing.T) {
	f := setUp(t)
	store, before := filepath.Join(f.config.Server.DataDir, "nats"), filepath.Join(t.TempDir(), "nats")
	entry := f.open("hoa", "1", "")
	require.NoError(t, os.CopyFS(before, os.DirFS(store)))
	f.kill(entry, run.ClassBusiness)
	dead := index.RunFilter{State: run.Dead}
	require.Equal(t, []string{"1"}, f.keys(dead))
	f.stop()
	f.bus.Close()

	require.NoError(t, os.RemoveAll(store))
	require.NoError(t, os.Rename(before, store))
	f.startServer()
	again, err := f.ledger.Get(t.Context(), entry.Id)
	require.NoError(t, err)
	f.save(&again) // as the redo log has it stored
	f.follow()
	require.Empty(t, f.keys(dead))
	f.stop()
	require.NotContains(t, f.log.String(), "rebuilding")
}

func TestAFileThatCannotBeTrustedIsRebuilt(t *testing.T) {
	for name, spoil := range map[string]func(*fixture){
		"deleted":   func(f *fixture) { require.NoError(f, os.Remove(f.path())) },
		"no SQLite": func(f *fixture) { require.NoError(f, os.WriteFile(f.path(), []byte("a shopping list"), 0o600)) },
		"damaged behind its header": func(f *fixture) {
			data, err := os.ReadFile(f.path())
			require.NoError(f, err)
			copy(data[4096:], strings.Repeat("x", len(data)))
			require.NoError(f, os.WriteFile(f.path(), data, 0o600))
		},
		"another schema": func(f *fixture) {
			other := filepath.Join(f.TempDir(), "other.db")
			db, err := sql.Open("sqlite", other)
			require.NoError(f, err)
			_, err = db.Exec("CREATE TABLE runs (id); PRAGMA user_version = 7")
			require.NoError(f, err)
			require.NoError(f, db.Close())
			require.NoError(f, os.Rename(other, f.path()))
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.open("hoa", "1", "")
			f.catchUp()
			f.stop()
			spoil(f)
			f.follow()
			require.Equal(t, []string{"1"}, f.keys(index.RunFilter{}))
		})
	}
}

func TestAFileDeletedWhileInUseIsRebuilt(t *testing.T) {
	f := setUp(t)
	f.open("hoa", "1", "")
	f.catchUp()
	require.NoError(t, os.Remove(f.path()))
	require.Equal(t, []string{"1"}, f.keys(index.RunFilter{}))
	require.FileExists(t, f.path())
}

func TestARecreatedStreamReplacesTheRows(t *testing.T) {
	f := setUp(t)
	f.open("hoa", "old", "")
	f.catchUp()
	f.stop()
	f.bus.Close()
	require.NoError(t, os.RemoveAll(filepath.Join(f.config.Server.DataDir, "nats")))
	require.NoError(t, integrity.Forget(f.config.Server.DataDir)) // or the stream would be mended, and not made anew
	f.startServer()
	f.open("hoa", "1", "")
	f.open("hoa", "2", "")
	f.follow()
	require.Equal(t, []string{"2", "1"}, f.keys(index.RunFilter{}))
}

func TestFiltersAndSearch(t *testing.T) {
	f := setUp(t)
	f.open("hoa", "1", "#1001")
	f.kill(f.open("hoa", "2", "Đơn SỈ 50%"), run.ClassAuth)
	f.kill(f.open("lan", "3", "#10012"), run.ClassBusiness)
	search := func(text string) index.RunFilter { return index.RunFilter{Search: index.Search{Text: text}} }
	for want, filters := range map[string][]index.RunFilter{
		"3 2 1": {{}, search("  ")},
		"1 2":   {{OldestFirst: true, Limit: 2}},
		"2 1":   {{Shop: "hoa"}},
		"3 2":   {{State: run.Dead}},
		"3 1":   {search("1001"), search(" #1001 ")},
		"1":     {{Key: "1"}, {Search: index.Search{Text: "1001", Whole: true}}},
		"2":     {{Class: run.ClassAuth}, search("don si"), search("đơn  sỉ"), search("si\u0309"), search("%")},
		"": {
			{Flow: "other"}, {Class: run.ClassAuth, State: run.Done},
			{Search: index.Search{Text: "#", Whole: true}}, search("1_01"), search("' OR 1=1 --"),
		},
	} {
		for _, filter := range filters {
			require.Equal(t, want, strings.Join(f.keys(filter), " "), "%+v", filter)
		}
	}
}

func TestPagesMissNoRunOfTheSameInstant(t *testing.T) {
	f := setUp(t)
	for i := range 7 {
		f.opened = i / 3
		f.open("hoa", fmt.Sprint(i), "")
	}
	f.catchUp()
	for _, oldestFirst := range []bool{false, true} {
		var paged []string
		for filter := (index.RunFilter{Limit: 2, OldestFirst: oldestFirst}); ; {
			rows, err := f.Runs(t.Context(), filter)
			require.NoError(t, err)
			if len(rows) == 0 {
				break
			}
			for _, row := range rows {
				paged, filter.After = append(paged, row.Key), index.Mark{CreatedAt: row.CreatedAt.Time, ID: row.ID}
			}
		}
		require.Len(t, paged, 7)
		require.Equal(t, f.keys(index.RunFilter{OldestFirst: oldestFirst}), paged)
	}
}

func BenchmarkRebuild(b *testing.B) {
	const runs = 10_000
	f := setUp(b)
	f.stop()
	for i := range runs {
		f.open("hoa", fmt.Sprint(i), fmt.Sprint("#", i))
	}
	for b.Loop() {
		require.NoError(b, os.Remove(f.path()))
		f.follow()
		f.catchUp()
		f.stop()
	}
	b.ReportMetric(float64(runs*b.N)/b.Elapsed().Seconds(), "runs/s")
}

func TestTheInboxHasEachRunOnce(t *testing.T) {
	f := setUp(t)
	asked, edited := timestamppb.New(epoch.Add(2*time.Hour)), timestamppb.New(epoch.Add(time.Hour))
	changed := func(key string) *ledger.Entry {
		e := f.open("hoa", key, "")
		e.Difference = &pb.Difference{Manual: pb.Manual_MANUAL_UNKNOWN, At: edited}
		return e
	}
	f.kill(changed("dead"), run.ClassBusiness)
	approval := changed("approval")
	approval.Steps = []*pb.Step{{Name: "write", Since: asked, Question: &pb.Question{}}}
	approval.State, approval.Job, approval.Wait = run.Waiting, nil, &pb.Wait{For: run.ForPerson, Step: "write", Due: asked}
	f.save(approval)
	done := changed("changed")
	done.State, done.Job, done.FinishedAt = run.Done, nil, edited
	f.save(done)

	require.Equal(t, []string{"approval"}, f.keys(index.RunFilter{Needs: run.NeedsApproval}))
	require.Equal(t, []string{"changed"}, f.keys(index.RunFilter{Shop: "hoa", Flow: "slip", Needs: run.NeedsChanged}))
	causes, err := f.Causes(t.Context())
	require.NoError(t, err)
	var listed []string
	for _, cause := range causes {
		listed = append(listed, fmt.Sprint(cause.Name(), " ", cause.Runs, " ", cause.Since.Sub(epoch)))
	}
	require.Equal(t, []string{"business 1 1m0s", "changed 1 1h0m0s", "approval 1 2h0m0s"}, listed)
	trimmable, err := f.Trimmable(t.Context(), 10)
	require.NoError(t, err)
	require.Empty(t, trimmable)
	backlogs, err := f.Backlogs(t.Context())
	require.NoError(t, err)
	require.Empty(t, backlogs)

	waits, err := f.Waits(t.Context())
	require.NoError(t, err)
	require.Equal(t, []index.WaitCount{{Wait: index.Wait{Shop: "hoa", Flow: "slip", Step: "write"}, WaitsFor: run.ForPerson, Runs: 1}}, waits)
	f.kill(approval, run.ClassOverdue)
	require.Empty(t, f.keys(index.RunFilter{Needs: run.NeedsApproval}))
	waits, err = f.Waits(t.Context())
	require.NoError(t, err)
	require.Empty(t, waits)
}
