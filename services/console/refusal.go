package console

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/mask"
)

// An operation refuses with an *api.Error, whose text is for the person. Any other error is the store's.
func refusal(status int, format string, args ...any) error {
	return &api.Error{Status: status, Detail: fmt.Sprintf(format, args...)}
}

func notFound(format string, args ...any) error { return refusal(http.StatusNotFound, format, args...) }
func conflict(format string, args ...any) error { return refusal(http.StatusConflict, format, args...) }
func invalid(format string, args ...any) error {
	return refusal(http.StatusUnprocessableEntity, format, args...)
}

func noSuch(kind, name string, known []string) error {
	const maxText = 300
	return notFound("there is no %s %q; use one of: %s", kind, mask.Clip(name, maxText),
		mask.Clip(strings.Join(slices.Sorted(slices.Values(known)), ", "), maxText))
}

// problem words an error for the caller.
func (d *desk) problem(operation string, err error) *api.Error {
	if refused, ok := errors.AsType[*api.Error](err); ok {
		return refused
	}
	d.Log.Warn().Err(err).Str("operation", operation).Msg("an API call failed")
	return &api.Error{Status: http.StatusServiceUnavailable, Detail: "the store failed: " + err.Error() +
		"; check NATS and the disk, and look at the run before you decide again"}
}
