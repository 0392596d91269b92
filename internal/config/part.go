package config

import (
	"reflect"
	"slices"

	"github.com/motlan/motlan/internal/expr"
)

// A Part is a key of a step through which its request takes values from the record. One of the last four fields is set.
type Part struct {
	Key string
	// Content marks what is sent, as opposed to where and to whom.
	Content bool

	Expr     *expr.Expr
	Body     *expr.Body
	Template *expr.Template
	Headers  map[string]*expr.Template
}

// findParts lists a step's Parts, the content first. Every key of its driver counts unless the driver says that it is
// not sent, so that a new key cannot hide an edit.
func (s *Step) findParts(spec *DriverSpec) {
	if s.Parts = nil; s.Operation != nil {
		if s.With != nil {
			s.Parts = []Part{{Key: "with", Content: true, Body: s.With}}
		}
		return
	}
	values := valuesByKey(s)
	others := slices.DeleteFunc(slices.Concat(spec.StepKeys.Required, spec.StepKeys.Optional), func(key string) bool {
		return slices.Contains(spec.Content, key) || slices.Contains(spec.Unsent, key)
	})
	for _, key := range slices.Concat(spec.Content, others) {
		if !values[key].IsZero() {
			s.addParts(Part{Key: key, Content: slices.Contains(spec.Content, key)}, values[key])
		}
	}
}

func (s *Step) addParts(p Part, value reflect.Value) {
	switch value := value.Interface().(type) {
	case *expr.Expr:
		p.Expr = value
	case *expr.Body:
		p.Body = value
	case *expr.Template:
		p.Template = value
	case map[string]*expr.Template:
		p.Headers = value
	case *Read:
		for _, key := range []string{"path", "query", "body"} {
			if inner := valuesByKey(value)[key]; !inner.IsZero() {
				s.addParts(Part{Key: p.Key + "." + key}, inner)
			}
		}
		return
	case string, int, JSON: // the same for every record
		return
	default:
		panic("config: the step key " + p.Key + " is of a type that cannot be compared, and its driver does not list it as Unsent")
	}
	s.Parts = append(s.Parts, p)
}

// content lists the expressions whose values a call sends.
func (s *Step) content() (all []*expr.Expr) {
	for _, p := range s.Parts {
		if p.Content && p.Template != nil {
			all = append(all, p.Template.Holes()...)
		} else if p.Content {
			all = append(all, p.Body.LeafExprs()...)
		}
	}
	return all
}

// overRecord returns a step without what reads its replies, and without what its operation supplies.
func (s *Step) overRecord() *Step {
	own := *s
	own.Success, own.Replies, own.Result, own.Lookup, own.Resend = nil, nil, nil, nil, nil
	if s.Operation != nil {
		own.Path, own.Query, own.Headers, own.Body, own.Form, own.Raw, own.Before = nil, nil, nil, nil, nil, nil, nil
	} else if s.Before != nil {
		own.Before = &Read{Path: s.Before.Path, Query: s.Before.Query, Body: s.Before.Body}
	}
	return &own
}
