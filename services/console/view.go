package console

import (
	"context"
	"encoding/json"
	"strings"
	"sync"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/store/index"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A runView describes one run to one caller. Its functions read from the stores when they are first called.
type runView struct {
	*pb.Run
	row      index.Run
	config   *config.Config
	language string
	// revealed leaves the personal data in.
	revealed bool
	// secrets is set by the first exchange that is shown.
	secrets *strings.Replacer

	record   func() any
	versions func() []index.Version
	// masker knows every record that the run has had, since a result or an item's key may be from any of them.
	masker func() *mask.Masker
}

func (o *operations) view(ctx context.Context, e ledger.Entry) *runView {
	v := &runView{Run: e.Run, row: index.RunOf(e.Run, e.Revision), config: o.Config.Get(), language: languageOf(ctx)}
	v.record = sync.OnceValue(func() any { return o.recordOf(ctx, e.Run) })
	v.versions = sync.OnceValue(func() []index.Version { return o.versionsOf(ctx, e.Run) })
	v.masker = sync.OnceValue(func() *mask.Masker {
		known := append([]any{v.record(), flow.Stored(e.Later.GetRecord())}, o.earlierRecords(ctx, e.Run, v.versions())...)
		return flow.ResultMasker(v.config, e.Run, known...)
	})
	return v
}

// shown masks what came from outside, such as a result.
func (v *runView) shown(value any) any { return v.unlessRevealed((*mask.Masker).Value, value) }

// shownResult leaves an approval's answer, which is a user's name and their note.
func (v *runView) shownResult(p run.PlannedStep, result any) any {
	if p.Wait.For == run.ForPerson {
		return expr.MapParts(result, func(part any) any { return v.shownText(expr.Text(part)) })
	}
	return v.shown(result)
}

// shownSent masks what the flow made, such as a request.
func (v *runView) shownSent(value any) any { return v.unlessRevealed((*mask.Masker).Sent, value) }

// shownText masks the words of a person or a destination.
func (v *runView) shownText(text string) string {
	if text == "" {
		return "" // which spares reading the run's records
	}
	return expr.Text(v.unlessRevealed(func(m *mask.Masker, _ any) any { return m.Text(text) }, text))
}

func (v *runView) unlessRevealed(masked func(*mask.Masker, any) any, value any) any {
	if v.revealed {
		return v.withoutSecrets(value)
	}
	return masked(v.masker(), value)
}

func (v *runView) withoutSecrets(value any) any { return mask.WithoutSecrets(v.config.Secrets, value) }

func (v *runView) shownRecord(record any) json.RawMessage {
	if v.revealed {
		return encoded(v.withoutSecrets(record))
	}
	return masked(flow.MaskerOf(v.config, v.Run, record), record)
}

// shownKey is empty for a step that is no item. s may be nil.
func (v *runView) shownKey(s *pb.Step) string {
	if s.GetSealed() {
		return mask.Hidden
	}
	if s.GetItem() == "" || v.revealed {
		return expr.Text(v.withoutSecrets(s.GetItem()))
	}
	return v.masker().Key(s.Item)
}

func (v *runView) stepName(id string) string { return flow.StepName(v.config, v.Shop, v.Flow, id) }

func masked(masker *mask.Masker, value any) json.RawMessage { return encoded(masker.Value(value)) }

// encoded leaves null out.
func encoded(value any) json.RawMessage {
	if value == nil {
		return nil
	}
	return json.RawMessage(expr.Encode(value))
}
