package config

import (
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/config/decode"
	"github.com/motlan/motlan/internal/expr"
)

// checkKey refuses a key that a second delivery of the same record would not have.
func (l *loader) checkKey(f *Flow) {
	if f.Key != nil && l.Valid(&f.Key) {
		f.KeyProgram, f.KeyOperands = withDeliveryTime(f.Key), operandsOf(f.Key)
	}
	l.refuseKeyThat(f, func(read expr.Read) bool {
		ofEvent := len(read.Path) == 0 || read.Path[0] == "id" || read.Path[0] == "received_at"
		return read.From == expr.Clock || read.From == "$step_key" || read.From == "$event" && ofEvent
	})
}

func withDeliveryTime(key *expr.Expr) *expr.Expr {
	if slices.ContainsFunc(key.Reads(), func(read expr.Read) bool { return read.From == expr.Clock }) {
		if stopped, err := expr.Compile("def now: $from; " + key.Canonical()); err == nil {
			return stopped
		}
	}
	return key
}

func operandsOf(key *expr.Expr) []expr.Read {
	encodes := strings.Contains(key.String(), "@") // as @uri does: the value is intact, but no longer as text
	return slices.DeleteFunc(key.Reads(), func(read expr.Read) bool { return recordPath(read) == "" || read.Intact && !encodes })
}

// checkKeyFrom does the same for what one platform puts in a record.
func (l *loader) checkKeyFrom(source *Source, f *Flow) {
	l.refuseKeyThat(f, func(read expr.Read) bool { return slices.Contains(source.Descriptor.DeliveryFields, recordPath(read)) })
	if f.Key == nil || !l.Valid(&f.Key) || f.PerDelivery {
		return
	}
	if source.Platform == Schedule {
		l.checkTickKey(source, f)
	}
	paid := HasEvent(f.On.Events, PaidEvent) || slices.Contains(f.On.Events, everyEvent)
	if id := source.Descriptor.PaymentID; id != "" && paid && !f.KeyReads(id) {
		l.Refuse(&f.Key, decode.Say("key.payment", "Platform", source.Platform, "ID", id), decode.Say("key.payment_hint", "ID", id))
	}
}

func (l *loader) refuseKeyThat(f *Flow, varies func(expr.Read) bool) {
	if f.Key == nil || !l.Valid(&f.Key, &f.PerDelivery) {
		return
	}
	reads := f.Key.Reads()
	switch i := slices.IndexFunc(reads, varies); {
	case i >= 0 && f.PerDelivery && f.Reconcile != nil:
		l.Refuse(&f.Reconcile, decode.Say("key.reconciled"), decode.Say("key.reconciled_hint"))
	case i >= 0 && !f.PerDelivery:
		l.Refuse(&f.Key, decode.Say("key.per_delivery", "Read", l.QuotePart(&f.Key, reads[i].String())), decode.Say("key.per_delivery_hint"))
	}
}

// KeyReads reports whether the flow's key reads the record's field at a path, such as ".id".
func (f *Flow) KeyReads(path string) bool {
	return slices.ContainsFunc(f.Key.Reads(), func(read expr.Read) bool { return recordPath(read) == path })
}

// recordPath spells a read of the record as .a.b, where the input is the record. Any other read gives "".
func recordPath(read expr.Read) string {
	if read.From != expr.Input && read.From != "$record" {
		return ""
	}
	return expr.Read{From: expr.Input, Path: read.Path}.String()
}
