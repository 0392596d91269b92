// Package notice words what the watchdog tells people, in their language. It does no I/O.
package notice

import (
	"cmp"
	"embed"
	"strings"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/nicksnyder/go-i18n/v2/i18n"
	"golang.org/x/text/language"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

//go:embed *.yaml
var texts embed.FS

var localizers = loadTexts("vi", "en")

func loadTexts(languages ...string) map[string]*i18n.Localizer {
	bundle := i18n.NewBundle(language.English)
	bundle.RegisterUnmarshalFunc("yaml", yaml.Unmarshal)
	loaded := map[string]*i18n.Localizer{}
	for _, name := range languages {
		if _, err := bundle.LoadMessageFileFS(texts, name+".yaml"); err != nil {
			panic(err) // the files are compiled in
		}
		loaded[name] = i18n.NewLocalizer(bundle, name)
	}
	return loaded
}

// An Author writes notices about one shop, or about the whole installation.
type Author struct {
	config   *config.Config
	shop     *config.Shop
	language string
	zone     *time.Location
}

// For returns the author for a shop. With none, it has the language and the time zone of c's main shop.
func For(c *config.Config, shop *config.Shop) Author {
	model := shop
	if model == nil {
		model = alert.MainShop(c)
	}
	if model == nil {
		return Author{c, nil, "vi", time.UTC}
	}
	return Author{c, shop, model.Language, model.Timezone.Location}
}

// words fill the holes of a text.
type words struct {
	// Shop and ShopName are filled in by say.
	Shop, ShopName                   string
	Flow, Step, Class, Run, Order    string
	About, Reason, Owner, Title      string
	Time, Span, Share, Detail, Money string
	Count, Total, More               int
}

func (a Author) say(id string, w words) string {
	if a.shop != nil {
		w.Shop, w.ShopName = a.shop.Slug, a.shop.Name
	}
	// A text with no singular comes with an error, in its general form.
	text, _ := localizers[a.language].Localize(&i18n.LocalizeConfig{MessageID: id, TemplateData: w, PluralCount: w.Count})
	return cmp.Or(strings.TrimSpace(text), id) // the id stands in for a class that a newer Motlan wrote
}

// notice puts the title first in the message too, since most channels have no subject.
func (a Author) notice(kind alert.Kind, to alert.Audience, link, title string, lines ...string) *pb.Notice {
	n := &pb.Notice{
		Kind: string(kind), State: alert.Firing, Channels: to.Channels(a.config, a.shop), Link: link, Subject: title,
	}
	if a.shop != nil {
		n.Shop, n.Subject = a.shop.Slug, "["+a.shop.Name+"] "+title
	}
	n.Message = strings.Join(append([]string{n.Subject}, lines...), "\n")
	return n
}

func (a Author) link(path string) string {
	return a.config.Server.ConsoleOrigin(a.config.Server.Admin) + path
}

func (a Author) overviewLink() string {
	if a.shop == nil {
		return a.link("/")
	}
	return a.link("/?shop=" + a.shop.Slug)
}
