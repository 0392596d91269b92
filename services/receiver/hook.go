package receiver

import (
	"cmp"
	"context"
	"io"
	"maps"
	"net/http"
	"strconv"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/monitor/metrics"
	"github.com/motlan/motlan/internal/platform"
	"github.com/motlan/motlan/internal/store/bus"
)

// storeTime keeps a 503 within three seconds.
const storeTime = 2500 * time.Millisecond

// A call is one request, with the shop and the source that its URL names under one version of the config.
type call struct {
	*http.Request
	config *config.Config
	shop   *config.Shop
	source *config.Source
}

func (c call) sourceID() string { return c.shop.ID() + "." + c.source.Name }

func (c call) takesWebhooks() bool { return c.source != nil && !c.source.Descriptor.NoWebhook }

func (c call) platformRequest(body []byte) platform.Request {
	return platform.Request{Method: c.Method, Query: c.URL.RawQuery, Header: c.Header, Body: body}
}

// callOf finds the shop and the source that a request's URL names. Either may be nil.
func callOf(settings *config.Config, r *http.Request) call {
	c, slug := call{Request: r, config: settings}, r.PathValue("shop")
	// A renamed shop keeps its old URL, which the platform still has.
	if c.shop = cmp.Or(c.config.Shops[slug], c.config.ShopByID(slug)); c.shop != nil {
		c.source = c.shop.Sources[r.PathValue("source")]
	}
	return c
}

func (rc *receiver) hook(w http.ResponseWriter, r *http.Request) {
	c := callOf(rc.Config.Get(), r)
	if !c.takesWebhooks() {
		rc.Metrics.Event("", "", metrics.UnknownSource)
		rc.logUnknownSource(c.shop)
		refuseUnknownSource(w, r)
	} else if refused := rc.receive(w, c); refused != nil {
		rc.Metrics.Event(c.shop.Slug, c.source.Name, refused.result())
		rc.logRefusal(c, refused)
		refused.writeTo(w, platform.AnswersOf(c.source))
	}
}

// receive answers the call, or returns why it does not.
func (rc *receiver) receive(w http.ResponseWriter, c call) *refusal {
	wait, refused := waitOf(c)
	if refused != nil {
		return refused
	}
	stored, refused := rc.accept(w, c)
	if stored == nil {
		return refused
	}
	if answer := platform.AnswersOf(c.source).Stored; answer != nil {
		w.Header().Set(platform.EventHeader, stored.ID)
		w.Header().Set(platform.DuplicateHeader, strconv.FormatBool(stored.Duplicate))
		if status, body := answer(stored.Duplicate); body != nil {
			writeJSON(w, status, body)
		} else {
			w.WriteHeader(status)
		}
		return nil
	}
	receipt := map[string]any{"event": stored.ID, "duplicate": stored.Duplicate}
	maps.Copy(receipt, platform.AnswersOf(c.source).Receipt)
	if wait > 0 {
		addRuns(receipt, rc.await(c.Context(), c.shop.ID(), *stored, wait), stored.Duplicate)
	}
	writeJSON(w, http.StatusOK, receipt)
	return nil
}

// accept stores the call's event. For a handshake, it writes the answer and returns two nils.
func (rc *receiver) accept(w http.ResponseWriter, c call) (*bus.Stored, *refusal) {
	body, release, refused := rc.bodies.read(w, c.Request, c.shop.ID(), rc.Bus.Limits(c.config.Server.MaxBody).Record)
	defer release()
	if refused != nil {
		return nil, refused
	}
	v, refused := rc.inspect(c, body)
	switch {
	case refused != nil:
		return nil, refused
	case v.handshake != nil:
		rc.answerHandshake(w, c, *v.handshake)
		return nil, nil
	case c.Method != platform.MethodOf(c.source):
		w.Header().Set("Allow", platform.MethodOf(c.source))
		return nil, &refusal{status: http.StatusMethodNotAllowed, message: "send webhooks with " + platform.MethodOf(c.source)}
	case v.failure != nil:
		rc.keepRejected(c, v.redacted, v.failure)
		return nil, &refusal{status: http.StatusUnauthorized, message: v.failure.Error()}
	}
	return rc.store(c, intake.Event(c.shop, c.source, v.event))
}

// An inspection is what the platform finds in a request: a handshake, a failure, or else an event.
type inspection struct {
	handshake *platform.HandshakeReply
	redacted  platform.RedactedRequest
	failure   error
	event     platform.Event
}

func (rc *receiver) inspect(c call, body []byte) (v inspection, _ *refusal) {
	if len(body) > smallBody {
		ctx, cancel := context.WithTimeout(c.Context(), storeTime)
		defer cancel()
		place, err := rc.large.Acquire(ctx, c.shop.ID(), 1)
		if err != nil {
			return v, &tooBusy
		}
		defer place.Release()
	}
	request := c.platformRequest(body)
	if handshake, ok := platform.Handshake(c.source, request); ok {
		return inspection{handshake: &handshake}, nil
	}
	v.redacted = platform.Redact(c.source, request)
	if v.event, v.failure = platform.Verify(c.source, v.redacted); v.failure == nil {
		v.failure = platform.CheckAge(c.source, v.redacted, time.Now())
	}
	return v, nil
}

func (rc *receiver) answerHandshake(w http.ResponseWriter, c call, handshake platform.HandshakeReply) {
	if rc.mayLog(c, handshake.Status) {
		rc.Log.Info().Str("shop", c.shop.Slug).Str("source", c.source.Name).Int("status", handshake.Status).Msg("handshake")
	}
	writeHeader(w, handshake.Status, handshake.ContentType)
	_, _ = io.WriteString(w, handshake.Body)
}

func (rc *receiver) store(c call, event bus.Event) (*bus.Stored, *refusal) {
	if !rc.shops.allow(c.shop.ID(), c.shop.Intake, intakeBurst) {
		return nil, &tooFast
	}
	if refused := rc.capacity.take(rc.Bus.Footprint(len(event.Body))); refused != nil {
		return nil, refused
	}
	// A sender that hangs up may never resend, so its event is stored all the same.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c.Context()), storeTime)
	defer cancel()
	stored, err := rc.Bus.PublishEvent(ctx, event)
	if err == nil && stored.Duplicate {
		err = rc.storeCopy(ctx, c, event, stored)
	}
	if err != nil {
		return nil, &refusal{cannotStore.status, cannotStore.message, err}
	}
	result := metrics.Accepted
	if stored.Duplicate {
		result = metrics.Duplicate
		rc.copies.Count(c.shop, rc.Bus.Now())
	}
	rc.Metrics.Event(c.shop.Slug, c.source.Name, result)
	rc.Log.Debug().Str("shop", c.shop.Slug).Str("source", c.source.Name).Str("event", stored.ID).
		Bool("duplicate", stored.Duplicate).Msg("stored")
	return &stored, nil
}

// storeCopy lets a copy reach its runs if only they can tell it from an edit back to an earlier record.
func (rc *receiver) storeCopy(ctx context.Context, c call, event bus.Event, first bus.Stored) error {
	if len(event.Body) > smallBody {
		place, err := rc.large.Acquire(ctx, c.shop.ID(), 1)
		if err != nil {
			return err
		}
		defer place.Release()
	}
	if !intake.RouteOf(c.config, rc.Bus, event).MayBeEdit() {
		return nil
	}
	return rc.Bus.PublishCopy(ctx, event, first)
}
