package console

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/exchange"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/expr"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// eventGone reports whether a finished run's event has gone. Retention removes what goes with it only at its next pass.
func (v *runView) eventGone() bool {
	return run.Finished(v.Run) && v.Input.GetEventSequence() != 0 && v.record() == nil
}

// exchange describes an attempt of the unit s, or returns nil.
func (v *runView) exchange(s *pb.Step, a *pb.Attempt) *api.Exchange {
	if a.Exchange == nil || v.eventGone() {
		return nil
	}
	x := proto.CloneOf(a.Exchange)
	if x.ReplyIsResult && !s.Confirmed { // else the result is a person's
		x.Reply = s.Result
	}
	return v.shownExchange(x, a.Outcome == run.OK)
}

// shownExchange changes x. A result may hold a token, which a later step may have sent under any name.
func (v *runView) shownExchange(x *pb.Exchange, succeeded bool) *api.Exchange {
	if v.secrets == nil {
		var fetched exchange.Credentials
		for _, s := range v.Steps {
			fetched.Hide(s.Result)
		}
		v.secrets = mask.SecretHider(slices.Concat(v.config.Secrets, fetched.Values()))
	}
	exchange.Clean(x, v.secrets)
	sent, answered := (*mask.Masker).Sent, (*mask.Masker).Refusal
	if succeeded {
		answered = (*mask.Masker).Value
	}
	return &api.Exchange{
		Method: x.Method, Path: v.shownPath(x), Request: v.shownBody(sent, x.Request, x.Form), Reply: v.shownBody(answered, x.Reply, false),
		RequestSize: int(x.RequestSize), ReplySize: int(x.ReplySize), DurationMs: int(x.TookMs),
	}
}

// maskedPart is for a part of an exchange, which has no secrets left.
func (v *runView) maskedPart(masked func(*mask.Masker, any) any, value any) any {
	if v.revealed {
		return value
	}
	return masked(v.masker(), value)
}

func (v *runView) shownBody(masked func(*mask.Masker, any) any, text string, isForm bool) json.RawMessage {
	body, isJSON := exchange.Decode(text)
	switch {
	case text == "":
		return nil
	case isForm:
		body = exchange.DecodePairs(text)
	case !isJSON:
		body = cmp.Or(flow.Stored(text), any(text)) // a result that is plain text is stored in quotes
	}
	return encoded(v.maskedPart(masked, body))
}

func (v *runView) shownPath(x *pb.Exchange) string {
	path, query, _ := strings.Cut(x.Path, "?")
	if plain, err := url.PathUnescape(path); err == nil {
		path = plain
	}
	if path != "" {
		path = expr.Text(v.maskedPart((*mask.Masker).Sent, path))
	}
	fields, _ := v.maskedPart((*mask.Masker).Sent, exchange.DecodePairs(query)).(map[string]any)
	separator := "?"
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		path, separator = path+separator+name+"="+expr.Text(fields[name]), "&"
	}
	if x.PathCut {
		path += "…"
	}
	return path
}

// inDoubt describes the write that a run which died as unknown may have made, or returns nil.
func (v *runView) inDoubt() *api.Exchange {
	s := run.Unsettled(v.Run)
	if v.Death.GetClass() != run.ClassUnknown || s.GetDoubt().GetFirst() == nil {
		return nil
	}
	for _, a := range s.Attempts {
		if a.Number == s.Doubt.First.Attempt && !a.Lookup && a.Exchange.GetRequest()+a.Exchange.GetPath() != "" {
			return v.exchange(s, a)
		}
	}
	return v.renderedAgain(s)
}

// renderedAgain is for a write whose writer stopped before it stored the exchange. The intent's hash shows whether the
// flow still gives the very same request.
func (v *runView) renderedAgain(s *pb.Step) *api.Exchange {
	f, known := flow.Of(v.config, v.Run)
	if !known || f.CallOf(v.Run, run.UnitOf(s)) == nil {
		return nil
	}
	r, intent := proto.CloneOf(v.Run), s.Doubt.First
	r.Job = &pb.Job{Step: s.Name, Item: s.Item, Revision: s.Revision}
	prepared, request := destination.PrepareWork(f.Evaluator().Work(r, intent.At.AsTime()))
	if request.Hash == "" || request.Hash != intent.RequestHash {
		return nil
	}
	return v.shownExchange(prepared.Call.Exchange(), false)
}
