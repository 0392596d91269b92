package console

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/edit"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/platform"
	"github.com/motlan/motlan/internal/store/index"
)

// maxRelated bounds each of the two searches for an order's other runs.
const maxRelated = 20

// addOrder reads the order's total and items from the record as it is shown, so they are masked alike.
func (v *runView) addOrder(out *api.RunDetail, record any) {
	if v.eventGone() {
		out.Buyer = ""
	}
	f, known := flow.Of(v.config, v.Run)
	if !known || record == nil {
		return
	}
	out.PlacedAt = platform.Of(f.Source()).History.CreatedAt(record)
	o := f.Order(flow.Stored(string(out.Record)))
	if out.Total == "" { // the run is from before format 4
		out.Total, out.Currency = o.Total, o.Currency
	}
	if v.revealed {
		out.Buyer = strings.TrimSpace(o.Buyer + " " + cmp.Or(o.Contacts...))
	}
	for _, l := range o.Lines {
		out.Lines = append(out.Lines, api.Line{SKU: unlessHidden(l.SKU), Title: unlessHidden(l.Title), Quantity: l.Quantity, Price: l.Price})
	}
}

func unlessHidden(text string) string {
	if text == mask.Hidden {
		return ""
	}
	return text
}

// inContext adds what is known outside the run. A run can be read and decided on without that, so a failure only
// leaves it out.
func (o *operations) inContext(ctx context.Context, who person, v *runView) api.RunDetail {
	out := v.detail()
	var err error
	if out.Related, err = o.related(ctx, v); err != nil {
		o.Log.Warn().Err(err).Str("run", v.Id).Msg("cannot list the order's other runs")
	}
	f, known := flow.Of(v.config, v.Run)
	switch {
	case !known:
	case v.State == run.Dead:
		newest := run.Newest(v.Run)
		out.Suspects, out.Read = f.FieldsToCorrect(newest, flow.Stored(newest.Record), v.refusal())
		shown := flow.Stored(string(out.Record))
		out.Suspects, out.Read = pathsIn(shown, out.Suspects), pathsIn(shown, out.Read)
	case v.Job != nil:
		if err := o.addGate(ctx, who, f, v, &out.Context); err != nil {
			o.Log.Warn().Err(err).Str("run", v.Id).Msg("cannot read the gate that the run waits at")
		}
	}
	return out
}

// pathsIn drops a path that a masked record lacks, since the name of a field may be personal too.
func pathsIn(shown any, paths [][]string) [][]string {
	return slices.DeleteFunc(paths, func(path []string) bool { return !edit.Has(shown, path) })
}

// refusal is what the destination said of the call that died, unmasked where that is still kept.
func (v *runView) refusal() string {
	attempts := run.Find(v.Run, run.UnitAt(v.Death)).GetAttempts()
	if v.Death.Class != run.ClassBusiness || len(attempts) == 0 {
		return ""
	}
	last := attempts[len(attempts)-1]
	if said := phrase.From(last).Value(run.Said); said != "" && !strings.Contains(said, mask.Hidden) {
		return said // the rest of the reply may repeat the whole request
	}
	return cmp.Or(last.Exchange.GetReply(), last.Reason)
}

func (o *operations) addGate(ctx context.Context, who person, f flow.Flow, v *runView, out *api.Context) error {
	to := f.Config.Destination(f.Shop, v.Job.Destination)
	if to == nil {
		return nil
	}
	g, err := o.Gates.Read(ctx, to)
	if err != nil {
		return err
	}
	now := o.Bus.Now()
	out.Shut = shutReasons(who, f.Config, to, g.For(f.Shop.ID()).Shut(now))
	if !slices.ContainsFunc(out.Shut, func(s api.Shut) bool { return s.Until.IsZero() }) { // a pause has no end
		out.GivesUpAt = now.Add(max(to.MaxWait.Duration-g.For(f.Shop.ID()).Waited(v.Job.Since.AsTime(), now), 0))
	}
	return nil
}

// related lists the runs of other flows that have the same label, or the same key from the same source.
func (o *operations) related(ctx context.Context, v *runView) (related []api.Run, _ error) {
	var rows []index.Run
	if !strings.Contains(v.row.Key, mask.Hidden) {
		byKey, err := o.Index.Runs(ctx, index.RunFilter{Shop: v.Shop, Key: v.row.Key, Limit: maxRelated})
		if err != nil {
			return nil, err
		}
		rows = filtered(byKey, func(r index.Run) bool {
			f, known := flow.Find(v.config, r.Shop, r.Flow)
			return r.EventID == v.row.EventID || known && f.On.Source == v.Input.GetSource()
		})
	}
	if label := v.row.Label; label != "" && !strings.Contains(label, mask.Hidden) {
		byLabel, err := o.Index.Runs(ctx, index.RunFilter{Shop: v.Shop, Search: index.Search{Text: label, Whole: true}, Limit: maxRelated})
		if err != nil {
			return nil, err
		}
		rows = append(rows, byLabel...)
	}
	for _, r := range rows {
		if r.Flow != v.Flow && !slices.ContainsFunc(related, func(listed api.Run) bool { return listed.ID == r.ID }) {
			related = append(related, summary(v.config, r, v.language))
		}
	}
	return related, nil
}
