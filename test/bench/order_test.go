package bench

import (
	"fmt"
	"strconv"
)

// Orders are numbered from 0. Their ids have 16 digits, as a platform's do.
const firstID = 1_800_000_000_000_000

func orderID(number int) string { return strconv.Itoa(firstID + number) }

const (
	addressJSON = `{"name":"Nguyễn Văn An","phone":"0900000000","address1":"123 Đường Số 1","ward":"Phường Bến Nghé",` +
		`"district":"Quận 1","province":"Hồ Chí Minh","province_code":"HC","country":"Vietnam","country_code":"VN","zip":"700000"}`
	orderJSON = `{"id":%[1]d,"name":"#%[1]d","order_number":"#%[1]d","email":"buyer%[1]d@example.com",` +
		`"created_at":"2026-01-15T03:04:05Z","updated_at":"2026-01-15T03:04:05Z","currency":"VND","financial_status":"pending",` +
		`"fulfillment_status":"notfulfilled","gateway":"Thanh toán khi giao hàng (COD)","source_name":"web",` +
		`"subtotal_price":1500000,"total_discounts":0,"total_tax":0,"total_price":1530000,"note":"Giao giờ hành chính",` +
		`"customer":{"id":%[1]d,"first_name":"An","last_name":"Nguyễn Văn","phone":"0900000000","orders_count":3},` +
		`"billing_address":` + addressJSON + `,"shipping_address":` + addressJSON + `,` +
		`"shipping_lines":[{"code":"standard","title":"Giao hàng tận nơi","price":30000}],"line_items":[`
	itemJSON = `{"id":%d,"sku":"SKU-%04d","quantity":%d,"price":250000,"grams":300,"product_id":%d,"variant_id":%d,` +
		`"title":"Áo thun cotton cổ tròn","variant_title":"Trắng / M","vendor":"Example","requires_shipping":true,"total_discount":0},`
)

// orderBody is a made-up order of about 2 KB. It is printed, not marshalled, to leave the CPU to the contender.
func orderBody(number int) []byte {
	id := firstID + number
	body := fmt.Appendf(make([]byte, 0, 2304), orderJSON, id)
	for i := range 3 {
		body = fmt.Appendf(body, itemJSON, id+i, (id+i)%5000, i+1, 1_000_000+i, 2_000_000+i)
	}
	return append(body[:len(body)-1], "]}"...)
}
