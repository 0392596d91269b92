// Package drivers lists the types of destination.
package drivers

import (
	"cmp"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
)

// All is every driver, in the order that messages list them.
var All = []config.Driver{
	&config.DriverSpec{
		Type: "http", ServesLists: true, PlainURL: true,
		Keys: config.Keys{
			Required: []string{"url"},
			Optional: []string{"success", "replies", "headers", "idempotency", "oauth2", "login", "redirect"},
		},
		StepKeys: config.Keys{Optional: []string{"success", "method", "path", "query", "headers", "body", "form", "raw", "lookup"}},
	},
	&config.DriverSpec{
		Type: "email", TakesNotices: true, AddressesPeople: true,
		Keys: config.Keys{
			Required: []string{"host", "from"},
			Optional: []string{"oauth2", "port", "tls", "username", "password", "recipients"},
		},
		StepKeys: config.Keys{Required: []string{"subject"}, Optional: []string{"recipients", "text", "html"}},
		Complete: func(to *config.Destination) {
			to.TLS = cmp.Or(to.TLS, "starttls")
			to.Port = cmp.Or(to.Port, map[string]int{"starttls": 587, "implicit": 465, "none": 25}[to.TLS])
		},
	},
	chat("slack", perSecond, []string{"url"}),
	chat("teams", perSecond, []string{"url"}),
	chat("lark", config.Rate{Count: 100, Per: time.Minute}, []string{"url"}, "secret"),
	chat("webhook", config.Rate{}, []string{"url"}),
	telegram(),
	chat("zalo", perSecond, []string{"token", "chat"}, "url"),
	&config.DriverSpec{
		Type: "ai", ReadsOnly: true, IsModel: true, PlainURL: true, Timeout: 2 * time.Minute,
		Keys:     config.Keys{Required: []string{"url", "model"}, Optional: []string{"success", "replies", "token"}},
		StepKeys: config.Keys{Required: []string{"prompt", "schema"}, Optional: []string{"success", "input"}},
	},
}

var perSecond = config.Rate{Count: 1, Per: time.Second}

func chat(name string, rate config.Rate, required []string, optional ...string) *config.DriverSpec {
	return &config.DriverSpec{
		Type: name, TakesNotices: true, Rate: rate,
		Keys:     config.Keys{Required: required, Optional: append(optional, "success", "replies")},
		StepKeys: config.Keys{Required: []string{"text"}, Optional: []string{"success"}},
	}
}

func telegram() *config.DriverSpec {
	spec := chat("telegram", perSecond, []string{"token", "chat"}, "url")
	spec.Complete = func(to *config.Destination) {
		if to.Rate.Count == 0 && strings.IndexAny(to.Chat, "-@") == 0 { // a group or a channel
			to.Rate = config.Rate{Count: 20, Per: time.Minute}
		}
	}
	return spec
}
