package flow

import (
	"slices"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Expire takes the personal data out of a finished run whose events have gone. What the flow's expressions read stays,
// so a resend compares as it did, and an amendment or an undoing is sent as it would have been.
func Expire(c *config.Config, r *pb.Run) {
	f, hasFlow := Of(c, r)
	masker := ResultMasker(c, r, Stored(r.Input.GetRecord()))
	reduce := func(text *string, needed [][]string) {
		if value := Stored(*text); value != nil {
			*text = expr.Encode(masker.Lasting(value, needed))
		}
	}
	for s := range run.Units(r) {
		var needed config.Needed
		if hasFlow && f.StepByID(s.Name) != nil {
			needed = f.StepByID(s.Name).Needed
		}
		reduce(&s.Result, needed.Result)
		reduce(&s.Callback, needed.Result)
		for _, sent := range []*pb.Sent{s.Sent, s.Pending} {
			if sent != nil {
				reduce(&sent.Body, needed.Sent)
				reduce(&sent.Item, needed.Item)
			}
		}
	}
	var plan run.Plan
	if hasFlow {
		plan = f.Plan()
	}
	sealItems(r, plan, masker)
	run.Expire(r)
}

// sealItems hides the values of `once` and `item_key` that may be personal. Those of a step with an `undo` stay, since the
// undoing's step key is made from them, and a cancellation need not bring them.
func sealItems(r *pb.Run, plan run.Plan, masker *mask.Masker) {
	for _, s := range r.Steps {
		if slices.ContainsFunc(plan, func(p run.PlannedStep) bool { return p.Step == s.Name && p.Undo.Destination != "" }) {
			continue
		}
		for _, item := range s.Items {
			isCode := !item.Shared && mask.UnjudgedKey(item.Item) == item.Item // as a SKU, by which a person finds the line
			if !item.Sealed && !isCode && masker.Key(item.Item) != item.Item {
				run.Seal(r, item)
			}
		}
	}
}
