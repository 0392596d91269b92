package connectors

import (
	"fmt"

	"github.com/motlan/motlan/test/internal/outside"
)

const (
	theOrder = "100"
	anOrder  = `{"version": 1, "cancelled": false, "name": "#100", "phone": "0901234567", "sku": "SRM-120", "quantity": 7,
		"customer": "KH100", "branch": 40112, "table": "` + outside.LarkTable + `", "series": "` + outside.Series + `",
		"location": 963414, "total": 159000, "at_store": ` + theOrder + `}`
	// refusable makes an order that every service refuses, each for a reason of its own.
	refusable = `{"phone": "09", "sku": "SON-09", "branch": 0, "sheet": "Khác", "table": "tblOther", "series": "1C20TXX",
		"location": 1, "total": 0, "at_store": 404}`
)

// An operation is how the contract calls one `do`, and what must come of it.
type operation struct {
	open func(*stage) service
	// step has the step's `do` and `with`.
	step string
	// made is the name of the one thing that is written or read.
	made string
	// result is jq that takes that name from the step's result, however the step came by it.
	// Where the result has no such name, it gives a constant.
	result string
	// refusal is in the service's answer to a refusable order.
	refusal string
}

// operations has a case for each operation that `motlan connectors` lists.
var operations = map[string]operation{
	"kiotviet create_order": {
		open: func(s *stage) service { return kiotVietOrders(outside.NewKiotViet(s.t)) },
		step: `do: create_order, with: {branch: 40112, lines: '[{sku, quantity, price: 159000}]'}`,
		made: "DH000001", result: ".code", refusal: "Không có mã SON-09",
	},
	"kiotviet add_customer": {
		open: func(s *stage) service { return kiotVietCustomers(outside.NewKiotViet(s.t)) },
		step: `do: add_customer, with: {branch: .branch, code: .customer, name: '"Đỗ Thu Hằng"', phone: .phone}`,
		made: "5001", result: ".id", refusal: "Thông tin khách hàng không hợp lệ",
	},
	"sheets add_row": {
		open: func(s *stage) service { return s.sheets(outside.NewSheets(s.t)) },
		step: `do: add_row, with: {sheet: '.sheet // "Đơn"', values: {Mã đơn: .name}}`,
		made: "#100", result: `"#100"`, refusal: "Unable to parse range",
	},
	"lark-base add_row": {
		open: func(s *stage) service { return larkBase(s.newLarkBase()) },
		step: `do: add_row, with: {table: .table, values: {Mã đơn: .name}}`,
		made: "rec1", result: ".record_id", refusal: "TableIdNotFound",
	},
	"ghn create_shipment": {
		open: func(s *stage) service { return ghn(outside.NewGHN(s.t)) },
		step: `do: create_shipment, with: {to_name: '"Hằng"', to_phone: .phone, to_address: '"12 Ngõ Mẫu"', to_ward_name: '"Ba Đình"',
			to_province_name: '"Hà Nội"', is_new_to_address: true, weight: 500, length: 20, width: 15, height: 10,
			service_type_id: 2, payment_type_id: 1, required_note: '"KHONGCHOXEMHANG"', content: .sku}`,
		made: "GHN00001", result: ".order_code", refusal: "Số điện thoại không đúng",
	},
	"ghtk create_shipment": {
		open: func(s *stage) service {
			g := outside.NewGHTK(s.t)
			return serve(g.Server, names(g.Shipments, shipmentCode), "type: ghtk, token: %q, client_source: %q", g.Token, outside.ShopID)
		},
		step: `do: create_shipment, with: {products: '[{name: .sku, weight: 0.5, quantity}]', order: {
			pick_name: '"Hoa Mỹ"', pick_tel: '"0281234567"', pick_address: '"1 Lê Lợi"', pick_province: '"Huế"', pick_district: '"Phú Xuân"',
			name: '"Hằng"', tel: .phone, address: '"12 Ngõ Mẫu"', province: '"Hà Nội"', district: '"Ba Đình"', ward: '"Kim Mã"',
			hamlet: '"Khác"', pick_money: 0, value: 159000}}`,
		made: "S1.A1.1000", result: ".label", refusal: "Số điện thoại người nhận không hợp lệ",
	},
	"viettel-post create_shipment": {
		open: func(s *stage) service {
			v := outside.NewViettelPost(s.t)
			return serve(v.Server, names(v.Shipments, shipmentCode), "type: viettel-post, token: %q", v.Token)
		},
		step: `do: create_shipment, with: {SENDER_FULLNAME: '"Hoa Mỹ"', SENDER_PHONE: '"0281234567"', SENDER_ADDRESS: '"1 Lê Lợi, Huế"',
			RECEIVER_FULLNAME: '"Hằng"', RECEIVER_PHONE: .phone, RECEIVER_ADDRESS: '"12 Ngõ Mẫu, Hà Nội"', ORDER_PAYMENT: 1, ORDER_SERVICE: '"VCN"'}`,
		made: "15878180000", result: ".ORDER_NUMBER", refusal: "Incorrect data: RECEIVER_PHONE",
	},
	"s-invoice issue_invoice": {
		open: func(s *stage) service { return sInvoice(outside.NewSInvoice(s.t)) },
		step: `do: issue_invoice, with: {generalInvoiceInfo: {templateCode: '"1/001"', invoiceSeries: .series},
			buyerInfo: {buyerName: '"Hằng"'}, payments: [{paymentMethodName: '"TM/CK"'}], itemInfo: '[{itemCode: .sku, quantity}]'}`,
		made: outside.Series + "1", result: ".invoiceNo", refusal: "Ký hiệu hóa đơn không tồn tại",
	},
	"meinvoice issue_invoice": {
		open: func(s *stage) service { return meInvoice(outside.NewMeInvoice(s.t)) },
		step: `do: issue_invoice, with: {InvoiceData: [{InvSeries: .series, InvDate: '"2027-03-02"', TotalAmount: 159000,
			OriginalInvoiceDetail: '[{ItemCode: .sku, Quantity: .quantity}]'}]}`,
		made: "00000001", result: ".InvNo", refusal: "InvoiceTemplateNotExist",
	},
	"zalo-zns send_template": {
		open: func(s *stage) service {
			z := outside.NewZalo(s.t)
			return serve(z.Server, names(z.Messages, func(m outside.ZaloMessage) string { return m.ID }),
				"type: zalo-zns, token_url: %q, app_id: %q, secret_key: %q, refresh_token: %q", z.TokenURL, outside.AppID, z.Secret, z.Token)
		},
		step: `do: send_template, with: {phone: .phone, template_id: ` + outside.ZaloTemplate + `, template_data: {order: .name}}`,
		made: "a4d0243feee1", result: ".msg_id", refusal: "Phone number is invalid",
	},
	"haravan add_tags": {
		open: func(s *stage) service {
			h := outside.NewHaravan(s.t)
			return haravan(h, addedTags(h))
		},
		step: `do: add_tags, with: {order: .at_store, tags: '["đã xuất kho"]'}`,
		made: "đã xuất kho", result: `tostring | scan("đã xuất kho")`, refusal: "Not Found",
	},
	"haravan set_stock": {
		open: func(s *stage) service {
			h := outside.NewHaravan(s.t)
			h.SetStock(1130, 50)
			return haravan(h, func() []string {
				if len(h.Adjustments()) == 0 {
					return nil
				}
				return []string{fmt.Sprint(h.Stock(1130))}
			})
		},
		step: `do: set_stock, with: {inventory: {location_id: .location, line_items: '[{product_id: 1060, product_variant_id: 1130, quantity}]'}}`,
		made: "7", result: ".line_items[0].quantity", refusal: "Kho không tồn tại",
	},
	"sapo add_tags": {
		open: func(s *stage) service {
			store := outside.NewSapo(s.t)
			return serve(store.Server, addedTags(store), "type: sapo, access_token: %q", store.Token)
		},
		step: `do: add_tags, with: {order: .at_store, tags: '["đã xuất kho"]'}`,
		made: "đã xuất kho", result: `.tags | scan("đã xuất kho")`, refusal: "Not Found",
	},
	"my-kho create_slip": {
		open: func(s *stage) service { return newKho(s.t).service() },
		step: `do: create_slip, with: {order: .id, total: .total}`,
		made: "PK-1", result: ".id", refusal: "Tổng phải lớn hơn không",
	},
	"shopee get_order": {
		open: func(s *stage) service {
			shop := outside.NewShopee(s.t)
			shop.AddOrder(theOrder)
			return serve(shop.Server, nil, "type: shopee, partner_id: %s, partner_key: %q, shop_id: %s, refresh_token: %q",
				outside.AppID, shop.Secret, outside.ShopID, shop.Token)
		},
		step: `do: get_order, with: {id: .at_store}`,
		made: theOrder, result: ".order_sn",
	},
	"tiktok-shop get_order": {
		open: func(s *stage) service {
			shop := outside.NewTikTokShop(s.t)
			shop.AddOrder(theOrder)
			return serve(shop.Server, nil, "type: tiktok-shop, token_url: %q, app_key: %q, app_secret: %q, shop_cipher: %q, refresh_token: %q",
				shop.TokenURL, outside.AppID, shop.Secret, outside.ShopID, shop.Token)
		},
		step: `do: get_order, with: {id: .at_store}`,
		made: theOrder, result: ".id",
	},
}
