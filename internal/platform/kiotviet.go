package platform

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

const (
	kiotvietSignature = "X-Hub-Signature"
	kiotvietDelete    = "delete"
)

// kiotviet documents HMAC-SHA256 but neither its label, nor its encoding, nor the form of its key.
var kiotviet = Platform{
	Name: "kiotviet",
	config: config.Platform{
		APIKeys: config.Keys{Optional: []string{"url", "token_url"}, Required: []string{"retailer", "client_id", "client_secret"}},
		Events: slices.Concat(
			events("", "order.update invoice.update stock.update delete"), events("customer.", "update delete"),
			events("product.", "update delete"), events("category.", "update delete"), events("branch.", "update delete"),
			events("pricebook.", "update delete"), events("pricebookdetail.", "update delete")),
		CreateEventWord: "update", // there is no create event
		UniqueIDs:       []string{".Id"},
		Preset:          &kiotvietPreset,
	},
	webhook: webhook{
		presented: func(_ *config.Source, r Request) []string {
			value := r.Header.Get(kiotvietSignature)
			value = cmp.Or(afterPrefix("sha1=", value), afterPrefix("sha256=", value), value)
			return []string{value, strings.ToLower(value)}
		},
		expected: func(_ *config.Source, secret string, r Request) (signatures []string) {
			for _, key := range append(decodedKey(secret), secret) {
				signature := mac(key, r.Body)
				signatures = append(signatures, hexOf(signature), base64Of(signature))
			}
			return signatures
		},
		name: func(_ *config.Source, r Request) (eventType, delivery string) {
			body := r.decoded()
			if notifications, _ := expr.At(body, "Notifications").([]any); len(notifications) > 0 {
				eventType = kiotvietType(notifications[0])
			} else if expr.At(body, "RemoveId") != nil {
				eventType = kiotvietDelete
			}
			return eventType, textAt(body, "Id")
		},
		split: kiotvietSplit,
		store: storeField{name: "Notifications[].Action", matches: kiotvietFromStore},
		sign: func(_ *config.Source, secret string, _ Event, _ time.Time, r *Request) {
			r.Header.Set(kiotvietSignature, hexOf(mac(secret, r.Body)))
		},
	},
	Answers: Answers{
		refusal: func(int) int { return http.StatusServiceUnavailable }, // a 4xx ends the subscription
		recognize: func(h http.Header) bool {
			return h.Get(kiotvietSignature) != "" && h.Get(githubEvent) == "" // GitHub sends that signature too
		},
	},
	History: History{
		created: []string{"CreatedDate", "PurchaseDate"}, parseTime: dateIn(vietnam), ids: []string{"Id", "Code"},
		events:    map[string]condition{"order.update": {}, "invoice.update": {}},
		cancelled: func(record any) bool { return textAt(record, "StatusValue") == "Đã hủy" },
	},
	orderList: kiotvietOrders,
	Order: config.OrderFields{
		Total: []string{"Total"}, Items: []string{"OrderDetails", "InvoiceDetails"},
		SKU: []string{"ProductCode"}, Title: []string{"ProductName"}, Quantity: []string{"Quantity"}, Price: []string{"Price"},
		Buyer: []string{"CustomerName"}, Contacts: []string{"OrderDelivery.ContactNumber", "InvoiceDelivery.ContactNumber"},
	},
	Starter: Starter{
		Event: "order.update", Key: ".Id", Label: ".Code", Rules: itemRules(".OrderDetails", ".Quantity"), Orders: true,
		FlowLines: []string{
			"# A draft gets no slip. The order gets one with the first event that shows it confirmed.",
			`when: .StatusValue != "Phiếu tạm"`, `cancel_when: .StatusValue == "Đã hủy"`,
		},
		BodyLine: `items: "[.OrderDetails[] | {sku: .ProductCode, quantity: .Quantity}]"`,
		Sample: `{
  "Id": "5b1c7a52-0d3e-4f60-9a11-2c8e6f4d7b90",
  "Attempt": 1,
  "Notifications": [
    {
      "Action": "order.update.100200",
      "Data": [
        {
          "Id": 999000000000001,
          "Code": "DHTEST1",
          "StatusValue": "Đã xác nhận",
          "ModifiedDate": null,
          "Total": 380000,
          "OrderDetails": [{"ProductCode": "TRA-SEN-100", "Quantity": 2, "Price": 190000}]
        }
      ]
    }
  ]
}`,
	},
}

// kiotvietPreset has no Updates, since the event that starts a run also brings its edits.
var kiotvietPreset = config.Preset{
	Events: events("", "order.update invoice.update"), Edits: events("", "order.update invoice.update"),
	IDs: []string{".Id", ".Code"},
	// ModifiedDate is null until the first edit. PurchaseDate cannot stand in: staff may set it to a later day.
	Version:    expr.MustCompile(`if has("ModifiedDate") then .ModifiedDate // "1970-01-01T00:00:00Z" else null end`),
	CancelWhen: expr.MustCompile(`.StatusValue == "Đã hủy"`),
	Watch: expr.MustCompile(`{
		items: [(.OrderDetails // .InvoiceDetails)[]? | {ProductCode, Quantity, Price}],
		total: .Total,
		address: (.OrderDelivery // .InvoiceDelivery | objects // {} | {Receiver, ContactNumber, Address, WardName, LocationName})
	}`),
}

