package receiver

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/monitor/metrics"
	"github.com/motlan/motlan/internal/platform"
)

// A refusal is an answer other than "stored". The sender sees its message; only the log sees its cause.
type refusal struct {
	status  int
	message string
	cause   error
}

var (
	unknownSource = refusal{status: http.StatusNotFound,
		message: "no such source; the URL is /hooks/SHOP/SOURCE, with the names in motlan.yaml"}
	compressed = refusal{status: http.StatusUnsupportedMediaType,
		message: "a compressed body is not read; send it without Content-Encoding"}
	tooSlow  = refusal{status: http.StatusRequestTimeout, message: "the body came too slowly"}
	cutShort = refusal{status: http.StatusBadRequest, message: "the body is cut short"}

	tooBusy     = unavailable("too many bodies are arriving at once")
	tooFast     = unavailable("the shop is past its `intake` rate")
	storeFull   = unavailable("the store is nearly full")
	cannotStore = unavailable("the store cannot be reached")
	stalled     = refusal{status: http.StatusServiceUnavailable, message: "work has stopped; the log says why"}
)

func unavailable(why string) refusal {
	return refusal{status: http.StatusServiceUnavailable, message: why + "; send this again later"}
}

func (r refusal) result() metrics.Result {
	switch {
	case r.status == http.StatusUnauthorized:
		return metrics.BadSignature
	case r.status == http.StatusRequestEntityTooLarge:
		return metrics.TooLarge
	case r.message == tooFast.message:
		return metrics.RateLimited
	case r.status == http.StatusServiceUnavailable:
		return metrics.Unavailable
	}
	return metrics.BadRequest
}

func (r refusal) write(w http.ResponseWriter) { r.writeTo(w, platform.Answers{}) }

// writeTo writes the refusal as a platform must get it.
func (r refusal) writeTo(w http.ResponseWriter, answers platform.Answers) {
	status, body := answers.Status(r.status), map[string]any{"error": r.message}
	if status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "5")
	}
	if answers.Refused != nil {
		maps.Copy(body, answers.Refused(r.status, r.message))
	}
	writeJSON(w, status, body)
}

// refuseUnknownSource answers a URL that names no source.
func refuseUnknownSource(w http.ResponseWriter, r *http.Request) {
	unknownSource.writeTo(w, platform.GuessAnswers(r.Header))
}

func writeJSON(w http.ResponseWriter, status int, body map[string]any) {
	writeHeader(w, status, "application/json")
	_ = json.NewEncoder(w).Encode(body) // the sender has gone
}

// writeHeader keeps a browser from running what a handshake echoes.
func writeHeader(w http.ResponseWriter, status int, contentType string) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
}

func (rc *receiver) logRefusal(c call, r *refusal) {
	if rc.mayLog(c, r.status) {
		rc.Log.Warn().Str("shop", c.shop.Slug).Str("source", c.source.Name).Int("status", r.status).
			Str("reason", r.message).Err(r.cause).Msg("refused a request")
	}
}

// logUnknownSource notes a webhook for no source. The shop may be nil. The URL is left out, since anyone can choose it.
func (rc *receiver) logUnknownSource(shop *config.Shop) {
	var slug string
	if shop != nil {
		slug = shop.Slug
	}
	if rc.logs.allow(slug, logRate, time.Minute) {
		rc.Log.Warn().Str("shop", slug).Str("reason", unknownSource.message).Msg("refused a request")
	}
}

// logRate keeps unauthenticated senders from flooding the log. It applies to each source and status.
var logRate = config.Rate{Count: 10, Per: time.Minute}

func (rc *receiver) mayLog(c call, status int) bool {
	return rc.logs.allow(fmt.Sprint(c.sourceID(), " ", status), logRate, time.Minute)
}
