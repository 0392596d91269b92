package order

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/motlan/motlan/internal/core/contact"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// An order is found by its first maxSKUs different SKUs.
const (
	maxSKUs     = 100
	maxCode     = 64
	maxInitials = 4
)

// Summary returns what a run keeps of the order for lists and search, or nil if there is nothing.
// It leaves out a total or a SKU that is among hidden.
func (o Order) Summary(hidden []string) *pb.Summary {
	s := &pb.Summary{}
	if !slices.ContainsFunc(hidden, func(text string) bool { return withoutTrailingZeros(text) == o.Total }) && o.Total != "" {
		s.Total, s.Currency = o.Total, o.Currency
	}
	for _, line := range o.Lines {
		if sku := line.SKU; len(s.Skus) < maxSKUs && isSKU(sku) && !slices.Contains(s.Skus, sku) && !slices.Contains(hidden, sku) {
			s.Skus = append(s.Skus, sku)
		}
	}
	for _, text := range o.Contacts {
		if normal, ok := contact.Parse(text); ok && !slices.Contains(s.Contacts, normal) {
			s.Contacts = append(s.Contacts, normal)
		}
	}
	if s.Buyer = maskedBuyer(o.Buyer, s.Contacts); s.Total == "" && s.Buyer == "" && s.Skus == nil && s.Contacts == nil {
		return nil
	}
	return s
}

// isSKU refuses a contact, since a viewer may search by SKU.
func isSKU(text string) bool {
	_, isContact := contact.Parse(text)
	return text != "" && len(text) <= maxCode && utf8.ValidString(text) && !isContact
}

// maskedBuyer gives enough to tell two orders apart, and too little to name or reach anyone: "T.T.M. ***567".
func maskedBuyer(name string, contacts []string) string {
	var initials []string
	for word := range strings.FieldsSeq(name) {
		if first, _ := utf8.DecodeRuneInString(word); unicode.IsLetter(first) && len(initials) < maxInitials {
			initials = append(initials, string(unicode.ToUpper(first))+".")
		}
	}
	masked := strings.Join(initials, "")
	if i := slices.IndexFunc(contacts, func(c string) bool { return !strings.Contains(c, "@") }); i >= 0 {
		masked += " ***" + contacts[i][len(contacts[i])-3:]
	}
	return strings.TrimSpace(masked)
}
