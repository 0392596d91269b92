package console

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/edit"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/ledger"
)

// replaced corrects a dead run's record. Like a correction by hand it starts from the masked record, so a dry run
// cannot test a guess at a phone number.
func (o *operations) replaced(ctx context.Context, e ledger.Entry, r api.Replacement) (json.RawMessage, *api.Change, error) {
	f, err := flowOf(o.Config.Get(), e.Run)
	if err != nil {
		return nil, nil, err
	}
	if strings.Contains(r.From+r.To, mask.Hidden) {
		return nil, nil, invalid(phrase.New("bulk.masked"))
	}
	newest := run.Newest(e.Run)
	record := flow.Stored(newest.Record)
	suspects, read := f.FieldsToCorrect(newest, record, o.view(ctx, e).refusal())
	shown := flow.Stored(string(masked(f.Masker(record), record)))
	if len(suspects) == 0 && r.Field != "" { // the person knows better than the refusal says
		suspects = read
	}
	var fields []string
	for _, path := range suspects {
		field := edit.Field(shown, path)
		if text, isPlain := edit.TextAt(shown, path); isPlain && text == r.From && matches(r.Field, field) && !slices.Contains(fields, field) {
			fields = append(fields, field)
		}
	}
	switch {
	case len(fields) == 0:
		return nil, nil, conflict(phrase.New("bulk.not_at_fault"))
	case len(fields) > 1:
		return nil, nil, conflict(phrase.New("bulk.several_fields", "Fields", strings.Join(fields, ", ")))
	}
	change := &api.Change{ID: e.Id, Field: fields[0], Values: edit.Replace(shown, fields[0], r.From, r.To)}
	corrected := encoded(shown)
	arrival, err := o.reclassify(f, e.Run, corrected)
	if err == nil && !e.Keyless && arrival.RunID() != e.Id {
		err = conflict(phrase.New("run.refused.other_key"))
	}
	return corrected, change, err
}
