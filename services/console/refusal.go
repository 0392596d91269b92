package console

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/phrase"
)

// A refusal is an error whose reason is for the caller to read.
type refusal struct {
	status int
	phrase.Phrase
}

func forbidden(reason phrase.Phrase) error   { return refusal{http.StatusForbidden, reason} }
func notFound(reason phrase.Phrase) error    { return refusal{http.StatusNotFound, reason} }
func conflict(reason phrase.Phrase) error    { return refusal{http.StatusConflict, reason} }
func invalid(reason phrase.Phrase) error     { return refusal{http.StatusUnprocessableEntity, reason} }
func unavailable(reason phrase.Phrase) error { return refusal{http.StatusServiceUnavailable, reason} }

// noSuch refuses the name of a shop, flow, source or destination, and lists the known ones.
func noSuch(kind, name string, known []string) error {
	const maxText = 300
	return notFound(phrase.New("refusal.no_"+kind, "Name", strconv.Quote(mask.Clip(name, maxText)),
		"Known", mask.Clip(strings.Join(slices.Sorted(slices.Values(known)), ", "), maxText)))
}

// refusalOf returns the refusal that an operation's error stands for. Any other error is a failure of the store.
func refusalOf(err error) (refusal, bool) {
	if e, ok := errors.AsType[run.NotAllowedError](err); ok {
		return refusal{http.StatusConflict, e.Phrase}, true
	}
	if e, ok := errors.AsType[intake.StillKeylessError](err); ok {
		return refusal{http.StatusConflict, e.Phrase}, true
	}
	if errors.Is(err, intake.ErrEventGone) {
		return refusal{http.StatusNotFound, intake.ErrEventGone}, true
	}
	return errors.AsType[refusal](err)
}

// problem words an error for the caller, in the caller's language.
func (r router) problem(ctx context.Context, operation string, err error) (status int, detail string) {
	refused, ok := refusalOf(err)
	if !ok {
		r.log.Warn().Err(err).Str("operation", operation).Msg("an API call failed")
		refused = refusal{http.StatusServiceUnavailable, phrase.New("refusal.store_failed", "Error", err)}
	}
	return refused.status, refused.In(languageOf(ctx))
}
