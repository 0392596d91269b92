package console

import (
	"context"

	"github.com/motlan/motlan/internal/phrase"
)

// languageKey carries the request's Accept-Language across huma, which passes nothing but a context.
type languageKey struct{}

// languageOf is the language in which the caller wants reasons.
func languageOf(ctx context.Context) string {
	accepted, _ := ctx.Value(languageKey{}).(string)
	return accepted
}

// inWords words a phrase for the caller.
func inWords(ctx context.Context, id string, pairs ...any) string {
	return phrase.New(id, pairs...).In(languageOf(ctx))
}
