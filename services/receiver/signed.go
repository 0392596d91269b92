package receiver

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/platform"
	"github.com/motlan/motlan/internal/store/bus"
)

const (
	// maxExamined is how much of a body is read only to see who signed it. One is read at a time.
	maxExamined = 8 << 20
	// examineTime bounds the reading of such a body, and searchTime the search for its signer.
	examineTime, searchTime = 5 * time.Second, 500 * time.Millisecond
)

var (
	// examineRate bounds the work that anyone can cause, and noteRate the writes for one source and reason.
	examineRate = config.Rate{Count: 60, Per: time.Minute}
	noteRate    = config.Rate{Count: 1, Per: time.Minute}
)

// An examiner looks at the requests that are refused before their signature is checked: those that are too large,
// and those whose URL names no source. If one of the config's secrets has signed one, real orders are being
// turned away, and it stores that for the watchdog's alert.
type examiner struct {
	*receiver
	busy  sync.Mutex
	rates limiters
}

// before examines a request if next may refuse it so. next gets the whole body either way.
func (x *examiner) before(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c := callOf(x.Config.Get(), r)
		limit := int64(x.Bus.Limits(c.config.Server.MaxBody).Record)
		known := c.takesWebhooks()
		if (!known || r.ContentLength < 0 || r.ContentLength > limit) && x.busy.TryLock() {
			var body bytes.Buffer
			x.examine(w, c, known, limit, &body)
			x.busy.Unlock()
			r.Body = struct {
				io.Reader
				io.Closer
			}{io.MultiReader(bytes.NewReader(body.Bytes()[:min(int64(body.Len()), limit+1)]), r.Body), r.Body}
		}
		next(w, r)
	}
}

func (x *examiner) examine(w http.ResponseWriter, c call, known bool, limit int64, body *bytes.Buffer) {
	if known && c.ContentLength < 0 { // only reading shows its size
		if n, _ := io.CopyN(body, c.Body, limit+1); n <= limit {
			return
		}
	}
	if !x.rates.allow("", examineRate, time.Minute) {
		return
	}
	if c.ContentLength <= maxExamined { // of a larger one, only a token can be verified
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(examineTime))
		_, _ = io.CopyN(body, c.Body, maxExamined-int64(body.Len())) // a body that is cut short matches no signature
	}
	why, candidates := bus.RefusedTooLarge, []call{c}
	if !known {
		why, candidates = bus.RefusedWrongURL, likelySigners(c)
	}
	request := c.platformRequest(body.Bytes())
	began := time.Now()
	for _, signer := range candidates {
		if _, err := platform.Verify(signer.source, platform.Redact(signer.source, request)); err == nil {
			x.note(signer, why)
			return
		} else if time.Since(began) > searchTime {
			return
		}
	}
}

// likelySigners lists the sources that take a request's method, those of the shop that its URL names first.
func likelySigners(c call) []call {
	var named, others []call
	for _, shop := range config.InOrder(c.config.Shops) {
		for _, source := range config.InOrder(shop.Sources) {
			switch signer := (call{c.Request, c.config, shop, source}); {
			case !signer.takesWebhooks() || platform.MethodOf(source) != c.Method:
			case shop == c.shop:
				named = append(named, signer)
			default:
				others = append(others, signer)
			}
		}
	}
	return slices.Concat(named, others)
}

func (x *examiner) note(signer call, why string) {
	if !x.rates.allow(signer.sourceID()+" "+why, noteRate, time.Minute) {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(signer.Context()), keepTime)
	defer cancel()
	if err := x.Bus.NoteSignedRefusal(ctx, signer.shop.ID(), signer.source.Name, why); err != nil {
		x.Log.Warn().Err(err).Str("shop", signer.shop.Slug).Str("source", signer.source.Name).Str("kind", why).
			Msg("cannot store that a signed request was refused")
	}
}
