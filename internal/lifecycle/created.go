// Package lifecycle reads an order's history from its record, for the platforms whose records show it:
// when the order was created, and which events it has had. It does no I/O.
package lifecycle

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/expr"
)

// Vietnam is the zone of KiotViet's and SePay's times, which name none.
var Vietnam = time.FixedZone("UTC+7", 7*60*60)

// A creation says where one platform's records have their creation time.
type creation struct {
	// times are dotted paths. The first that holds a time counts.
	times []string
	parse func(text string) (time.Time, bool)
	// names are the paths of the values that identify the thing which was created.
	names []string
}

var storefrontNames = []string{"id", "name", "number", "order_number", "token"}

var creations = map[string]creation{
	"haravan":     {[]string{"created_at"}, dateIn(time.UTC), storefrontNames},
	"shopify":     {[]string{"created_at"}, dateIn(time.UTC), storefrontNames},
	"sapo":        {[]string{"created_on"}, dateIn(time.UTC), storefrontNames},
	"woocommerce": {[]string{"date_created_gmt"}, dateIn(time.UTC), []string{"id", "number", "order_key"}},
	"kiotviet":    {[]string{"CreatedDate", "PurchaseDate"}, dateIn(Vietnam), []string{"Id", "Code"}},
	"sepay":       {[]string{"transactionDate"}, dateIn(Vietnam), []string{"id", "referenceCode"}},
	"stripe":      {[]string{"data.object.created"}, unixIn(time.Second), []string{"id", "data.object.id"}},
	"zalo":        {[]string{"timestamp"}, unixIn(time.Millisecond), []string{"message.msg_id"}},
	"lark": {
		[]string{"header.create_time"}, unixIn(time.Millisecond), []string{"header.event_id", "event.message.message_id"},
	},
}

// CreatedAt returns when the platform says that a record's order was created, or zero if it does not say.
func CreatedAt(platform string, record any) time.Time {
	c := creations[platform]
	for _, path := range c.times {
		if t, ok := c.parse(textAt(record, path)); ok {
			return t
		}
	}
	return time.Time{}
}

// KeyCreatedAt is CreatedAt for a key that holds the order's own id or number, and zero for any other.
// A key such as the customer's id may have been written for an older order.
func KeyCreatedAt(platform string, record any, key string) time.Time {
	inKey := func(path string) bool {
		name := strings.TrimPrefix(textAt(record, path), "#")
		return name != "" && strings.Contains(key, name)
	}
	if !slices.ContainsFunc(creations[platform].names, inKey) {
		return time.Time{}
	}
	return CreatedAt(platform, record)
}

// dateIn reads RFC 3339, or a date and time with no zone as one in zone.
func dateIn(zone *time.Location) func(string) (time.Time, bool) {
	return func(text string) (time.Time, bool) {
		for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateTime} {
			if t, err := time.ParseInLocation(layout, text, zone); err == nil {
				return t, true
			}
		}
		return time.Time{}, false
	}
}

func unixIn(unit time.Duration) func(string) (time.Time, bool) {
	return func(text string) (time.Time, bool) {
		count, err := strconv.ParseInt(text, 10, 64)
		perSecond := int64(time.Second / unit)
		return time.Unix(count/perSecond, count%perSecond*int64(unit)), err == nil && count > 0
	}
}

// textAt is empty where the record has nothing, or null.
func textAt(value any, path string) string {
	for name := range strings.SplitSeq(path, ".") {
		fields, _ := value.(map[string]any)
		if value = fields[name]; value == nil {
			return ""
		}
	}
	return expr.Text(value)
}
