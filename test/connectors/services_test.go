package connectors

import (
	"fmt"
	"slices"

	"github.com/motlan/motlan/test/internal/outside"
)

// A service is a stand-in, as a play sees it.
type service struct {
	*outside.Server
	// settings are the keys of a destination that leads to it.
	settings string
	// held names each thing that has been written to it.
	held func() []string
}

func serve(server *outside.Server, held func() []string, format string, values ...any) service {
	return service{server, fmt.Sprintf("url: %q, ", server.URL) + fmt.Sprintf(format, values...), held}
}

// names makes a `held` from one of a stand-in's lists.
func names[T any](list func() []T, name func(T) string) func() []string {
	return func() (all []string) {
		for _, item := range list() {
			all = append(all, name(item))
		}
		return all
	}
}

func shipmentCode(s outside.Shipment) string { return s.Code }
func invoiceNumber(i outside.Invoice) string { return i.Number }

func kiotViet(k *outside.KiotViet, held func() []string) service {
	return serve(k.Server, held, "type: kiotviet, token_url: %q, retailer: %s, client_id: %q, client_secret: %q",
		k.TokenURL, outside.Account, outside.AppID, k.Secret)
}

func kiotVietOrders(k *outside.KiotViet) service {
	return kiotViet(k, names(k.Orders, func(o outside.KiotVietOrder) string { return o.Code }))
}

func kiotVietCustomers(k *outside.KiotViet) service {
	return kiotViet(k, names(k.Customers, func(c outside.KiotVietCustomer) string { return fmt.Sprint(c.ID) }))
}

// sheets holds the column B of the sheet Đơn.
func (s *stage) sheets(book *outside.Sheets) service {
	book.SetRows("Đơn", []outside.Cell{"Motlan", "Mã đơn"})
	file := fmt.Sprintf("account-%d.json", len(s.plays))
	s.WriteFile(file, book.Credentials())
	rows := func() [][]outside.Cell { return book.Rows("Đơn")[1:] }
	return serve(book.Server, names(rows, func(row []outside.Cell) string { return fmt.Sprint(row[1]) }),
		"type: sheets, credentials: %s, spreadsheet: %s", file, outside.Spreadsheet)
}

func (s *stage) newLarkBase() *outside.LarkBase {
	return outside.NewLarkBase(s.t, outside.Object{"Key": "", "Mã đơn": "", "Ghi chú": "", "Điện thoại": "", "Tổng": 0.0, "Mã dài": "", "Công thức": ""})
}

func larkBase(l *outside.LarkBase) service {
	return serve(l.Server, names(l.Records, func(r outside.LarkRecord) string { return r.ID }),
		"type: lark-base, app_id: %q, app_secret: %q, app_token: %s", outside.AppID, l.Secret, outside.LarkApp)
}

func ghn(g *outside.GHN) service {
	return serve(g.Server, names(g.Shipments, shipmentCode), "type: ghn, token: %q, shop_id: %s", g.Token, outside.ShopID)
}

func sInvoice(v *outside.SInvoice) service {
	return serve(v.Server, names(v.Invoices, invoiceNumber), "type: s-invoice, username: %s, password: %q, tax_code: %q",
		outside.Account, v.Secret, outside.TaxCode)
}

func meInvoice(m *outside.MeInvoice) service {
	return serve(m.Server, names(m.Invoices, invoiceNumber), "type: meinvoice, appid: %q, taxcode: %q, username: %s, password: %q",
		outside.AppID, outside.TaxCode, outside.Account, m.Secret)
}

type storefront interface {
	AddOrder(id string, tags ...string)
	Tags(id string) []string
}

// addedTags gives an order the tag "vip". It holds the order's other tags, and says so if "vip" has gone.
func addedTags(store storefront) func() []string {
	store.AddOrder(theOrder, "vip")
	return func() []string {
		tags := store.Tags(theOrder)
		if !slices.Contains(tags, "vip") {
			return []string{"the shop's own tag is lost"}
		}
		return slices.DeleteFunc(tags, func(tag string) bool { return tag == "vip" })
	}
}

func haravan(h *outside.Haravan, held func() []string) service {
	return serve(h.Server, held, "type: haravan, token: %q", h.Token)
}
