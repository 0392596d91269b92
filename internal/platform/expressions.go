package platform

import (
	"errors"
	"fmt"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
)

// ErrExpression marks a failure of the source's `event` or `records`, which is no fault of the sender's.
var ErrExpression = errors.New("the source's expression")

// nameByExpression leaves a failure to splitByExpression, where it becomes a dead letter.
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
	return fact(expr.Text(value)), err
}

// splitByExpression takes `.orders` and `.orders[]` alike, and a body that is a list as a batch.
func splitByExpression(s *config.Source, _ string, body any) ([]Record, error) {
	eventType, err := typeOf(s, body)
	values := []any{body}
	if err == nil && s.Records != nil {
		values, err = s.Records.All(body, expr.Scope{Record: body, Zone: s.Zone.Location})
	}
	if err != nil {
		return nil, fmt.Errorf("%w %w", ErrExpression, err)
	}
	if len(values) == 1 {
		if list, isList := values[0].([]any); isList {
			values = list
		}
	}
	return recordsOf(eventType, values), nil
}
