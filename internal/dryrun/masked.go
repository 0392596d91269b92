package dryrun

import (
	"encoding/json"
	"net/url"

	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/store/bus"
)

// OfStored is Of for a real buyer's event. The flow sees the event whole, and the result is masked.
func OfStored(f flow.Flow, event bus.Event) Result {
	result, entries := Of(f, event), Classify(f, event).Entries
	for i, a := range entries { // the records after these are those that no flow takes, whose keys are masked already
		record, m := &result.Records[i], f.Masker(flow.Stored(a.Record()))
		if record.Key != "" {
			record.Key = hide(f, a.ShownKey())
		}
		record.Reason = m.Text(record.Reason)
		for j := range record.Steps {
			record.Steps[j].mask(m)
		}
		for j := range record.Differences {
			d := &record.Differences[j]
			d.Item, d.Before, d.After = m.Key(d.Item), maskedJSON(m, d.Before), maskedJSON(m, d.After)
		}
	}
	return result
}

func (s *Step) mask(m *mask.Masker) {
	s.Item = m.Key(s.Item)
	if s.Wait != nil {
		s.Wait.Question = expr.Text(m.Sent(s.Wait.Question))
	}
	if s.Lookup != nil {
		s.Lookup.mask(m)
	}
	for i := range s.Requests {
		s.Requests[i].mask(m)
	}
}

func (r *Request) mask(m *mask.Masker) {
	sent := func(text string) string { return expr.Text(m.Sent(text)) }
	if u, err := url.Parse(r.URL); err == nil && u.Host != "" { // the origin is the config's
		origin := u.Scheme + "://" + u.Host
		r.URL = origin + sent(r.URL[len(origin):])
	} else {
		r.URL = sent(r.URL)
	}
	for name, value := range r.Headers {
		if name != "Content-Type" && name != "Accept" && name != "User-Agent" {
			r.Headers[name] = sent(value)
		}
	}
	r.JSON, r.Text, r.Signs = maskedJSON(m, r.JSON), sent(r.Text), sent(r.Signs)
	if r.Before != nil {
		r.Before.mask(m)
	}
}

func maskedJSON(m *mask.Masker, data json.RawMessage) json.RawMessage {
	if len(data) == 0 {
		return nil
	}
	return json.RawMessage(expr.Encode(m.Sent(flow.Stored(string(data)))))
}
