package chat

import (
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/httpapi"
	"github.com/motlan/motlan/internal/expr"
)

// Webhook is the type `webhook`: the user's own system, so its text is neither escaped nor cut, and it has no rate.
var Webhook = &destination.Driver{
	DriverSpec: chatSpec(config.DriverSpec{Type: "webhook", Keys: config.Keys{Required: []string{"url"}}}),
	Prepare: func(to *config.Destination, step *config.Step, scope expr.Scope) (destination.Call, error) {
		text, err := destination.Render("text", step.Text, scope, destination.AsText)
		if err != nil {
			return nil, err
		}
		r := httpapi.NewCall(to, scope, step.Success)
		r.SetJSON(map[string]any{"text": text})
		return r, r.SetURL(to.URL, "")
	},
	PrepareNotice: func(to *config.Destination, n destination.Notice) (destination.Call, error) {
		r := httpapi.NewCall(to, expr.Scope{Zone: to.Zone.Location}, nil)
		r.SetJSON(map[string]any{"kind": n.Kind, "state": n.State, "shop": n.Shop, "message": n.Message, "link": n.Link})
		return r, r.SetURL(to.URL, "")
	},
}
