package receiver

import (
	"errors"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/motlan/motlan/internal/fair"
)

const (
	// sharedBodies bounds the first smallBody bytes of all the bodies in memory, and again their further bytes.
	// So a flood of large ones leaves room for ordinary orders.
	sharedBodies = 24 << 20
	smallBody    = 64 << 10
)

// largeLimits bound the bodies past smallBody that are verified at once. Some platforms' bodies must be decoded
// for that, which takes many times their size.
var largeLimits = fair.Limits{Shared: 2, Reserve: 1, Little: 1}

var errNoMemory = errors.New("too many bytes in memory")

// bodies counts bytes as they arrive, so that a large Content-Length alone reserves nothing.
type bodies struct{ starts, rests *fair.Budget }

func newBodies() bodies {
	return bodies{
		starts: fair.NewBudget(fair.Limits{Shared: sharedBodies, Reserve: 8 << 20, Little: 1 << 20}),
		rests:  fair.NewBudget(fair.Limits{Shared: sharedBodies, Reserve: 16 << 20, Little: 4 << 20}),
	}
}

// read returns a body of at most limit bytes. It counts as the shop's until release.
func (b bodies) read(w http.ResponseWriter, r *http.Request, shop string, limit int) (_ []byte, release func(), _ *refusal) {
	m := &countingReader{bodies: b, shop: shop, source: http.MaxBytesReader(w, r.Body, int64(limit))}
	if encoding := r.Header.Get("Content-Encoding"); encoding != "" && !strings.EqualFold(encoding, "identity") {
		return nil, m.release, &compressed
	}
	if r.ContentLength > int64(limit) {
		return nil, m.release, tooLarge(limit)
	}
	body, err := io.ReadAll(m)
	switch _, overLimit := errors.AsType[*http.MaxBytesError](err); {
	case err == nil:
		return body, m.release, nil
	case overLimit:
		return nil, m.release, tooLarge(limit)
	case errors.Is(err, errNoMemory):
		return nil, m.release, &tooBusy
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, m.release, &tooSlow
	}
	return nil, m.release, &cutShort
}

func tooLarge(limit int) *refusal {
	return &refusal{status: http.StatusRequestEntityTooLarge,
		message: "the body is larger than " + humanize.IBytes(uint64(limit)) + "; send less, or raise server.max_body"}
}

// claimStep is the least that is claimed at once, so that a body which trickles in makes few claims.
const claimStep = 4 << 10

type countingReader struct {
	bodies
	shop           string
	source         io.Reader
	count, claimed int
	claims         []*fair.Claim
}

func (m *countingReader) Read(p []byte) (int, error) {
	n, err := m.source.Read(p)
	for m.count += n; m.claimed < m.count; {
		budget, size := m.rests, max(m.count-m.claimed, claimStep)
		if m.claimed < smallBody {
			budget, size = m.starts, min(size, smallBody-m.claimed)
		}
		claim := budget.TryAcquire(m.shop, size)
		if claim == nil {
			return n, errNoMemory
		}
		m.claims, m.claimed = append(m.claims, claim), m.claimed+size
	}
	return n, err
}

func (m *countingReader) release() {
	for _, claim := range m.claims {
		claim.Release()
	}
}
