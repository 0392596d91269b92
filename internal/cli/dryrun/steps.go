package dryrun

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A Step is what one step would send.
type Step struct {
	Name        string    `json:"name"`
	Destination string    `json:"destination"`
	Skipped     bool      `json:"skipped,omitempty"`
	Lookup      *Request  `json:"lookup,omitempty"`
	Requests    []Request `json:"requests"`
}

// A Request lacks only the token of an `oauth2` or a `login`.
type Request struct {
	Method  string            `json:"method"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`
	// A body is JSON, or else Text.
	JSON json.RawMessage `json:"json,omitempty"`
	Text string          `json:"text,omitempty"`
}

// walk renders each step, with the examples of those before it for their results.
func (r *Record) walk(f flow.Flow, a run.Arrival) {
	pretend, results, hint := &pb.Run{Id: a.RunID(), Key: a.Key.Text, Input: a.Input}, map[string]any{}, phrase.Phrase{}
	for _, step := range f.Steps {
		scope := f.StepScope(pretend, step)
		scope.Steps = results
		shown, err := render(f, step, scope)
		if err != nil {
			r.die(run.Refusal{Class: run.ClassConfig, Reason: phrase.Join(flow.InStep(step, err), hint)})
			return
		}
		r.Steps = append(r.Steps, shown)
		if results[step.Name] = nil; shown.Skipped {
			continue
		}
		// With no example the result is null, since nothing says which of its fields would be absent.
		if results[step.Name] = step.Example.Value; step.Each != nil {
			results[step.Name] = slices.Repeat([]any{step.Example.Value}, len(shown.Requests))
		}
		if step.Example.Value == nil {
			hint = phrase.New("run.give_example")
		} else if broken := brokenBy(results[step.Name], step, scope); !broken.IsZero() {
			r.die(run.Refusal{Class: run.ClassBusiness, Reason: phrase.New("run.in_example", "Step", step.Name).Because(broken)})
			return
		}
	}
}

func brokenBy(result any, step *config.Step, scope expr.Scope) phrase.Phrase {
	broken, err := flow.Broken(step.Rules, result, scope)
	if err != nil {
		return flow.InKey("rules", err)
	}
	return broken
}

func render(f flow.Flow, step *config.Step, scope expr.Scope) (Step, error) {
	shown := Step{Name: step.Name, Destination: step.To, Requests: []Request{}}
	if step.When != nil {
		holds, err := step.When.Holds(scope.Record, scope)
		if shown.Skipped = !holds; shown.Skipped {
			return shown, err
		}
	}
	calls, lookup, err := destination.PrepareStep(f.To(step), step, scope)
	for _, call := range calls {
		shown.Requests = append(shown.Requests, show(f, call))
	}
	if lookup != nil {
		shown.Lookup = new(show(f, lookup))
	}
	return shown, err
}

func show(f flow.Flow, request *destination.Request) Request {
	r := request.Preview()
	shown := Request{Method: r.Method, URL: hide(f, r.URL), Headers: map[string]string{}}
	for name, values := range r.Header {
		shown.Headers[name] = hide(f, strings.Join(values, ", "))
	}
	if body := hide(f, string(r.Body)); json.Valid([]byte(body)) {
		shown.JSON = json.RawMessage(body)
	} else {
		shown.Text = body
	}
	return shown
}

func hide(f flow.Flow, text string) string {
	return expr.Text(mask.WithoutSecrets(f.Config.Secrets, text))
}
