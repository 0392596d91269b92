package run

import (
	"slices"

	"golang.org/x/text/unicode/norm"

	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// An OldKey is a form of a record's key under which an earlier release may have stored its run.
type OldKey struct {
	Key
	// Doubt is set if other records had the same key in this form. A run under it is then not known to be this
	// record's, so the record opens its own, dead with this refusal.
	Doubt *Refusal
}

// RunIDs lists each id that the record's run may have, in the order in which to look for it.
func (a Arrival) RunIDs() []string {
	var ids []string
	for _, old := range a.OldKeys {
		if old.Doubt == nil {
			ids = append(ids, ID(a.Shop, a.Flow, old.Key))
		}
	}
	if own := a.RunID(); !slices.Contains(ids, own) {
		ids = append(ids, own)
	}
	return ids
}

// For returns a with the key of r, if that is a form of a's key.
func (a Arrival) For(r *pb.Run) Arrival {
	for _, form := range append([]OldKey{{Key: a.Key}, {Key: a.ScheduledKey}}, a.OldKeys...) {
		stored := Key{r.Key, form.Kind}
		if form.Doubt == nil && norm.NFC.String(form.Text) == norm.NFC.String(r.Key) && ID(a.Shop, a.Flow, stored) == r.Id {
			a.Key, a.OldKeys = stored, nil
			break
		}
	}
	return a
}
