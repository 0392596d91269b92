package pages

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/services/console/user"
)

// The largest forms: one that holds a record, and any other.
const (
	maxRecordForm = 32 << 20
	maxForm       = 256 << 10
)

// A visit is one request. Its exported names are for the templates.
type visit struct {
	Options
	phrase.Language
	w      http.ResponseWriter
	r      *http.Request
	client api.Client

	Me api.Me
	// Shop is the one that the page is narrowed to, if any.
	Shop  string
	Flash string
}

func (v *visit) ctx() context.Context { return v.r.Context() }

func (v *visit) readForm(limit int64) error {
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, limit)
	if v.r.ParseForm() != nil {
		return &api.Error{Status: http.StatusBadRequest, Detail: v.T("error.form")}
	}
	return nil
}

// Param is a value of the form or the query, with plain line breaks and no space around it.
func (v *visit) Param(name string) string { return strings.TrimSpace(unixLines(v.r.Form.Get(name))) }

func unixLines(text string) string { return lineBreaks.Replace(text) }

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Link is a path with a query of name and value pairs. It keeps the page's shop, and leaves out what is empty.
func (v *visit) Link(path string, pairs ...string) string {
	query := url.Values{}
	for pair := range slices.Chunk(append([]string{"shop", v.Shop}, pairs...), 2) {
		if query.Set(pair[0], pair[1]); pair[1] == "" {
			query.Del(pair[0])
		}
	}
	return (&url.URL{Path: path, RawQuery: query.Encode()}).String()
}

// Here is where a form or a change of language comes back to.
func (v *visit) Here() string {
	if v.r.Method != http.MethodGet {
		return v.Back()
	}
	return v.r.URL.RequestURI()
}

// localPath leaves out all that a browser could read as another host.
var localPath = regexp.MustCompile(`^(/[\w-][\w/.-]*|/)(\?[\w%&=+.~*-]*)?$`)

// Back is the page that the visitor came from, or was going to.
func (v *visit) Back() string {
	if back := v.Param("back"); localPath.MatchString(back) {
		return back
	}
	return "/"
}

// NextPage is this page, from a cursor on.
func (v *visit) NextPage(cursor string) string {
	query := v.r.URL.Query()
	query.Set("cursor", cursor)
	return v.r.URL.Path + "?" + query.Encode()
}

// Section is the part of the navigation that the page belongs to.
func (v *visit) Section() string {
	switch first, _, _ := strings.Cut(v.r.URL.Path[1:], "/"); first {
	case "inbox", "runs", "events", "history", "users", "reconciliation", "report":
		return "/" + first
	case "rejected":
		return "/events"
	}
	return "/"
}

// CanDecide says whether to offer buttons. The API says whether they work.
func (v *visit) CanDecide() bool { return v.Me.Role != user.Viewer.Name() }

// CanAnswer is CanDecide for a run's open approval.
func (v *visit) CanAnswer(r api.Run) bool { return v.CanDecide() && user.Among(v.Me.Name, r.Approvers) }

// ManyShops says whether the page mixes shops, and so must name them.
func (v *visit) ManyShops() bool { return v.Shop == "" && len(v.Me.Shops) > 1 }

// Shops lists those that the page is about.
func (v *visit) Shops() []api.Shop {
	if shop := v.shop(v.Shop); shop.Shop != "" {
		return []api.Shop{shop}
	} else if v.Shop != "" {
		return nil
	}
	return v.Me.Shops
}

func (v *visit) shop(name string) api.Shop {
	if i := slices.IndexFunc(v.Me.Shops, func(s api.Shop) bool { return s.Shop == name }); i >= 0 {
		return v.Me.Shops[i]
	}
	return api.Shop{}
}

// ShopName is what people call a shop.
func (v *visit) ShopName(name string) string { return cmp.Or(v.shop(name).Name, name) }

var zones sync.Map // of names to *time.Location, since loading one reads a file

// zone is a shop's. What belongs to no one shop takes that of the first.
func (v *visit) zone(shop string) *time.Location {
	name := v.shop(shop).Timezone
	if name == "" && len(v.Me.Shops) > 0 {
		name = v.Me.Shops[0].Timezone
	}
	if zone, known := zones.Load(name); known {
		return zone.(*time.Location)
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return time.UTC
	}
	zones.Store(name, zone)
	return zone
}

// When is a time on a shop's clock.
func (v *visit) When(shop string, t time.Time) string {
	return v.RelativeTime(t, time.Now().In(v.zone(shop)))
}

// redirect sends the visitor to a page, which shows flash once.
func (v *visit) redirect(target, flash string) error {
	if flash != "" {
		v.Sessions.Put(v.ctx(), sessionFlash, flash)
	}
	http.Redirect(v.w, v.r, target, http.StatusSeeOther)
	return nil
}