// kiotvietType drops the retailer's id from an Action such as order.update.500123. A notification that deletes bare
// ids gets the same name as the documented deletion, which has no Notifications.
func kiotvietType(notification any) string {
	parts := kiotvietAction(notification)
	data, _ := expr.At(notification, "Data").([]any)
	isObject := func(item any) bool { _, is := item.(map[string]any); return is }
	if len(parts) > 1 && parts[1] == kiotvietDelete && !slices.ContainsFunc(data, isObject) {
		return kiotvietDelete
	}
	return clip(strings.Join(parts[:min(len(parts), 2)], "."))
}

func kiotvietAction(notification any) []string {
	return strings.SplitN(strings.ToLower(textAt(notification, "Action")), ".", 3)
}

// kiotvietFromStore refuses only an Action that names another retailer, since the documented forms name none.
func kiotvietFromStore(r Request, own func(string) bool) bool {
	notifications, _ := expr.At(r.decoded(), "Notifications").([]any)
	return !slices.ContainsFunc(notifications, func(notification any) bool {
		parts := kiotvietAction(notification)
		return len(parts) == 3 && !own(parts[2])
	})
}

func kiotvietSplit(_ *config.Source, eventType string, body any) (records []Record, _ error) {
	if expr.At(body, "RemoveId") != nil {
		return []Record{{Type: eventType, Value: body}}, nil
	}
	notifications, _ := expr.At(body, "Notifications").([]any)
	for _, notification := range notifications {
		switch data := expr.At(notification, "Data").(type) {
		case []any:
			if named := kiotvietType(notification); named != kiotvietDelete {
				records = append(records, recordsOf(named, data)...)
			} else if len(data) > 0 {
				alias := clip(kiotvietAction(notification)[0] + "." + kiotvietDelete)
				records = append(records, Record{Type: named, Alias: alias, Value: map[string]any{"RemoveId": data}})
			}
		case nil:
		default:
			return nil, phrase.New("split.kiotviet_data")
		}
	}
	return records, nil
}

const kiotvietOrigin = "https://public.kiotapi.com"

// kiotvietOrders describes an API that allows 5,000 calls an hour. Its times are Vietnam's, and name no zone.
func kiotvietOrders(api *config.SourceAPI, on config.On, p period) OrderList {
	l := OrderList{
		origin:  strings.TrimRight(cmp.Or(api.URL, kiotvietOrigin), "/"),
		Headers: map[string]config.Secret{"Retailer": config.Secret(api.Retailer)},
		OAuth2: &config.OAuth2{
			TokenURL: config.Secret(cmp.Or(api.TokenURL, "https://id.kiotviet.vn/connect/token")),
			ClientID: api.ClientID, ClientSecret: api.ClientSecret, Params: map[string]string{"scopes": "PublicApi.Access"},
		},
		Interval: time.Second, field: "data", next: nextByOffset, zone: vietnam, asWebhook: pascalCase,
		placed: []string{"createdDate", "purchaseDate", "modifiedDate"},
	}
	if l.origin != kiotvietOrigin && api.TokenURL == "" { // another origin has tokens of its own
		l.OAuth2.TokenURL = config.Secret(l.origin + "/connect/token")
	}
	// No upper bound: it would apply to the last change, and hide an order that was edited since.
	since := func(path, filter string) query {
		return query{path, url.Values{
			filter:    {p.widened(ZoneMargin).from.In(vietnam).Format(localTime)},
			"orderBy": {"id"}, "orderDirection": {"Asc"}, "pageSize": {"100"}, "currentItem": {"0"},
		}}
	}
	startsOn := func(prefix string) bool {
		return slices.ContainsFunc(on.Events, func(e string) bool { return strings.HasPrefix(strings.ToLower(e), prefix) })
	}
	if startsOn("order.") || !startsOn("invoice.") {
		l.queries = append(l.queries, since("/orders", "lastModifiedFrom"))
	}
	if startsOn("invoice.") { // the first may leave out one that was never edited, the second one that is backdated
		for _, filter := range []string{"lastModifiedFrom", "fromPurchaseDate"} {
			q := since("/invoices", filter)
			q.values.Set("includePayment", "true") // a webhook has these, and a list only if it is asked
			q.values.Set("includeInvoiceDelivery", "true")
			l.queries = append(l.queries, q)
		}
	}
	return l
}

func nextByOffset(p listPage) (*url.URL, error) {
	read := p.number("currentItem") + len(p.items)
	switch total, err := strconv.Atoi(textAt(p.body, "total")); {
	case len(p.items) > 0:
		return p.with("currentItem", read), nil
	case err == nil && read < total:
		return nil, errListEndedEarly
	}
	return nil, nil
}

// pascalCase names the API's fields as the webhooks do, so that one flow reads both.
func pascalCase(record map[string]any) map[string]any {
	renamed := make(map[string]any, len(record))
	for name, value := range record {
		if first, size := utf8.DecodeRuneInString(name); size > 0 {
			name = string(unicode.ToUpper(first)) + name[size:]
		}
		renamed[name] = pascalCaseWithin(value)
	}
	return renamed
}

func pascalCaseWithin(value any) any {
	if object, isObject := value.(map[string]any); isObject {
		return pascalCase(object)
	}
	return expr.MapParts(value, pascalCaseWithin)
}
