package writer

import (
	"cmp"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/exchange"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A sentCall is an attempt's newest call.
type sentCall struct {
	request *destination.Request
	took    time.Duration
	// result and refusal are what the destination answered, before a step's rules or limits have judged it.
	result, refusal string
}

// exchange describes the call that ended the attempt. It is nil if there was none.
func (a *attempt) exchange(end run.AttemptEnd) *pb.Exchange {
	if a.sent.request == nil {
		return nil
	}
	x := a.sent.request.Exchange()
	x.TookMs = uint32(max(a.sent.took.Milliseconds(), 1))
	// A write's result stays in the run, so it is not stored twice.
	x.ReplyIsResult = end.Intent != nil && end.Revision == 0 && end.Outcome == run.OK && end.Result != "" && end.Result == a.sent.result
	if !x.ReplyIsResult {
		x.Reply = cmp.Or(a.sent.refusal, a.sent.result)
	}
	exchange.Clean(x, a.secretHider(a.flow.Config))
	return x
}

// A configHider hides the secrets of one config.
type configHider struct {
	config *config.Config
	*strings.Replacer
}

func (w *writer) secretHider(c *config.Config) *strings.Replacer {
	h := w.hider.Load()
	if h == nil || h.config != c {
		h = &configHider{c, mask.SecretHider(c.Secrets)}
		w.hider.Store(h)
	}
	return h.Replacer
}
