package faults_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

var (
	propertySeed   = flag.Uint64("seed", 1, "of the property test over replies and lookups")
	propertyOrders = flag.Int("orders", 400, "in the property test over replies and lookups")
)

// A replyShape is one way to answer a write. lands says whether the write happens: always, never, or by chance.
type replyShape struct {
	statuses []int
	bodies   []string
	lands    float64
}

// A destination never says that a write succeeded when it did not, nor outright that it failed when it did not.
// Anything short of that can go either way.
var replyShapes = []replyShape{
	{[]int{200, 201}, []string{`{"id":"PX"}`, `{"success":true}`, `{"ok":true,"error":0,"errors":[]}`, `OK`, ``}, 1},
	{[]int{200}, []string{`{"success":false}`, `{"ok":false,"message":"no"}`, `[{"success":false}]`}, 0},
	{[]int{400, 401, 403, 408, 422, 429}, []string{`{"error":"no"}`, `rate limit exceeded`, signInPage}, 0},
	{[]int{200, 202}, []string{
		`{"error":"timeout"}`, `{"errors":[{"message":"x"}]}`, `{"status":"error"}`, `{"success":"false"}`, `{"success":0}`,
		`{"data":{"create":{"userErrors":[{"message":"x"}]}}}`, `{"success":`, signInPage,
	}, 0.5},
	{[]int{302, 500, 502, 503, 504}, []string{`upstream connect error`, signInPage, ``}, 0.5},
	{[]int{500, 502, 504}, []string{`{"error":"x"}`}, 0.5},
	{[]int{503}, []string{`{"error":"try again"}`}, 0},
}

var (
	contentTypes = []string{"application/json", "application/json; charset=utf-8", "text/html", "text/plain", "application/problem+json"}
	searches     = []string{"exact", "fuzzy", "unfiltered", "cached", "paged"}
)

// A fickleWarehouse draws each reply from the seed, the order and the attempt, so that timing does not change them.
type fickleWarehouse struct {
	mu     sync.Mutex
	slips  []int // their orders, oldest first
	writes map[int]uint64
	cached map[int]time.Time
	late   sync.WaitGroup
}

const lateBy = 100 * time.Millisecond // well inside timeout + settle

func (w *fickleWarehouse) write(reply http.ResponseWriter, r *http.Request) {
	var slip struct{ Order int }
	if json.NewDecoder(r.Body).Decode(&slip) != nil {
		return
	}
	w.mu.Lock()
	w.writes[slip.Order]++
	random := rand.New(rand.NewPCG(*propertySeed, uint64(slip.Order)<<8|w.writes[slip.Order]))
	w.mu.Unlock()
	shape := replyShapes[0]
	if random.IntN(4) > 0 {
		shape = pick(random, replyShapes)
	}
	land := func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.slips = append(w.slips, slip.Order)
	}
	switch lands := random.Float64() < shape.lands; {
	case lands && shape.lands < 1 && random.IntN(2) == 0:
		w.late.Go(func() { <-time.After(lateBy); land() })
	case lands:
		land()
	}
	if random.IntN(8) == 0 {
		<-time.After(lateBy)
	}
	reply.Header().Set("Content-Type", pick(random, contentTypes))
	reply.WriteHeader(pick(random, shape.statuses))
	body := pick(random, shape.bodies)
	if random.IntN(2) == 0 {
		body = otherCase.Replace(body)
	}
	fmt.Fprint(reply, body)
}

var otherCase = strings.NewReplacer(`"success`, `"Success`, `"ok`, `"OK`, `"error`, `"Error`, `"status`, `"STATUS`, `"false`, `"False`, "html", "HTML")

func pick[T any](random *rand.Rand, list []T) T { return list[random.IntN(len(list))] }

func (w *fickleWarehouse) search(reply http.ResponseWriter, r *http.Request) {
	const pageSize = 40
	w.mu.Lock()
	defer w.mu.Unlock()
	asked := r.FormValue("order")
	order, _ := strconv.Atoi(asked)
	how, answer := searches[order%len(searches)], map[string]any{}
	var listed []map[string]any
	for i, own := range w.slips { // a slip's id is some other order's number
		if own == order || how == "fuzzy" && strings.Contains(strconv.Itoa(own), asked) || how == "unfiltered" || how == "paged" {
			listed = append(listed, map[string]any{"id": i + 1, "order": strconv.Itoa(own)})
		}
	}
	switch since, known := w.cached[order]; {
	case how == "cached" && known:
		listed = nil
		reply.Header().Set("Age", strconv.Itoa(int(time.Since(since).Seconds())))
	case how == "cached" && len(listed) == 0:
		w.cached[order] = time.Now()
	case how == "paged":
		from, _ := strconv.Atoi(r.FormValue("from"))
		if listed = listed[from:]; len(listed) > pageSize {
			listed, answer["next"] = listed[:pageSize], fmt.Sprintf("?order=%d&from=%d", order, from+pageSize)
		}
	}
	answer["slips"] = append([]map[string]any{}, listed...)
	_ = json.NewEncoder(reply).Encode(answer)
}

func TestDoneMeansExactlyOneWrite(t *testing.T) {
	t.Parallel()
	w := &fickleWarehouse{writes: map[int]uint64{}, cached: map[int]time.Time{}}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /slips", w.write)
	routes.HandleFunc("GET /slips", w.search)
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	flows := map[string]string{
		"unguarded": plainSlip,
		"plain":     slipWithLookup("found: .slips"),
		"matching":  slipWithLookup("found: .slips, match: .order == $record.id, next: .next"),
		"one-page":  slipWithLookup("found: .slips, match: .order == $record.id"),
	}
	site := rig.New(t, rig.Shop, rig.Kho(shortDoubt), flowsByNote(flows),
		rig.Kho("url: "+server.URL+", timeout: 1s, settle: 500ms, retry: {first: 50ms, max: 50ms}"))
	site.Serve()
	random := rand.New(rand.NewPCG(*propertySeed, 0))
	for _, id := range random.Perm(*propertyOrders) {
		site.Send(orderNoted(int64(id+1), pick(random, slices.Sorted(maps.Keys(flows)))))
	}
	site.Await("every run to end", func() bool { return len(site.Runs("state=done"))+len(site.Runs("state=dead")) == *propertyOrders })
	w.late.Wait()

	w.mu.Lock()
	defer w.mu.Unlock()
	slips, ends := map[string]int{}, map[string]int{}
	for _, order := range w.slips {
		slips[strconv.Itoa(order)]++
	}
	for _, r := range site.Runs("") {
		switch ends[r.State+" "+r.Class]++; {
		case r.State == "done":
			assert.Equal(t, 1, slips[r.Key], "order %s of the flow %s is done", r.Key, r.Flow)
		case r.Class == "unknown":
			assert.LessOrEqual(t, slips[r.Key], 1, "order %s of the flow %s: %s", r.Key, r.Flow, r.Reason)
		default: // a replay would write
			assert.Zero(t, slips[r.Key], "order %s of the flow %s: %s", r.Key, r.Flow, r.Reason)
		}
	}
	t.Log(ends)
	require.Greater(t, ends["done "], *propertyOrders/4, "stopping every run would also keep the property")
}
