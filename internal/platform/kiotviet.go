package platform

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
)

const (
	kiotvietSignature = "X-Hub-Signature"
	kiotvietDelete    = "delete"
)

// kiotviet documents HMAC-SHA256 but neither its label, nor its encoding, nor the form of its key.
var kiotviet = platform{
	presented: func(_ *config.Source, r Request) []string {
		value := r.Header.Get(kiotvietSignature)
		value = cmp.Or(after("sha1=", value), after("sha256=", value), value)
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
		if notifications, _ := at(body, "Notifications").([]any); len(notifications) > 0 {
			eventType = kiotvietType(notifications[0])
		} else if at(body, "RemoveId") != nil {
			eventType = kiotvietDelete
		}
		return eventType, textAt(body, "Id")
	},
	split:     kiotvietSplit,
	fromStore: kiotvietFromStore,
	sign: func(_ *config.Source, secret string, _ Event, _ time.Time, r *Request) {
		r.Header.Set(kiotvietSignature, hexOf(mac(secret, r.Body)))
	},
	// A 4xx ends the subscription.
	answers: Answers{instead: func(int) int { return http.StatusServiceUnavailable }},
}

// kiotvietType drops the retailer's id from an Action such as order.update.500123. A deletion of bare ids is named as
// the documented one is, which has no envelope.
func kiotvietType(notification any) string {
	parts := kiotvietAction(notification)
	data, _ := at(notification, "Data").([]any)
	isObject := func(item any) bool { _, is := item.(map[string]any); return is }
	if len(parts) > 1 && parts[1] == kiotvietDelete && !slices.ContainsFunc(data, isObject) {
		return kiotvietDelete
	}
	return fact(strings.Join(parts[:min(len(parts), 2)], "."))
}

func kiotvietAction(notification any) []string {
	return strings.SplitN(strings.ToLower(textAt(notification, "Action")), ".", 3)
}

// kiotvietFromStore refuses only an Action that names another retailer, since the documented forms name none.
func kiotvietFromStore(body any, own func(string) bool) bool {
	notifications, _ := at(body, "Notifications").([]any)
	return !slices.ContainsFunc(notifications, func(notification any) bool {
		parts := kiotvietAction(notification)
		return len(parts) == 3 && !own(parts[2])
	})
}

func kiotvietSplit(_ *config.Source, eventType string, body any) (records []Record, _ error) {
	if at(body, "RemoveId") != nil {
		return []Record{{Type: eventType, Value: body}}, nil
	}
	notifications, _ := at(body, "Notifications").([]any)
	for _, notification := range notifications {
		switch data := at(notification, "Data").(type) {
		case []any:
			if named := kiotvietType(notification); named != kiotvietDelete {
				records = append(records, recordsOf(named, data)...)
			} else if len(data) > 0 {
				alias := fact(kiotvietAction(notification)[0] + "." + kiotvietDelete)
				records = append(records, Record{Type: named, Alias: alias, Value: map[string]any{"RemoveId": data}})
			}
		case nil:
		default:
			return nil, errors.New("the Data of a notification is not a list")
		}
	}
	return records, nil
}
