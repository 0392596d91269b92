package pages

import (
	"encoding/json"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
)

// openLines is how many of an order's items show before the visitor asks for the rest.
const openLines = 3

// FirstLines lists the items that show at once.
func (s runPage) FirstLines() []api.Line { return s.Lines[:min(len(s.Lines), openLines)] }

// OtherLines lists the rest.
func (s runPage) OtherLines() []api.Line { return s.Lines[min(len(s.Lines), openLines):] }

// Decimal groups the digits of a number that the API gave as text.
func (v *visit) Decimal(number string) string {
	value, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return number
	}
	return v.Amount(value)
}

// Money is an amount with its currency, if that is known.
func (v *visit) Money(amount, currency string) string {
	switch currency {
	case "":
		return v.Decimal(amount)
	case "VND":
		currency = "₫"
	}
	return v.Decimal(amount) + "\u00a0" + currency
}

// Bytes words a size.
func (v *visit) Bytes(size int) string { return humanize.IBytes(uint64(size)) }

// Duration words how long a call took.
func (v *visit) Duration(ms int) string {
	if ms < 1000 {
		return strconv.Itoa(ms) + "\u00a0ms"
	}
	return v.Amount(float64(ms/100)/10) + "\u00a0s"
}

// plainText is a JSON string without its quotes, and any other JSON as it is.
func plainText(data json.RawMessage) string {
	if text, isText := flow.Stored(string(data)).(string); isText {
		return text
	}
	return string(data)
}

// lastCall is the newest attempt that has an exchange, or nil.
func lastCall(attempts []api.Attempt) *api.Attempt {
	for i := len(attempts) - 1; i >= 0; i-- {
		if attempts[i].Exchange != nil {
			return &attempts[i]
		}
	}
	return nil
}

// askBeforeResending names the risk of sending a write in doubt again. Only its own button sends.
func askBeforeResending(v *visit) error {
	r, err := v.client.Run(v.ctx(), v.r.PathValue("id"))
	if err != nil {
		return err
	}
	if r.Class != run.ClassUnknown.Name() || !v.CanDecide() {
		return v.redirect("/runs/"+r.ID, "")
	}
	return v.render("resend", r)
}
