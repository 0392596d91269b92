package receiver

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/platform"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/bus/bustest"
)

func (s *site) reverify(name string) intake.Reverified {
	c := s.live.Get()
	count, err := intake.Reverify(s.t.Context(), s.bus, c, c.Shops["a"], c.Shops["a"].Sources[name])
	require.NoError(s.t, err)
	return count
}

func (s *site) refusals(name string, since time.Time) int {
	n, err := intake.CountRejections(s.t.Context(), s.bus, "a", name, since)
	require.NoError(s.t, err)
	return n
}

func TestABadSignatureIsRefusedLoggedAndCounted(t *testing.T) {
	s, began := start(t, "", ""), time.Now()
	for range 30 {
		require.Equal(t, http.StatusUnauthorized, s.do("/hooks/a/haravan", forged("haravan", `{"tel":"0901234567"}`)).status)
	}
	require.Zero(t, s.count(bus.Events))
	require.Equal(t, 30, s.refusals("haravan", began))
	require.Zero(t, s.refusals("haravan", time.Now()))
	require.Zero(t, s.refusals("sapo", began))
	require.InDelta(t, 15, strings.Count(s.log.String(), "refused a request"), 5)
	require.NotContains(t, s.log.String(), "0901234567")

	later := time.Now()
	s.do("/hooks/a/haravan", platform.Request{Method: http.MethodPost, Header: http.Header{}, Body: []byte("unsigned")})
	require.Equal(t, 1, s.refusals("haravan", later))
	page, err := intake.ListRejections(t.Context(), s.bus, nil, "", 0, 2)
	require.NoError(t, err)
	require.Equal(t, []any{uint64(31), platform.ErrUnsigned.Error(), 8, uint64(30), platform.ErrMismatch.Error()},
		[]any{page[0].Sequence, page[0].Reason, page[0].Size, page[1].Sequence, page[1].Reason})
	require.Equal(t, platform.ErrMismatch.ID(), page[1].Phrase.ID())
	page, err = intake.ListRejections(t.Context(), s.bus, []string{"a"}, "haravan", 30, 100)
	require.NoError(t, err)
	require.Len(t, page, 29)
}

func TestANightWithTheWrongSecretLosesNothingAndStoresNoCredential(t *testing.T) {
	wrong := load(t, "", "", "a-typo-in-the-secret")
	s := startOn(t, bustest.Open(t, wrong), wrong, timeouts{long, long})
	const body = `{"id":1,"data":"[]","vnp_ResponseCode":"00"}`
	for _, name := range platform.Names() {
		s.send(name, body)
		s.send(name, body)
		s.do("/hooks/a/"+name, forged(name, body))
		require.Equal(t, intake.Reverified{Rejected: 3}, s.reverify(name), name)
	}
	require.Zero(t, s.count(bus.Events))

	s.live.Set(load(t, "", "", secret))
	for _, name := range platform.Names() {
		require.Equal(t, intake.Reverified{Admitted: 1, Duplicates: 1, Rejected: 1}, s.reverify(name), name)
		require.Equal(t, intake.Reverified{Rejected: 1}, s.reverify(name), name)
		require.True(t, s.send(name, body).Duplicate, "the platform's own resend, on %s", name)
	}
	require.Equal(t, len(platform.Names()), s.count(bus.Events))

	var disk strings.Builder
	require.NoError(t, filepath.WalkDir(wrong.Server.DataDir, func(path string, _ fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(path) // a folder has none
		disk.Write(data)
		return nil
	}))
	require.True(t, strings.Contains(disk.String(), body), "the store can be searched")
	require.False(t, strings.Contains(disk.String()+s.log.String(), secret))
}

func TestAnOldTimestampIsRefusedButMayBeVerifiedAgain(t *testing.T) {
	s := start(t, "", "")
	for _, skew := range []time.Duration{-6 * time.Minute, 6 * time.Minute} {
		a := s.do("/hooks/a/stripe", signedAt(time.Now().Add(skew), "stripe", secret, padded(int(skew), 0)))
		require.Equal(t, http.StatusUnauthorized, a.status)
		require.Contains(t, a.text, "clock skew")
	}
	require.Equal(t, intake.Reverified{Admitted: 2}, s.reverify("stripe"))
}

func TestStrangersFillNeitherTheStoreNorAnotherSource(t *testing.T) {
	c := load(t, "nats: {max_storage: 8MiB}", "", secret)
	b := bustest.Open(t, c)
	sites := []*site{startOn(t, b, c, timeouts{long, long}), startOn(t, b, c, timeouts{long, long})}
	s, budget := sites[0], rejectedBudget(c, 8<<20)
	s.do("/hooks/a/sapo", forged("sapo", "{}"))
	before := s.stream(bus.Rejected).CachedInfo().State.Bytes

	var flood sync.WaitGroup
	for _, s := range sites {
		flood.Go(func() {
			for id := range 40 {
				s.do("/hooks/a/haravan", forged("haravan", padded(id, 5000+id%10/9*500_000)))
			}
		})
	}
	flood.Wait()
	kept := int64(s.stream(bus.Rejected).CachedInfo().State.Bytes - before)
	require.LessOrEqual(t, kept, budget)
	require.Greater(t, kept, budget/2)
	require.Equal(t, 1, s.refusals("sapo", time.Unix(0, 0)))
	require.Equal(t, http.StatusOK, s.send("haravan", "{}").status)

	settings := s.stream(bus.Rejected).CachedInfo().Config
	settings.MaxMsgsPerSubject = 3 // as with the real count, the oldest gives way
	_, err := b.JS.UpdateStream(t.Context(), settings)
	require.NoError(t, err)
	last := time.Now()
	s.do("/hooks/a/haravan", forged("haravan", "{}"))
	require.Equal(t, []int{3, 1}, []int{s.refusals("haravan", time.Unix(0, 0)), s.refusals("haravan", last)})
}
