package platform

import (
	"errors"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

// ErrExpression marks a failure of the source's `event` or `records`, which is the config's fault and not the sender's.
var ErrExpression = errors.New("the source's expression failed")

// An expressionError is a phrase that is also ErrExpression.
type expressionError struct{ phrase.Phrase }

func (e expressionError) Unwrap() []error { return []error{e.Phrase, ErrExpression} }

// nameByExpression ignores an error. splitByExpression meets the same error later, and it becomes a dead letter.
func nameByExpression(s *config.Source, r Request) (eventType, delivery string) {
	if s.Event != nil {
		eventType, _ = typeOf(s, r.decoded())
	}
	return eventType, ""
}

func typeOf(s *config.Source, body any) (string, error) {
	if s.Event == nil {
		return "", nil
	}
	value, err := s.Event.One(body, expr.Scope{Record: body, Zone: s.Zone.Location})
	return clip(expr.Text(value)), err
}

// splitByExpression takes `.orders` and `.orders[]` alike, and a body that is a list as a batch.
func splitByExpression(s *config.Source, _ string, body any) ([]Record, error) {
	eventType, err := typeOf(s, body)
	values := []any{body}
	if err == nil && s.Records != nil {
		values, err = s.Records.All(body, expr.Scope{Record: body, Zone: s.Zone.Location})
	}
	if err != nil {
		return nil, expressionError{phrase.New("split.expression").Because(err)}
	}
	if len(values) == 1 {
		if list, isList := values[0].([]any); isList {
			values = list
		}
	}
	return recordsOf(eventType, values), nil
}
